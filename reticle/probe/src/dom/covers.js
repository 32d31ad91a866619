// Finds the opaque box that lies over some text, and that no scrolling moves off it.

import {
  common,
  containerFrom,
  containerOf,
  encloses,
  middleOf,
  overlaps,
  scrollersOf,
  sizeOf,
  sweep,
  viewport,
  windowOf,
} from "./areas.js";
import { colourOf } from "./colours.js";
import { everyElement } from "./find.js";
import { layoutOf, perLook, styleOf } from "./pass.js";
import { boxOf } from "./placement.js";
import { isPopup } from "./popups.js";
import { isPaintedOver, layersOf, nested } from "./stacking.js";
import { closest, contains, eachChild, parentOf, shadowOf } from "./tree.js";
import { isDrawn } from "./visible.js";

/** @typedef {import("./areas.js").Area} Area */
/**
 * An opaque box: an element, or its `::before` or `::after`.
 * @typedef {object} Sheet
 * @property {Element} element
 * @property {Area} area
 * @property {Element[]} scrollers
 * @property {import("./stacking.js").Layer[]} layers
 * @property {boolean} [isGenerated]
 */

const OPAQUE = 0.95;
const COLOURS = /\b(rgba?|oklch|oklab|lab|lch|color)\([^()]*\)/g;
const FEW = 100; // To measure this many elements costs less than one hit test.
const CHILDREN_AT_EACH_END = 15;
const RELATIVES_DEPTH = 4;

/**
 * Return how much of what is below it its background hides.
 * @param {CSSStyleDeclaration} style
 */
function backgroundAlphaOf({ backgroundColor, backgroundImage, backgroundSize, backgroundClip }) {
  if (backgroundClip.includes("text")) return 0;
  const stops =
    backgroundImage.includes("gradient(") && /^(auto|cover)$/.test(backgroundSize)
      ? backgroundImage.match(COLOURS)
      : null;
  return Math.max(colourOf(backgroundColor)[3], stops ? Math.min(...stops.map((stop) => colourOf(stop)[3])) : 0);
}

/**
 * Return how much it lets its content hide. One that is cut to a shape, or turned, is not measured.
 * @param {CSSStyleDeclaration} style
 */
