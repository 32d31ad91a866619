// Whether a field is invalid, and whether that has been held against it yet. An empty required field is invalid from the start.

import { listen } from "../core/natives.js";
import { matches } from "./tree.js";

const MAX_MARKED = 20;
const MAX_NAMES = 50;
const NAMED_FIELDS = ":is(input:not([type=hidden]), select, textarea)[name]";
const TEXT_FIELDS = "textarea, input:not([type=checkbox], [type=radio], [type=submit], [type=button])";

/** @type {WeakSet<EventTarget>} */
const reportedInvalid = new WeakSet();

/** @param {Element} element */
const saysInvalid = (element) => /^(true|grammar|spelling)$/.test(element.getAttribute("aria-invalid") ?? "");

/** @param {Element} element */
export const isInvalid = (element) => saysInvalid(element) || matches(element, ":invalid");

/**
 * Return whether an invalid field has been shown to the user as such.
 * @param {Element} element
 */
export const isFlagged = (element) =>
  saysInvalid(element) || reportedInvalid.has(element) || matches(element, ":is(:user-invalid)");

/** @returns {{name: string, form: string[], isFilledIn: boolean}[]} The fields that the app has marked invalid. */
export function markedFields() {
  const marked = [...document.querySelectorAll("[aria-invalid=true]")].slice(0, MAX_MARKED);
  return marked.map((field) => {
    const inputs = /** @type {HTMLInputElement[]} */ ([
      ...(field.closest("form")?.querySelectorAll(NAMED_FIELDS) ?? []),
    ]);
    return {
      name: field.getAttribute("name") || field.id || field.getAttribute("aria-label") || field.localName,
      form: inputs.slice(0, MAX_NAMES).map((input) => input.name),
      isFilledIn: inputs.some((input) => matches(input, TEXT_FIELDS) && input.value !== ""),
    };
  });
}

export function watchValidity() {
  listen(window, ["invalid"], ({ target }) => reportedInvalid.add(target));
}
