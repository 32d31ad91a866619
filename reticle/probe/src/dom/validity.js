// Whether a field is invalid, and whether that has been held against it yet. An empty required field is invalid from the start.

import { listen } from "../core/natives.js";
import { matches } from "./tree.js";

/** @type {WeakSet<EventTarget>} */
const complainedOf = new WeakSet();

/** @param {Element} element */
const saysInvalid = (element) => /^(true|grammar|spelling)$/.test(element.getAttribute("aria-invalid") ?? "");

/** @param {Element} element */
export const isInvalid = (element) => saysInvalid(element) || matches(element, ":invalid");

/** @param {Element} element One that is invalid. */
export const isFlagged = (element) => saysInvalid(element) || complainedOf.has(element) || matches(element, ":is(:user-invalid)");

export function watchValidity() {
  listen(window, ["invalid"], ({ target }) => complainedOf.add(target));
}
