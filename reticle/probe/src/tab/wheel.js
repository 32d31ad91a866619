// A synthetic turn of the wheel, and the scrolling that a browser does only for a real one.

import { scrollersOf } from "../dom/areas.js";
import { scrollBy } from "../dom/scrolling.js";

/**
 * @param {Element} element
 * @param {WheelEventInit} init
 * @param {[number, number]} delta
 */
export function wheel(element, init, [deltaX, deltaY]) {
  if (!element.dispatchEvent(new WheelEvent("wheel", { ...init, deltaX, deltaY }))) return;
  for (const box of scrollersOf(element)) {
    const { scrollLeft, scrollTop } = box;
    scrollBy(box, deltaX, deltaY);
    if (box.scrollLeft !== scrollLeft || box.scrollTop !== scrollTop) return;
  }
}
