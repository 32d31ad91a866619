// Where an element is on the screen, also when it has no box of its own: `display: contents`, and an image map's area.

import { layoutOf } from "./pass.js";
import { eachChild } from "./tree.js";

const GRID = [0.5, 0.3, 0.7, 0.1, 0.9];

/** @typedef {{x: number, y: number}} Point */

/**
 * @param {Element} element
 * @returns {HTMLImageElement[]} The pictures that it is an area of.
 */
export function picturesOf(element) {
  const map = element.localName === "area" && element.closest("map");
  if (!map) return [];
  const pictures = /** @type {Document} */ (map.getRootNode()).querySelectorAll("img");
  return [...pictures].filter(({ useMap }) => useMap.length > 1 && [map.name, map.id].includes(useMap.slice(1)));
}

/** @param {Element} area */
const drawnPictureOf = (area) => picturesOf(area).find((picture) => picture.offsetWidth);

/**
 * @param {HTMLAreaElement} area
 * @param {HTMLImageElement} picture
 * @returns {Point[]} The corners of its shape in the viewport. A circle has those of the square on its point inside it.
 */
function cornersOf(area, picture) {
  const numbers = (area.coords.match(/-?[\d.]+/g) ?? []).map(Number);
  const shape = area.shape.toLowerCase();
  const [a, b, c, d] = shape === "default" ? [0, 0, picture.width, picture.height] : numbers;
  let path = [a, b, c, b, c, d, a, d];
  if (shape.startsWith("poly")) path = numbers;
  else if (shape.startsWith("circ")) path = [a - c, b, a, b - c, a + c, b, a, b + c];
  const { left, top, width } = picture.getBoundingClientRect();
  const scale = width / picture.offsetWidth;
  const corners = path.flatMap((x, at) =>
    at % 2 ? [] : { x: left + (picture.clientLeft + x) * scale, y: top + (picture.clientTop + path[at + 1]) * scale },
  );
  return corners.filter(({ x, y }) => !isNaN(x + y));
}

/** @param {Point[]} points */
function boxAround(points) {
  const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  const [left, top] = [xs, ys].map((all) => all.reduce((a, b) => Math.min(a, b)));
  const [right, bottom] = [xs, ys].map((all) => all.reduce((a, b) => Math.max(a, b)));
  return new DOMRect(left, top, right - left, bottom - top);
}

/**
 * @param {Point} point
 * @param {Point[]} corners
 */
function isInside({ x, y }, corners) {
  const crossed = corners.filter((from, at) => {
    const to = corners[(at + 1) % corners.length];
    return from.y > y !== to.y > y && x < from.x + ((to.x - from.x) * (y - from.y)) / (to.y - from.y);
  });
  return crossed.length % 2 === 1;
}

/**
 * @param {Element} element
 * @returns {Point[]} Points inside its shape, the middle first, if it is an area of a picture that is drawn.
 */
export function spotsInArea(element) {
  const picture = drawnPictureOf(element);
  const corners = picture ? cornersOf(/** @type {HTMLAreaElement} */ (element), picture) : [];
  if (!corners.length) return [];
  const { left, top, width, height } = boxAround(corners);
  const spots = GRID.flatMap((y) =>
    GRID.map((x) => ({ x: Math.floor(left + width * x), y: Math.floor(top + height * y) })),
  );
  return spots.filter((spot) => isInside(spot, corners));
}

/** @param {Element} element */
const isBoxless = (element) => layoutOf(element).display === "contents";

/**
 * @param {Node} node
 * @returns {DOMRect[]} Its boxes, or else those of what is drawn for it.
 */
export function rectsOf(node) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    const range = document.createRange();
    range.selectNodeContents(node);
    return [...range.getClientRects()];
  }
  const element = /** @type {Element} */ (node);
  const spots = spotsInArea(element);
  if (spots.length) return [boxAround(spots)];
  if (!isBoxless(element)) return [...element.getClientRects()];
  /** @type {DOMRect[][]} */
  const rects = [];
  eachChild(element, (child) => rects.push(rectsOf(child)));
  return rects.flat();
}

/** @param {Element} element */
export function outlineOf(element) {
  const rects = element.localName === "area" || isBoxless(element) ? rectsOf(element) : [];
  const corners = rects.flatMap(({ left, top, right, bottom }) => [
    { x: left, y: top },
    { x: right, y: bottom },
  ]);
  return corners.length ? boxAround(corners) : element.getBoundingClientRect();
}
