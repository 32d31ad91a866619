// Which of two boxes is painted over the other. A hit test cannot say it off the screen, or of what lets the pointer through.
// https://www.w3.org/TR/CSS22/zindex.html

import { layoutOf, perLook, styleOf } from "./pass.js";
import { eachChild, matches, parentOf } from "./tree.js";

const EFFECTS = [
  "transform",
  "translate",
  "scale",
  "rotate",
  "perspective",
  "filter",
  "backdrop-filter",
  "clip-path",
  "mask-image",
];

/**
 * Something that is painted as a whole, at one level.
 * @typedef {{element: Element, z: number, isContext: boolean, part?: string}} Layer
 */

/** @param {Element} element */
const isInTopLayer = (element) =>
  matches(element, ":modal") || (element.hasAttribute("popover") && matches(element, ":popover-open"));

/**
 * @param {Element} element
 * @returns {Layer | undefined}
 */
function layerOf(element) {
  const [style, { position, display }, parent] = [styleOf(element), layoutOf(element), parentOf(element)];
  if (!parent || display === "contents") return undefined;
  const hasLevel = style.zIndex !== "auto" && (position !== "static" || /flex|grid/.test(layoutOf(parent).display));
  const hasEffect =
    EFFECTS.some((name) => (style.getPropertyValue(name) || "none") !== "none") ||
    style.opacity !== "1" ||
    style.mixBlendMode !== "normal";
  const isSetApart =
    /fixed|sticky/.test(position) ||
    style.isolation === "isolate" ||
    /paint|layout|strict|content/.test(style.contain) ||
    /transform|opacity|filter/.test(style.willChange);
  const isContext = hasLevel || hasEffect || isSetApart;
  return isContext || position !== "static" ? { element, z: hasLevel ? +style.zIndex : 0, isContext } : undefined;
}

/** @type {(element: Element | null) => Layer[]} The layers that it is painted in, the outermost first. */
export const layersOf = perLook((element) => {
  if (!element) return [];
  if (isInTopLayer(element)) return [{ element, z: Infinity, isContext: true }];
  const [outer, own] = [layersOf(parentOf(element)), layerOf(element)];
  return own ? nested(outer, own) : outer;
});

/** @type {(outer: Layer[], own: Layer) => Layer[]} */
export const nested = (outer, own) => [...outer.filter(({ isContext }) => isContext), own];

/** @type {(element: Element | null) => Element[]} */
const pathTo = (element) => (element ? [...pathTo(parentOf(element)), element] : []);

/** @type {(a: Layer, b: Layer) => boolean} Whether the first comes later in the rendered tree. */
function follows(a, b) {
  const [ours, theirs] = [pathTo(a.element), pathTo(b.element)];
  const fork = ours.findIndex((element, depth) => element !== theirs[depth]);
  if (fork < 0) return a.part === "::after" || (Boolean(a.part) && a.element === b.element);
  if (!theirs[fork]) return true;
  /** @type {Node | undefined} */
  let last;
  eachChild(ours[fork - 1], (child) => {
    if (child === ours[fork] || child === theirs[fork]) last = child;
  });
  return last === ours[fork];
}

/**
 * @param {Layer[]} box The layers of a box.
 * @param {Layer[]} text Those of some text.
 */
export function isPaintedOver(box, text) {
  let depth = 0;
  while (box[depth] && box[depth] === text[depth]) depth++;
  const [a, b] = [box[depth], text[depth]];
  if (!a || !b) return a ? a.z >= 0 : b?.z < 0;
  return a.z === b.z ? follows(a, b) : a.z > b.z;
}
