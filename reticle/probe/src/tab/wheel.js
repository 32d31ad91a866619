// A synthetic turn of the wheel, and the scrolling that a browser does only for a real one.

import { parentOf } from "../dom/tree.js";

/**
 * @param {Element} element
 * @param {WheelEventInit} init
 * @param {[number, number]} delta
 */
export function wheel(element, init, [deltaX, deltaY]) {
  if (!element.dispatchEvent(new WheelEvent("wheel", { ...init, deltaX, deltaY }))) return;
  for (let box = /** @type {Element | null} */ (element); box; box = parentOf(box)) {
    const { scrollLeft, scrollTop } = box;
    if (box === document.scrollingElement || /auto|scroll/.test(getComputedStyle(box).overflow)) box.scrollBy(deltaX, deltaY);
    if (box.scrollLeft !== scrollLeft || box.scrollTop !== scrollTop) return;
  }
}
