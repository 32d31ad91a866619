// What stands between an element that fits a claim and its being seen, and what may hide one that was not found.

import { unloaded } from "../dom/pictures.js";
import { textsIn } from "../dom/search.js";
import { BUTTON_OR_LINK, FIELD } from "../dom/selectors.js";
import { SAMPLE, sightOf } from "../dom/sight.js";
import { matches } from "../dom/tree.js";
import { CLOSED_ROOT, hiderIn, unreadableIn } from "../dom/unreadable.js";

/** @typedef {import("../dom/find.js").Target} Target */

// These count as seen even where their text cannot be read.
const MORE_THAN_TEXT = `${BUTTON_OR_LINK}, ${FIELD}, [role=link], [role=tab], [role=option], [contenteditable]`;

/**
 * @param {Element[]} elements Visible ones.
 * @param {Target} target
 * @returns {string | undefined} How their text is kept out of sight, if that of all of them is.
 */
function concealmentOfAll(elements, target) {
  let how;
  const sample = elements.length > 2 * SAMPLE ? [...elements.slice(0, SAMPLE), ...elements.slice(-SAMPLE)] : elements;
  for (const element of sample) {
    if (
      target.text === undefined &&
      (matches(element, MORE_THAN_TEXT) || element.querySelector("img, canvas, video"))
    ) {
      return undefined;
    }
    how = sightOf(textsIn(element)).concealed;
    if (!how) return undefined;
  }
  return how;
}

/**
 * @param {Element[]} elements Visible ones.
 * @param {Target} target
 * @param {boolean} absent Whether the claim is that there are none. A broken picture is still there.
 * @returns {{count: number, concealed?: string, broken?: string, loading?: string}} How many a person sees, and why not the rest.
 */
export function countInSight(elements, target, absent) {
  const concealed = concealmentOfAll(elements, target);
  if (concealed) return { count: 0, concealed };
  const amiss = absent ? [] : elements.flatMap((element) => unloaded(element) ?? []);
  return Object.assign({ count: elements.length - amiss.length }, ...amiss.reverse());
}

/**
 * @param {Element[]} roots
 * @param {Target} [target] A canvas may draw a button, but nothing that has a selector or a test id.
 * @returns {{unreadable?: string, framed?: boolean, anySize?: boolean}} `anySize` says that it need not fill the scope to count.
 */
export function unreadableFor(roots, target = {}) {
  const needsElement = (target.css ?? target.testid ?? target.component) !== undefined;
  const sampled = target.ref ? [] : roots.slice(0, SAMPLE);
  const words = needsElement ? undefined : (target.text ?? target.name);
  const hider = sampled.map((root) => hiderIn(root, words)).find((what) => what && (words || what === CLOSED_ROOT));
  if (hider) return { unreadable: hider, anySize: true };
  const found = sampled.map(unreadableIn);
  const unreadable = found
    .map((result) => result.unreadable)
    .find((what) => what && (!needsElement || what === CLOSED_ROOT));
  return { unreadable, framed: found.some((result) => result.framed) || undefined };
}
