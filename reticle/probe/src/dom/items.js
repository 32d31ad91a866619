// The row, card or section that an element is in: what tells it from others like it.

import { clip, tidy } from "../core/values.js";
import { nameOf, roleOf } from "./aria.js";
import { textsIn } from "./search.js";
import { textOf } from "./text.js";
import { closest, contains, parentOf } from "./tree.js";

const ITEM = /^(row|listitem|article|treeitem)$/;
const SECTION = /^(group|region|form|dialog|alertdialog|navigation|tabpanel|banner|contentinfo|complementary)$/;
const MAX_WORDINGS = 6;

/** @param {Element} box */
const hasTwin = (box) =>
  [box.previousElementSibling, box.nextElementSibling].some(
    (other) => other?.localName === box.localName && other.classList[0] === box.classList[0],
  );

/**
 * @param {Element} element
 * @returns {Element | null} Its row; or else its card, which has no role but is one of several.
 */
export function itemAround(element) {
  const row = closest(element, (box) => ITEM.test(roleOf(box)));
  return (
    row ?? closest(parentOf(element), (box) => box !== document.body && hasTwin(box) && textOf(box) !== textOf(element))
  );
}

/** @param {Element} element */
const sectionAround = (element) =>
  closest(parentOf(element), (box) => SECTION.test(roleOf(box)) || box.localName === "section");

/**
 * @param {Element} box
 * @param {Element} element
 * @returns {string[]} The first texts in the box that are not the element's own.
 */
function wordingsBeside(box, element) {
  const wordings = [];
  for (const [piece] of textsIn(box)) {
    if (!contains(element, piece.element)) wordings.push(tidy(piece.text));
    if (wordings.length >= MAX_WORDINGS) break;
  }
  return wordings;
}

/**
 * @param {Element} element
 * @returns {import("./find.js").Target[]} Scopes that may hold it and none of its twins, the most lasting first.
 */
export function scopesAround(element) {
  return [itemAround(element), sectionAround(element)].flatMap((box) => {
    if (!box || box === element) return [];
    const role = roleOf(box);
    const names = [...(SECTION.test(role) && nameOf(box) ? [nameOf(box)] : []), ...wordingsBeside(box, element)].filter(
      (name) => name.length <= 80,
    );
    // A number is often an id, a count or a date, and differs from run to run.
    const lasting = [...names.filter((name) => !/\d/.test(name)), ...names.filter((name) => /\d/.test(name))];
    return lasting.map((name) => (role ? { role, name } : { text: name }));
  });
}

/**
 * @param {Element} element
 * @returns {string | undefined} Its row or section, in words.
 */
export function placeOf(element) {
  const box = [itemAround(element), sectionAround(element)].find((around) => around && around !== element);
  const words = box && ((SECTION.test(roleOf(box)) && nameOf(box)) || wordingsBeside(box, element).join(" "));
  return box && words ? `in ${roleOf(box) || "the box of"} ${JSON.stringify(clip(words, 50))}` : undefined;
}