function opacityOf({ opacity, mixBlendMode, clipPath, maskImage, rotate, transform, filter }) {
  const isPlain =
    mixBlendMode === "normal" &&
    [clipPath, maskImage ?? "none", rotate].every((value) => value === "none") &&
    !filter.includes("opacity");
  return isPlain && /^(none|matrix\([^,]+, 0, 0,)/.test(transform) ? +opacity : 0;
}

/** @type {(element: Element | null, text: Element) => number} The same for it and its ancestors, up to those that hold the text too. */
const opacityOver = (element, text) =>
  element && !contains(element, text) ? opacityOf(styleOf(element)) * opacityOver(parentOf(element), text) : 1;

/** @type {(element: Element) => Sheet[]} */
const ownSheet = perLook((element) => {
  if (backgroundAlphaOf(styleOf(element)) < OPAQUE || !isDrawn(element)) return [];
  // What is sticky stays where it is while its scroller moves.
  const sticky = closest(element, (box) => layoutOf(box).position === "sticky");
  const stuckTo = sticky && scrollersOf(containerOf(sticky))[0];
  return [
    {
      element,
      area: boxOf(element),
      scrollers: scrollersOf(containerOf(element)).filter((scroller) => scroller !== stuckTo),
      layers: layersOf(element),
    },
  ];
});

/** @type {(element: Element) => Sheet[]} */
const generatedSheets = perLook((element) =>
  ["::before", "::after"].flatMap((part) => {
    const style = getComputedStyle(element, part);
    if (
      style.content === "none" ||
      !/absolute|fixed/.test(style.position) ||
      style.display === "none" ||
      style.visibility !== "visible"
    ) {
      return [];
    }
    if (
      backgroundAlphaOf(style) * opacityOf(style) < OPAQUE ||
      [style.transform, style.translate, style.scale].some((value) => value !== "none")
    ) {
      return [];
    }
    const container = containerFrom(element, style.position);
    const origin = container ? boxOf(container) : viewport();
    const left = origin.left + (container?.clientLeft ?? 0) + parseFloat(style.left);
    const top = origin.top + (container?.clientTop ?? 0) + parseFloat(style.top);
    const area = { left, top, right: left + parseFloat(style.width), bottom: top + parseFloat(style.height) };
    const layers = nested(layersOf(element), { element, part, z: +style.zIndex || 0, isContext: true });
    return [{ element, area, scrollers: scrollersOf(container), layers, isGenerated: true }];
  }),
);

/** @type {(element: Element) => Element[]} In a long list, what floats is at one end. */
const outerChildren = perLook((element) => {
  const holder = shadowOf(element) ?? element;
  const count = holder.children.length;
  if (count > 2 * CHILDREN_AT_EACH_END && element.localName !== "slot") {
    const places = [...Array(CHILDREN_AT_EACH_END).keys()];
    const lastPlaces = places.map((place) => count - CHILDREN_AT_EACH_END + place);
    return [...places, ...lastPlaces].map((place) => holder.children[place]);
  }
  /** @type {Element[]} */
  const children = [];
  eachChild(element, (child) => child.nodeType === Node.ELEMENT_NODE && children.push(/** @type {Element} */ (child)));
  children.splice(CHILDREN_AT_EACH_END, Math.max(0, children.length - 2 * CHILDREN_AT_EACH_END));
  return children;
});

/**
 * @param {Element} element
 * @param {Area[]} places
 * @returns {Element[]} Its ancestors' other children that are at one of the places, and what is inside those.
 */
function relativesAt(element, places) {
  /** @type {(box: Element, depth: number) => Element[]} */
  const within = (box, depth) => {
    const isThere = places.some((place) => overlaps(boxOf(box), place));
    // A box that holds only what floats has no size.
    const inner =
      depth && (isThere || !sizeOf(boxOf(box))) && styleOf(box).display !== "none"
        ? outerChildren(box).flatMap((child) => within(child, depth - 1))
        : [];
    return isThere ? [box, ...inner] : inner;
  };
  const parent = parentOf(element);
  const children = outerChildren(element).filter((child) => child !== document.head);
  return [
    ...children.flatMap((child) => within(child, RELATIVES_DEPTH)),
    ...(parent ? relativesAt(parent, places) : []),
  ];
}

/**
 * @param {{x: number, y: number}} point
 * @param {Document | ShadowRoot} root
 * @returns {Element[]} What a pointer could hit there, the uppermost first.
 */
function stackAt(point, root = document) {
  const hits = root.elementsFromPoint(point.x, point.y).filter((hit) => hit.getRootNode() === root);
  return hits.flatMap((hit) => [...(shadowOf(hit) ? stackAt(point, shadowOf(hit)) : []), hit]);
}

/**
 * @param {Sheet} sheet
 * @param {Element} element
 * @param {Area} line
 */
function staysOver(sheet, element, line) {
  const scrollers = scrollersOf(element);
  const clips = sheet.scrollers.filter((scroller) => !scrollers.includes(scroller));
  const scrollsAway = clips.some((scroller) =>
    scroller === document.documentElement
      ? scroller.scrollHeight > innerHeight
      : /auto|scroll/.test(styleOf(scroller).overflow) && scroller.scrollHeight > scroller.clientHeight,
  );
  const area = clips.map(windowOf).reduce(common, sheet.area);
  return (
    !scrollsAway &&
    encloses(
      area,
      sweep(
        line,
        scrollers.filter((scroller) => !sheet.scrollers.includes(scroller)),
      ),
    )
  );
}

/**
 * @param {Element} element
 * @param {Area[]} lines Where its text is.
 * @returns {Element | undefined} The element that covers all of them, or whose generated content does.
 */
export function coverOver(element, lines) {
  if (!lines.length) return undefined;
  const nearest = sweep(lines[0], scrollersOf(element));
  const isOnScreen = encloses(nearest, lines[0]);
  const { x, y } = middleOf(isOnScreen ? lines[0] : nearest);
  const places = [lines[0], { left: x, top: y, right: x + 1, bottom: y + 1 }];
  const all = everyElement(undefined);
  const boxes =
    all.length <= FEW
      ? all.filter((box) => contains(box, element) || places.some((place) => overlaps(boxOf(box), place)))
      : [...new Set([...stackAt({ x, y }), ...relativesAt(element, places)])];
  /** @param {Sheet} sheet */
  const isAbove = (sheet) => {
    const stack = stackAt({ x, y });
    const [its, ours] = [stack.indexOf(sheet.element), stack.indexOf(element)];
    return isOnScreen && !sheet.isGenerated && its >= 0 && ours >= 0
      ? its < ours
      : isPaintedOver(sheet.layers, layersOf(element));
  };
  const sheets = boxes.flatMap((box) => [
    ...(contains(box, element) ? [] : ownSheet(box)),
    ...generatedSheets(box).filter(() => isDrawn(box)),
  ]);
  const covering = sheets.filter(
    (sheet) =>
      lines.every((line) => staysOver(sheet, element, line)) &&
      opacityOver(sheet.element, element) >= OPAQUE &&
      isAbove(sheet),
  );
  return covering.find((sheet) => contains(sheet.element, element) || !isPopup(sheet.element, element))?.element;
}
