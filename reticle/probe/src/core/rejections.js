// Says whose work an unhandled rejection is. The browser reports it in a task of its own, so other work may have run since.
// Background work that is known for a rejection therefore answers for one such each time it runs, and for no more.

import { culprit, isOwn, onRun } from "./cause.js";
import { then, turn } from "./natives.js";

/** @typedef {import("./cause.js").Cause} Cause */

const MAX_REMEMBERED = 100;

/** @type {Map<string, Set<string>>} The rejections that each origin has raised. */
const raisedBy = new Map();
/** @type {Set<{cause: Cause, raises: Set<string>, answeredFor: Set<string>}>} Runs whose rejections may not have been reported yet. */
const recentRuns = new Set();
/** @type {Cause | undefined} */
let ranLast;

/** @param {Cause} cause The same for every round of one timer or poll. */
const originOf = (cause) => `${cause.epoch} ${cause.trail[0]?.site}`;

/** @param {Cause} cause */
function noteRun(cause) {
  ranLast = cause;
  const raises = raisedBy.size && raisedBy.get(originOf(cause));
  if (!raises) return;
  const run = { cause, raises, answeredFor: new Set() };
  recentRuns.add(run);
  // The report is queued when this task ends: behind the first turn, and ahead of the second.
  then(then(turn(), turn), () => recentRuns.delete(run));
}

/**
 * @param {Cause} cause
 * @param {string} signature
 */
function remember(cause, signature) {
  if (raisedBy.size > MAX_REMEMBERED) raisedBy.clear();
  const raises = raisedBy.get(originOf(cause)) ?? new Set();
  if (raises.size > MAX_REMEMBERED) raises.clear();
  raisedBy.set(originOf(cause), raises.add(signature));
}

/**
 * @param {string} signature The rejection's text and call stack.
 * @param {boolean} familiar Whether the background was already raising it.
 * @returns {Cause}
 */
export function rejecter(signature, familiar) {
  const suspects = familiar ? [...recentRuns].filter((run) => !isOwn(run.cause) && run.raises.has(signature)) : [];
  const run = suspects.find((each) => !each.answeredFor.has(signature));
  if (run) return run.answeredFor.add(signature), run.cause;
  const cause = culprit(familiar && !suspects.length);
  if (ranLast?.epoch === cause.epoch) remember(ranLast, signature);
  return cause;
}

export function watchRuns() {
  onRun(noteRun);
}
