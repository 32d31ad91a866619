// Says why the page cannot take an action yet. The daemon decides how long each reason is worth waiting for.

import { guarded, now } from "../core/natives.js";
import { compilingSince, isImportingUpdate } from "../dev/socket.js";
import { look } from "../dom/pass.js";
import { elementOf } from "../dom/tree.js";
import { hasFollowUpWork, disturb } from "./followUp.js";
import { unhydrated } from "./hydration.js";
import { isParsed, lastScriptAt, loadsLazily, mayBeImporting, scriptsOnTheirWay } from "./scripts.js";

/**
 * @typedef {object} Obstacle
 * @property {"document" | "script" | "hydration" | "markup" | "compile" | "followUp"} kind
 * @property {string} [what] A script's URL, or a framework's name.
 * @property {number} ms How long it has lasted with no sign of progress.
 */

let scrolledAt = 0;

/**
 * @param {Element | null} element Null for a key that is pressed on nothing, or a target that is not there.
 * @returns {Obstacle[] | undefined}
 */
export function obstacles(element) {
  /** @type {Obstacle[]} */
  const found = scriptsOnTheirWay().map(({ url, since }) => ({ kind: "script", what: url, ms: now() - since }));
  if (!isParsed()) found.push({ kind: "document", ms: now() });
  const compiling = compilingSince();
  if (compiling !== null) found.push({ kind: "compile", ms: now() - compiling });
  if (hasFollowUpWork() || isImportingUpdate() || mayBeImporting()) found.push({ kind: "followUp", ms: 0 });
  const markup = guarded(unhydrated)(element ?? document.body);
  if (markup) {
    found.push({
      kind: markup.isSure ? "hydration" : "markup",
      what: markup.by,
      ms: now() - Math.max(lastScriptAt(), scrolledAt),
    });
  }
  return found.length ? found : undefined;
}

/**
 * Makes an operation that may scroll to its element say what then stands in the way.
 * @template {{handle: {doc: string, id: number}}} R
 * @param {(request: R) => any} operation
 * @returns {(request: R) => Promise<object>}
 */
export const withObstacles = (operation) => async (request) => {
  const element = elementOf(request.handle);
  const { before, follow } = look(() => ({ before: element.getBoundingClientRect(), follow: disturb() }));
  const result = await operation(request);
  return look(() => {
    const after = element.getBoundingClientRect();
    if (after.top !== before.top || after.left !== before.left) {
      scrolledAt = now();
      follow(loadsLazily());
    }
    return { ...result, obstacles: obstacles(element) };
  });
};
