// What a field or a widget shows to a person, which is not always what its input holds.

import { listen } from "../core/natives.js";
import { tidy } from "../core/values.js";
import { isSecretField } from "../watch/secrets.js";
import { styleOf } from "./pass.js";
import { closest, matches, parentOf } from "./tree.js";
import { isFieldSized, isLegible, isVisible } from "./visible.js";

/** @typedef {HTMLInputElement | HTMLTextAreaElement} Field */

const TEXT_TYPES = /^(text|textarea|search|email|url|tel|number)$/;
const NOT_THE_CHOICE = "label, button, [role=button], [role=listbox], [aria-hidden=true], [aria-live], svg";
const MAX_TYPED = 100;
const WIDGET_DEPTH = 4;

/** @type {Map<string, string>} What was last typed into each field. It goes by name, as a page may draw the field anew. */
const typed = new Map();

/** @param {Field} field */
const keyOf = (field) =>
  field.name || field.getAttribute("aria-label") || field.labels?.[0]?.firstChild?.textContent || field.id;

export function watchTyping() {
  listen(window, ["input"], (/** @type {Event} */ event) => {
    const field = /** @type {Field} */ (event.composedPath()[0]);
    if (!matches(field, "input, textarea")) return;
    if (typed.size >= MAX_TYPED) typed.clear();
    typed.set(keyOf(field), field.value);
  });
}

/**
 * @param {Field} field
 * @returns {string} Its value, if that is the app's word and not the user's.
 */
export function fixedTextOf(field) {
  const isFixed =
    (field.readOnly || matches(field, ":disabled")) && TEXT_TYPES.test(field.type) && !isSecretField(field);
  return isFixed && typed.get(keyOf(field)) !== field.value ? field.value : "";
}

/** @param {Element} element */
function drawsAFrame(element) {
  const { borderBottomWidth, boxShadow } = styleOf(element);
  return borderBottomWidth !== "0px" || boxShadow !== "none";
}

/**
 * A select box keeps an empty input to search with, and draws its choices beside that.
 * @param {HTMLInputElement} input
 * @returns {string[]}
 */
export function choicesBeside(input) {
  if (input.value || (isVisible(input) && drawsAFrame(input))) return [];
  let depth = 0;
  const box = closest(parentOf(input), (around) => ++depth > WIDGET_DEPTH || drawsAFrame(around));
  if (
    !box ||
    depth > WIDGET_DEPTH ||
    !isFieldSized(box, input) ||
    box.querySelectorAll("input:not([type=hidden])").length > 1
  ) {
    return [];
  }
  const hints = `${input.getAttribute("aria-describedby")} ${input.getAttribute("aria-labelledby")}`.split(" ");
  const isAside = (/** @type {Element} */ element) =>
    element === box || matches(element, NOT_THE_CHOICE) || hints.includes(element.id);
  const leaves = [...box.querySelectorAll("*")].filter(
    (element) => !element.childElementCount && closest(element, isAside) === box && isLegible(element),
  );
  return leaves.map((leaf) => tidy(leaf.textContent ?? "")).filter((text) => /[\p{L}\p{N}]/u.test(text));
}

/**
 * @param {Element} element
 * @returns {HTMLElement[]} The parts of a date or a time that is typed one part at a time.
 */
export function partsOf(element) {
  const parts = /** @type {HTMLElement[]} */ ([element, ...element.querySelectorAll("[role=spinbutton]")]).filter(
    (part) => matches(part, "[role=spinbutton]:not(input)"),
  );
  return parts.filter((part) => part.isContentEditable || part.tabIndex >= 0 || part.hasAttribute("contenteditable"));
}
