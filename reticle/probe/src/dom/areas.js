// Rectangles in the viewport, and how scrolling moves one box against another.

import { layoutOf, perLook, styleOf } from "./pass.js";
import { NO_BOX_OF_ITS_OWN, boxOf } from "./placement.js";
import { closest, parentOf } from "./tree.js";

/** @typedef {{left: number, top: number, right: number, bottom: number}} Area */

const SLACK = 1;

/** @returns {Area} Without the scrollbars. */
export const viewport = () => ({
  left: 0,
  top: 0,
  right: visualViewport?.width ?? innerWidth,
  bottom: visualViewport?.height ?? innerHeight,
});

/** @param {Area} area */
export const sizeOf = ({ left, top, right, bottom }) => Math.max(0, right - left) * Math.max(0, bottom - top);

/** @param {Area} area */
export const middleOf = ({ left, top, right, bottom }) => ({ x: (left + right) / 2, y: (top + bottom) / 2 });

/** @type {(a: Area, b: Area) => Area} */
export const common = (a, b) => ({
  left: Math.max(a.left, b.left),
  top: Math.max(a.top, b.top),
  right: Math.min(a.right, b.right),
  bottom: Math.min(a.bottom, b.bottom),
});

/** @type {(a: Area, b: Area) => boolean} */
export const overlaps = (a, b) => sizeOf(common(a, b)) > 0;

/** @type {(outer: Area, inner: Area) => boolean} */
export const encloses = (outer, inner) =>
  sizeOf(inner) > 0 &&
  outer.left <= inner.left + SLACK &&
  outer.top <= inner.top + SLACK &&
  outer.right >= inner.right - SLACK &&
  outer.bottom >= inner.bottom - SLACK;

/**
 * Return whether what is fixed inside it is fixed to it.
 * @param {Element} element
 */
function holdsFixed(element) {
  const { transform, translate, scale, filter, perspective, contain, willChange } = styleOf(element);
  return (
    [transform, translate, scale, filter, perspective].some((value) => value !== "none") ||
    /paint|layout|strict|content/.test(contain) ||
    willChange.includes("transform")
  );
}

/**
 * @param {Element} element
 * @param {string} position Its own, or that of a pseudo-element.
 * @returns {Element | null} From this element outwards, the one that a box in that position is laid out in.
 */
export function containerFrom(element, position) {
  if (position === "fixed") return closest(element, holdsFixed);
  if (position !== "absolute") return element;
  return closest(
    element,
    (box) => box === document.documentElement || layoutOf(box).position !== "static" || holdsFixed(box),
  );
}

/** @param {Element} element */
export function containerOf(element) {
  const parent = parentOf(element);
  return parent && containerFrom(parent, layoutOf(element).position);
}

/** @param {Element} element */
function isScroller(element) {
  if (element === document.documentElement) return true;
  // The body's overflow is the viewport's, unless the root has one of its own.
  if (element === document.body && styleOf(document.documentElement).overflow === "visible") return false;
  return styleOf(element).overflow !== "visible" && !NO_BOX_OF_ITS_OWN.test(layoutOf(element).display);
}

/** @type {(element: Element | null) => Element[]} The boxes that clip and scroll what is in it, the innermost first. The root stands for the viewport. */
export const scrollersOf = perLook((element) =>
  element ? [...(isScroller(element) ? [element] : []), ...scrollersOf(containerOf(element))] : [],
);

/** @param {Element} scroller */
export function windowOf(scroller) {
  if (scroller === document.documentElement) return viewport();
  const { left, top, right, bottom } = boxOf(scroller);
  const {
    offsetWidth = 0,
    offsetHeight = 0,
    clientWidth,
    clientHeight,
    clientLeft,
    clientTop,
  } = /** @type {HTMLElement} */ (scroller);
  return {
    left: left + clientLeft,
    top: top + clientTop,
    right: right - Math.max(0, offsetWidth - clientWidth - clientLeft),
    bottom: bottom - Math.max(0, offsetHeight - clientHeight - clientTop),
  };
}

/**
 * @param {Area} area
 * @param {Element[]} scrollers The innermost first.
 * @returns {Area} Everywhere that scrolling those can show it.
 */
export function sweep(area, scrollers) {
  for (const scroller of scrollers) {
    const { scrollLeft, scrollTop, scrollWidth, scrollHeight, clientWidth, clientHeight } =
      (scroller === document.documentElement && document.scrollingElement) || scroller;
    const [across, down] = [scrollWidth - clientWidth, scrollHeight - clientHeight];
    const { direction, flexDirection } = styleOf(scroller);
    // These count their position back from the end.
    const x = scrollLeft + ((direction === "rtl") !== (flexDirection === "row-reverse") ? across : 0);
    const y = scrollTop + (flexDirection === "column-reverse" ? down : 0);
    area = common(
      { left: area.left - (across - x), top: area.top - (down - y), right: area.right + x, bottom: area.bottom + y },
      windowOf(scroller),
    );
  }
  return area;
}
