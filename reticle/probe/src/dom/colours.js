// Whether text has the colour of what is behind it. Where that cannot be worked out, as over a picture, it has not.

import { encloses, overlaps, scrollersOf, sweep } from "./areas.js";
import { everyElement } from "./find.js";
import { perLook, styleOf } from "./pass.js";
import { boxOf } from "./placement.js";
import { closest, contains, parentOf } from "./tree.js";
import { isDrawn } from "./visible.js";

/** @typedef {number[]} Colour Red, green and blue up to 255, and alpha up to 1. */
/** @typedef {import("./areas.js").Area} Area */

const ALIKE = 10; // In each channel: white on #f5f5f5.
const WHITE = [255, 255, 255, 1];
const PICTURE = /^(img|svg|canvas|video|iframe|object|embed|progress|meter)$/;

/** @type {OffscreenCanvasRenderingContext2D | null} */
let pixel = null;

/** @type {(css: string) => Colour} A computed colour may be in any colour space, which a canvas converts. */
export const colourOf = perLook((css) => {
  if (css.startsWith("rgb")) return [...(css.match(/[\d.]+/g) ?? []).map(Number), 1].slice(0, 4);
  pixel ??= /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })
  );
  pixel.clearRect(0, 0, 1, 1);
  pixel.fillStyle = css;
  pixel.fillRect(0, 0, 1, 1);
  const [red, green, blue, alpha] = pixel.getImageData(0, 0, 1, 1).data;
  return [red, green, blue, alpha / 255];
});

/** @type {(top: Colour, below: Colour) => Colour} `below` is opaque. */
const over = (top, below) => [...[0, 1, 2].map((channel) => top[channel] * top[3] + below[channel] * (1 - top[3])), 1];

/** @type {(top: Colour, below: Colour) => boolean} */
const vanishesOn = (top, below) =>
  over(top, below).every((value, channel) => Math.abs(value - below[channel]) <= ALIKE);

/**
 * Return whether it paints more than one flat colour.
 * @param {CSSStyleDeclaration} style
 */
const isPatterned = ({ backgroundImage, backdropFilter, boxShadow, borderImageSource }) =>
  backgroundImage !== "none" ||
  (backdropFilter ?? "none") !== "none" ||
  boxShadow.includes("inset") ||
  borderImageSource !== "none";

/** @returns {Colour | null} What is behind the root: not known in a frame, nor under a dark scheme, where browsers differ. */
function canvasColour() {
  const scheme = `${styleOf(document.documentElement).colorScheme} ${document.querySelector("meta[name=color-scheme]")?.getAttribute("content")}`;
  const isDark =
    scheme.includes("dark") && (!scheme.includes("light") || matchMedia("(prefers-color-scheme: dark)").matches);
  return window === top && !isDark ? WHITE : null;
}

/** @type {(element: Element) => Colour | null} The flat colour that it and its ancestors paint. */
const backdropOf = perLook((element) => {
  const style = styleOf(element);
  if (isPatterned(style)) return null;
  const [own, parent] = [colourOf(style.backgroundColor), parentOf(element)];
  if (own[3] === 1) return own;
  const below = parent ? backdropOf(parent) : canvasColour();
  return below && over(own, below);
});

/**
 * @param {Element} element
 * @param {Colour} backdrop
 * @param {Area} area
 * @param {boolean} isAncestor Its own background is then part of the backdrop.
 * @returns {boolean} Whether it may put another colour there.
 */
function paintsOver(element, backdrop, area, isAncestor) {
  /** @param {CSSStyleDeclaration} style */
  const differs = (style) => isPatterned(style) || !vanishesOn(colourOf(style.backgroundColor), backdrop);
  const parts = ["::before", "::after", "::backdrop"].map((part) => getComputedStyle(element, part));
  const isDecorated = parts
    .slice(0, 2)
    .some(
      (style) =>
        style.content !== "none" &&
        (differs(style) ||
          style.content.includes("url(") ||
          parseFloat(style.borderTopWidth) + parseFloat(style.borderBottomWidth) > 8),
    );
  const isOnBorder = element.clientTop > area.bottom - area.top;
  return (
    PICTURE.test(element.localName) ||
    (!isAncestor && differs(styleOf(element))) ||
    isDecorated ||
    isOnBorder ||
    (element.matches(":modal") && differs(parts[2]))
  );
}

/**
 * @param {Element} element
 * @param {Area} area Where its text is.
 * @param {Colour} backdrop What its ancestors paint.
 * @returns {boolean} Whether something else may be behind the text, such as a picture that is its sibling.
 */
function mayHaveOtherBackdrop(element, area, backdrop) {
  const scrollers = scrollersOf(element);
  /**
   * Return whether it is behind the text wherever that is scrolled to.
   * @param {Element} other
   */
  const spans = (other) =>
    encloses(
      boxOf(other),
      sweep(
        area,
        scrollers.filter((scroller) => !scrollersOf(other).includes(scroller) || scroller === other),
      ),
    );
  const base = closest(element, (box) => colourOf(styleOf(box).backgroundColor)[3] === 1);
  if (
    base &&
    base !== document.body &&
    base !== document.documentElement &&
    !overlaps(boxOf(base), area) &&
    !spans(base)
  ) {
    return true;
  }
  const anywhere = sweep(area, scrollers);
  return everyElement(undefined).some((other) => {
    const isThere = overlaps(boxOf(other), area) || (encloses(boxOf(other), anywhere) && spans(other));
    const isBelowBase = () => base && other !== base && contains(other, base);
    return isThere && !isBelowBase() && isDrawn(other) && paintsOver(other, backdrop, area, contains(other, element));
  });
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style The text's: the element's, or that of its generated content.
 * @param {Area[]} lines Where the text is.
 */
export function blendsIn(element, style, lines) {
  if (element.namespaceURI !== document.documentElement.namespaceURI) return false;
  const [ink, backdrop] = [colourOf(style.webkitTextFillColor), backdropOf(element)];
  // Letters with no ink at all are drawn some other way, or they would not have been found.
  if (!backdrop || !ink[3] || !vanishesOn(ink, backdrop)) return false;
  if (style.textShadow !== "none" || parseFloat(style.webkitTextStrokeWidth) > 0) return false;
  if (closest(element, (box) => styleOf(box).mixBlendMode !== "normal" || styleOf(box).filter !== "none")) return false;
  return !lines.slice(0, 3).some((line) => mayHaveOtherBackdrop(element, line, backdrop));
}
