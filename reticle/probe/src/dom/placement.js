// The ways in which a box is rendered and yet out of sight: off the page, cut off, flattened or turned away.

import { layoutOf, perLook, styleOf } from "./pass.js";
import { closest, matches, parentOf } from "./tree.js";

export const NO_BOX_OF_ITS_OWN = /^(inline|contents)$/;
const UNSCROLLABLE = /hidden|clip/;
const CONTAINS_PAINT = /paint|strict|content/;
const COLUMN_HEADER = "th, thead, tfoot, [role=columnheader]";
const EMPTY_SHAPE = /^(circle|ellipse)\(0(px|%)|^inset\(50%\)|^inset\([^)r]*\b100%/;

/** @type {(element: Element) => DOMRect} */
export const boxOf = perLook((element) => element.getBoundingClientRect());

/** @type {(element: Element) => {overflowX: string, overflowY: string}} A box that contains its paint clips, whatever its `overflow` says. */
const overflowOf = perLook((element) => {
  const style = styleOf(element);
  const { overflow } = style;
  const [overflowX, overflowY = overflowX] = overflow === "visible" && CONTAINS_PAINT.test(style.contain) ? ["clip"] : overflow.split(" ");
  return { overflowX, overflowY };
});

/** @type {(box: Element) => {x: number, y: number}} How far it and its ancestors can be scrolled back. */
const wayBack = perLook((box) => {
  const { x, y } = parentOf(box) ? wayBack(parentOf(box)) : { x: 0, y: 0 };
  const { flexDirection, overflow, direction } = styleOf(box);
  // A reversed box, such as a chat, starts at its end and scrolls backwards.
  if (flexDirection.endsWith("reverse") && /auto|scroll/.test(overflow)) return { x: Infinity, y: Infinity };
  return { x: direction === "rtl" ? Infinity : x + box.scrollLeft, y: y + box.scrollTop };
});

/** @param {Element} element */
function isLeftOfPage(element) {
  const { right } = boxOf(element);
  return right <= 0 && right + wayBack(element).x - element.scrollLeft <= 0;
}

/** @param {Element} element One that floats or is transformed. */
export function isOutOfReach(element) {
  const { left, top, right, bottom, width, height } = boxOf(element);
  if ((!width && !height) || !parentOf(element)) return false;
  const isOffScreen = left >= innerWidth || top >= innerHeight || right <= 0 || bottom <= 0;
  // Inside a transformed box, what is fixed scrolls with that box.
  if (styleOf(element).position === "fixed") {
    if (isOffScreen && !closest(parentOf(element), (box) => styleOf(box).transform !== "none")) return true;
  } else if (!layoutOf(element).floats && element.scrollWidth > width + 1) return false; // A carousel's track, whose slides overflow it.
  return isLeftOfPage(element) || (bottom <= 0 && bottom + wayBack(parentOf(element)).y <= 0);
}

/** @param {Element} element Whether it is moved by its own width or height, as a closed drawer is, to just outside a box that cannot be scrolled. */
export function isSlidAway(element) {
  const style = styleOf(element);
  const own = boxOf(element);
  const [, x, y] = /^matrix\(1, 0, 0, 1, (\S+), (\S+)\)$/.exec(style.transform) ?? [, ...translation(style.translate, own)];
  if (!+x === !+y || style.position === "fixed") return false;
  const [shift, size, content, start, end, overflow] = +x ? [+x, own.width, "scrollWidth", "left", "right", "overflowX"] : [+y, own.height, "scrollHeight", "top", "bottom", "overflowY"];
  if (Math.abs(Math.abs(shift) - size) > size / 10 || element[content] > 1.5 * size) return false;
  const frame = closest(parentOf(element), (box) => overflowOf(box)[overflow] !== "visible");
  if (!frame || !UNSCROLLABLE.test(overflowOf(frame)[overflow]) || frame === document.body) return false;
  const edge = boxOf(frame);
  const isOutside = (offset) => own[start] + offset >= edge[end] - 1 || own[end] + offset <= edge[start] + 1;
  return isOutside(0) && !isOutside(-shift);
}

/**
 * @param {string} translate The CSS property.
 * @param {DOMRect} own
 */
const translation = (translate, own) => translate.split(" ").map((length, axis) => (parseFloat(length) || 0) * (length.endsWith("%") ? [own.width, own.height][axis] / 100 : 1));

/** @param {Element} element Whether it is the back of a card that has been turned. */
export function facesAway(element) {
  if (styleOf(element).backfaceVisibility !== "hidden") return false;
  const turn = (box) => new DOMMatrix(styleOf(box).transform);
  let matrix = turn(element);
  for (let box = parentOf(element); box && styleOf(box).transformStyle === "preserve-3d"; box = parentOf(box)) {
    if (styleOf(box).rotate !== "none") return false;
    matrix = turn(box).multiply(matrix);
  }
  return matrix.m33 < 0 && styleOf(element).rotate === "none";
}

/** @param {Element} element */
export const isClippedAway = (element) => EMPTY_SHAPE.test(styleOf(element).clipPath) || (layoutOf(element).floats && /^rect\(([01])px,? \1px,? \1px,? \1px/.test(styleOf(element).clip));

/** @param {Element} element Whether it clips its content to nothing. */
export function hasNoRoom(element) {
  if (!clips(element)) return false;
  const style = styleOf(element);
  const { overflowX, overflowY } = overflowOf(element);
  const { width, height } = boxOf(element);
  const inner = (size, ...borders) => size - parseFloat(borders[0]) - parseFloat(borders[1]);
  return (inner(width, style.borderLeftWidth, style.borderRightWidth) <= 1 && overflowX !== "visible") || (inner(height, style.borderTopWidth, style.borderBottomWidth) <= 1 && overflowY !== "visible");
}

/** @type {(element: Element) => boolean} */
const clips = perLook((element) => {
  if (NO_BOX_OF_ITS_OWN.test(layoutOf(element).display) || element === document.body || element === document.documentElement) return false;
  const { overflowX, overflowY } = overflowOf(element);
  return overflowX !== "visible" || overflowY !== "visible";
});

/** @type {(element: Element) => Element | null} The nearest box that clips or scrolls it, if all between them is in the flow. */
const frameOf = perLook((element) => {
  const parent = layoutOf(element).floats ? null : parentOf(element);
  return parent && (clips(parent) ? parent : frameOf(parent));
});

/**
 * A box that hides its overflow may be scrolled by script, as a table's header and a custom scrollbar's content are. So only two
 * things count as cut off: a slide beside a carousel's window, and what is below the end of a plain box.
 * @param {Element} element
 */
function isCutOff(element) {
  const frame = frameOf(element);
  if (!frame) return false;
  const { overflowX, overflowY } = overflowOf(frame);
  const edge = boxOf(frame);
  if (UNSCROLLABLE.test(overflowY) && layoutOf(frame).position === "static" && !frame.scrollTop && boxOf(element).top >= edge.bottom) return true;
  const isBeside = (box) => boxOf(box).left >= edge.right - 1 || boxOf(box).right <= edge.left + 1;
  if (!UNSCROLLABLE.test(overflowX) || !isBeside(element)) return false;
  const isIn = (test) => closest(element, (box) => box === frame || test(box)) !== frame;
  return isIn((box) => isBeside(box) && boxOf(box).width > 0.6 * edge.width) && !isIn((box) => matches(box, COLUMN_HEADER));
}

/** @param {Element} element Whether its text is pushed off the page or out of a box that clips it, as when a picture stands for the words. */
export function isIndentedAway(element) {
  if (styleOf(element).textIndent === "0px") return false;
  const range = document.createRange();
  range.selectNodeContents(element);
  const { left, right, width } = range.getBoundingClientRect();
  const block = closest(element, (box) => !NO_BOX_OF_ITS_OWN.test(layoutOf(box).display));
  if (!width || !block || (left < boxOf(block).right && right > boxOf(block).left)) return false;
  return UNSCROLLABLE.test(overflowOf(block).overflowX) || right + wayBack(element).x <= 0;
}

/**
 * Children may overflow their parent's box, so this says nothing of them.
 * @param {Element} element
 * @returns {boolean}
 */
export function isOutOfSight(element) {
  const { width, height } = boxOf(element);
  if (width && height) return isLeftOfPage(element) || isCutOff(element);
  if (styleOf(element).display === "contents") return isOutOfSight(parentOf(element));
  // It was laid out with a size, and then scaled to nothing.
  return element.offsetWidth > 1 && element.offsetHeight > 1;
}
