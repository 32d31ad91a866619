// What looks like a fault of layout and is by design: a skip link, a carousel, a drawer, or the page behind a dialog.

import { encloses, sizeOf } from "../dom/areas.js";
import { everyElement } from "../dom/find.js";
import { layoutOf, perLook, styleOf } from "../dom/pass.js";
import { boxOf } from "../dom/placement.js";
import { closest, contains, matches, parentOf } from "../dom/tree.js";
import { isVisible } from "../dom/visible.js";

const MOVES_BY_DESIGN =
  /carousel|slide|swiper|slick|splide|embla|marquee|ticker|scroll|virtual|drawer|offcanvas|collaps|truncat|clamp|\btabs\b|\bps\b|leaflet|map\b/i;

/** @type {(key: undefined) => Element | null} The dialog that keeps a person from the rest of the page. */
const modal = perLook(
  () => everyElement(undefined).findLast((box) => matches(box, ":modal, [aria-modal=true]") && isVisible(box)) ?? null,
);

/** @param {Element} element */
export const isBehindDialog = (element) => {
  const dialog = modal(undefined);
  return Boolean(dialog && !contains(dialog, element));
};

/**
 * Return whether it is not for a person to see or to work just now.
 * @param {Element} element
 */
export const isSetAside = (element) =>
  isBehindDialog(element) || Boolean(closest(element, (box) => matches(box, "[inert], [aria-hidden=true]")));

/**
 * Return whether it is kept for a screen reader, or for the keyboard until it has the focus.
 * @param {Element} element
 */
export function isForAssistiveTech(element) {
  const isSpeck = (/** @type {Element} */ box) => layoutOf(box).floats && box.clientWidth <= 1 && box.clientHeight <= 1;
  return (
    Boolean(closest(element, isSpeck)) ||
    (layoutOf(element).floats && matches(element, "a[href*='#'], [tabindex='-1'], input, [class*=skip i]"))
  );
}

/**
 * @param {Element} cover
 * @param {Element} control
 * @returns {boolean} Whether it is the unseen native picker that a styled button stands for, or a control on a link that spans a card.
 */
export function isLayeredOn(cover, control) {
  const [upper, lower] = [boxOf(cover), boxOf(control)];
  if (styleOf(cover).opacity === "0") {
    return (
      matches(cover, "select, input:is([type=file], [type=color], [type=date])") && sizeOf(upper) < 4 * sizeOf(lower)
    );
  }
  const spansCard = matches(control, "a[href]") && styleOf(control).position === "absolute";
  return spansCard && matches(cover, "a[href], button") && encloses(lower, upper) && 2 * sizeOf(upper) < sizeOf(lower);
}

/**
 * @param {Element} element
 * @param {Element} frame A box that clips it.
 * @returns {boolean} Whether a script moves it within that.
 */
export function movesWithin(element, frame) {
  const isNamed = (/** @type {Element | null} */ box) =>
    Boolean(box && box !== document.body && box !== document.documentElement) &&
    MOVES_BY_DESIGN.test(["class", "id", "aria-roledescription"].map((name) => box?.getAttribute(name)).join(" "));
  const moves = (/** @type {Element} */ box) =>
    styleOf(box).transform !== "none" || styleOf(box).translate !== "none" || styleOf(box).animationName !== "none";
  const mover = closest(element, (box) => box === frame || moves(box) || isNamed(box));
  const isScrolled = frame !== document.documentElement && Boolean(frame.scrollLeft || frame.scrollTop);
  return (mover !== null && mover !== frame) || isNamed(frame) || isNamed(parentOf(frame)) || isScrolled;
}
