// Aims at one spot on an element, counted from its top left corner.

import { frame } from "../core/natives.js";
import { sketch } from "../dom/aria.js";
import { outlineOf } from "../dom/outline.js";
import { look } from "../dom/pass.js";
import { scrollTo } from "../dom/scrolling.js";
import { Refusal, elementOf } from "../dom/tree.js";
import { elementAt, reaches } from "./aim.js";

/** @typedef {import("./aim.js").Point} Point */

/**
 * Input lands on whole pixels, and the page rounds an offset up from a half.
 * @param {number} start
 * @param {number} offset
 */
const pixel = (start, offset) => Math.max(Math.ceil(start + offset - 0.5), Math.ceil(start));

/**
 * @param {Element} element
 * @param {Partial<Point>} spot What is not given is the middle.
 * @returns {Point}
 */
function locate(element, spot) {
  const { left, top, width, height } = outlineOf(element);
  const { x = width / 2, y = height / 2 } = spot;
  if (x >= width || y >= height) {
    throw new Refusal(
      "bad_argument",
      `the point ${x}, ${y} is outside ${sketch(element)}, which is ${Math.round(width)} by ${Math.round(height)}. Count from its top left corner.`,
    );
  }
  return { x: pixel(left, x), y: pixel(top, y) };
}

/** @param {{handle: {doc: string, id: number}, spot: Partial<Point>}} request */
export async function aimAt({ handle, spot }) {
  const element = elementOf(handle);
  const isReached = () => look(() => reaches(element, elementAt(locate(element, spot))));
  if (!isReached()) {
    scrollTo(element, "center", () => {
      const { x, y } = locate(element, spot);
      return new DOMRect(x, y);
    });
    await frame();
  }
  return look(() => {
    const point = locate(element, spot);
    const hit = elementAt(point);
    if (reaches(element, hit)) return { point };
    return hit
      ? { blocked: "covered", why: `is covered there by ${sketch(hit)}` }
      : { blocked: "off_screen", why: "cannot be scrolled into view" };
  });
}
