// Follows what an action has shown until it goes away, to tell a message that timed out from data that an answer took back.

import { causeNow } from "../core/cause.js";
import { parentOf } from "../dom/tree.js";

/**
 * @typedef {object} Trace
 * @property {Element} element
 * @property {Element} [parent]
 * @property {string} text
 * @property {number} answers How many of the action's writes had been answered when it showed.
 * @property {{goneBy?: "timer" | "answer"}} fate
 * @property {import("./appearance.js").Appearance} [appearance]
 */

const BRIEF_MS = 100; // A shorter timer only puts off a render.
const MAX_STANDING = 400;

/** @type {number[]} The ids of the action's writes, in the order of their answers. */
export const answered = [];
/** @type {Map<Trace, () => boolean>} Each with a cheap test of whether it is still there. */
const standing = new Map();

export function forgetTraces() {
  answered.length = 0;
  standing.clear();
}

/**
 * @param {Element} element One that shows.
 * @param {string} [text] The words in it that matter.
 * @returns {Trace}
 */
export function leaveTrace(element, text = "") {
  const trace = { element, parent: parentOf(element) ?? undefined, text, answers: answered.length, fate: {} };
  const words = element.textContent?.includes(text) ? text : "";
  if (standing.size < MAX_STANDING) {
    standing.set(trace, () => element.isConnected && Boolean(element.textContent?.includes(words)));
  }
  return trace;
}

/** Called as the page changes, and so under the label of the code that changed it. */
export function noteDepartures() {
  standing.forEach((isThere, trace) => {
    if (isThere()) return;
    const step = causeNow().trail.findLast(({ call, delay }) => call || (delay ?? 0) >= BRIEF_MS);
    trace.fate.goneBy = step && (step.call ? "answer" : "timer");
    standing.delete(trace);
  });
}
