// Keeps track of a drag's goal. A sortable list moves its rows out of the way, so the goal is the place where the row was.

import { frame } from "../core/natives.js";
import { windowOf } from "../dom/areas.js";
import { sketch } from "../dom/aria.js";
import { look } from "../dom/pass.js";
import { boxesAround, scrollTo } from "../dom/scrolling.js";
import { elementOf } from "../dom/tree.js";
import { elementAt } from "./aim.js";

/** @typedef {import("./aim.js").Point} Point */

// A library scrolls a box while the pointer is within this share of its height from an edge.
const EDGE = 0.25;

/** @type {{element: Element, point: Point, scrolled: Point, boxes: Element[]} | undefined} */
let goal;

/**
 * @param {Element[]} boxes
 * @returns {Point} How far they are scrolled, in all.
 */
function scrolledIn(boxes) {
  const offsets = boxes.map((box) =>
    box === document.documentElement ? { x: scrollX, y: scrollY } : { x: box.scrollLeft, y: box.scrollTop },
  );
  return offsets.reduce((sum, { x, y }) => ({ x: sum.x + x, y: sum.y + y }), { x: 0, y: 0 });
}

/** @param {{handle: {doc: string, id: number}, point: Point}} request */
export function markGoal({ handle, point }) {
  const element = elementOf(handle);
  const boxes = look(() => boxesAround(element));
  goal = { element, point, boxes, scrolled: scrolledIn(boxes) };
}

/** @returns {Promise<{point: Point, blocked?: string, why?: string}>} Where the goal is, after it has been scrolled away from the edges. */
export async function approachGoal() {
  const { element, point, boxes, scrolled } = /** @type {NonNullable<typeof goal>} */ (goal);
  const locate = () => {
    const now = scrolledIn(boxes);
    const [x, y] = [Math.round(point.x - now.x + scrolled.x), Math.round(point.y - now.y + scrolled.y)];
    return { x, y, left: x, right: x, top: y, bottom: y };
  };
  /** @param {number} margin */
  const isInside = (margin) =>
    look(() => boxes.map(windowOf)).every(({ left, top, right, bottom }) => {
      const { x, y } = locate();
      return x >= left && x < right && y >= top + margin * (bottom - top) && y < bottom - margin * (bottom - top);
    });
  if (!isInside(EDGE) && element.isConnected) {
    scrollTo(element, "center", locate);
    await frame();
    await frame();
  }
  const { x, y } = locate();
  return isInside(0)
    ? { point: { x, y } }
    : { point: { x, y }, blocked: "off_screen", why: "cannot be scrolled into view" };
}

/** @param {{point: Point}} request */
export const describeSpot = ({ point }) => look(() => sketch(elementAt(point) ?? document.documentElement));
