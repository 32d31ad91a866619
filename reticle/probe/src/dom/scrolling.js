// Scrolls as a wheel or a finger could. A script can scroll a box that hides its overflow, and a person cannot.

import { frame } from "../core/natives.js";
import { containerOf, scrollersOf, windowOf } from "./areas.js";
import { sketch } from "./aria.js";
import { outlineOf } from "./outline.js";
import { look, styleOf } from "./pass.js";

/** @typedef {import("./areas.js").Area} Area */
/** @typedef {"center" | "start" | "end"} Alignment */

const SCROLLS = /auto|scroll/;
const MAX_TURNS = 20;

/**
 * Return the boxes that clip it, the innermost first.
 * @param {Element} element
 */
export const boxesAround = (element) => scrollersOf(containerOf(element));

/** @param {Element} box */
function styledBox(box) {
  const isBodys = box === document.documentElement && styleOf(box).overflow === "visible" && document.body;
  return isBodys ? document.body : box;
}

/**
 * @param {Element} box The root stands for the viewport.
 * @returns {{x: boolean, y: boolean}} The ways in which a person can scroll it.
 */
export function freedomOf(box) {
  const { overflowX, overflowY } = getComputedStyle(look(() => styledBox(box)));
  const isFree = (/** @type {string} */ overflow) =>
    SCROLLS.test(overflow) || (box === document.documentElement && overflow === "visible");
  return { x: isFree(overflowX), y: isFree(overflowY) };
}

/**
 * @param {Element} box
 * @param {number} x
 * @param {number} y
 */
export function scrollBy(box, x, y) {
  const free = freedomOf(box);
  const isPage = box === document.documentElement;
  const scale = isPage ? 1 : box.getBoundingClientRect().height / /** @type {HTMLElement} */ (box).offsetHeight || 1;
  (isPage ? window : box).scrollBy({ left: free.x ? x / scale : 0, top: free.y ? y / scale : 0, behavior: "instant" });
}

/**
 * @param {Element} box
 * @param {Area} area
 * @param {Alignment} block
 */
function distance(box, area, block) {
  const view = look(() => windowOf(box));
  const [above, below] = [area.top - view.top, area.bottom - view.bottom];
  return {
    x: (area.left + area.right - view.left - view.right) / 2,
    y: { start: above, end: below, center: (above + below) / 2 }[block],
  };
}

/**
 * @param {Element} element
 * @param {Alignment} block
 * @param {() => Area} [locate] Where the part of it that is wanted is.
 */
export function scrollTo(element, block, locate = () => outlineOf(element)) {
  for (const box of look(() => boxesAround(element))) {
    const { x, y } = distance(box, look(locate), block);
    scrollBy(box, x, y);
  }
}

/**
 * @param {Element} element
 * @returns {Element | undefined} The box that keeps all of it out of sight, and that does not scroll that way.
 */
export function lockAround(element) {
  /** @type {Area} */
  let area = outlineOf(element);
  for (const box of boxesAround(element)) {
    const [view, free] = [windowOf(box), freedomOf(box)];
    const isAboveOrBelow = area.top >= view.bottom || area.bottom <= view.top;
    const isBeside = area.left >= view.right || area.right <= view.left;
    if ((isAboveOrBelow && !free.y) || (isBeside && !free.x)) return box;
    if (isAboveOrBelow || isBeside) area = view;
  }
  return undefined;
}

/** @param {Element} lock */
export const describeLock = (lock) =>
  `${sketch(styledBox(lock)).replace(/> .*/, ">")}, which hides its overflow and does not scroll`;

/**
 * A custom scrollbar hides its box's overflow, and moves the content itself when the wheel is turned.
 * @param {Element} element
 */
export async function wheelTo(element) {
  for (let turns = 0; turns < MAX_TURNS; turns++) {
    const lock = look(() => lockAround(element));
    if (!lock) return;
    const [before, view] = look(() => [outlineOf(element), windowOf(lock)]);
    const { x, y } = distance(lock, before, "center");
    const at = { clientX: (view.left + view.right) / 2, clientY: (view.top + view.bottom) / 2 };
    const deltas = before.top >= view.bottom || before.bottom <= view.top ? { deltaY: y } : { deltaX: x };
    element.dispatchEvent(
      new WheelEvent("wheel", { bubbles: true, cancelable: true, composed: true, ...at, ...deltas }),
    );
    await frame();
    const after = look(() => outlineOf(element));
    if (after.top === before.top && after.left === before.left) return;
  }
}
