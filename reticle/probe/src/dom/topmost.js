// What is open on top of the page: dialogs, menus and lists of options.

import { everyElement } from "./find.js";
import { layoutOf } from "./pass.js";
import { untilChanged } from "./stillness.js";
import { closest, contains, matches, shadowOf } from "./tree.js";
import { isVisible } from "./visible.js";

const OPENS =
  "dialog[open], [popover], [role=dialog], [role=alertdialog], [role=menu], [role=listbox], [aria-modal=true]";
const LISTS = "[role=menu], [role=listbox]";
const PAGE_PARTS = "nav, aside, header, [role=navigation], [role=menubar]";

/** @type {() => ShadowRoot[]} */
export const shadowRoots = untilChanged(() => everyElement(undefined).flatMap((element) => shadowOf(element) ?? []));

/** @returns {Element[]} The uppermost first, going by the order in which a page adds them. */
export function openOnTop() {
  const found = [document, ...shadowRoots()].flatMap((root) => [...root.querySelectorAll(OPENS)]);
  const floats = (/** @type {Element} */ element) => closest(element, (box) => layoutOf(box).floats);
  const isFixture = (/** @type {Element} */ element) =>
    matches(element, LISTS) && closest(element, (box) => matches(box, PAGE_PARTS));
  const open = found.filter((element) => isVisible(element) && floats(element) && !isFixture(element));
  return open.filter((element) => !open.some((other) => other !== element && contains(other, element))).reverse();
}

/**
 * Return whether it takes no input: it is inert, or behind a modal dialog.
 * @param {Element} element
 */
export function isInert(element) {
  if (closest(element, (box) => /** @type {HTMLElement} */ (box).inert)) return true;
  const modals = [...document.getElementsByTagName("dialog")].filter((dialog) => matches(dialog, ":modal"));
  return modals.length > 0 && !modals.some((modal) => contains(modal, element));
}
