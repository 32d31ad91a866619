// Finds what is broken in a layout: sideways scrolling, text that is cut off, controls out of reach, and broken pictures.

import { containerOf, middleOf, scrollersOf, sizeOf, viewport, windowOf } from "../dom/areas.js";
import { isDisabled, sketch } from "../dom/aria.js";
import { layoutOf, styleOf } from "../dom/pass.js";
import { unloaded } from "../dom/pictures.js";
import { boxOf } from "../dom/placement.js";
import { isPopup } from "../dom/popups.js";
import { textsIn } from "../dom/search.js";
import { STANDALONE_CONTROL } from "../dom/selectors.js";
import { closest, contains, descendants, matches, parentOf } from "../dom/tree.js";
import { isGone, isVisible, standIn } from "../dom/visible.js";
import { isForAssistiveTech, isLayeredOn, isSetAside, movesWithin } from "./exemptions.js";
import { coverAtCentre } from "./reach.js";

/** @typedef {{rule: string, element: Element, problem: string, impact?: string}} Flaw */

const POPUP =
  "dialog, [role=dialog], [popover], [role=menu], [role=listbox], [role=tooltip], [role=alert], [role=status]";
const CLIPS = /hidden|clip/;
const DRAWS_NO_ELLIPSIS = /flex|grid/;
const SLACK = 2;
const MAX_CONTROLS = 2000;

/**
 * Return the style that sets a scroller's overflow. The root's may be on the body.
 * @param {Element} scroller
 */
const overflowOf = (scroller) =>
  styleOf(scroller === document.documentElement && styleOf(scroller).overflow === "visible" ? document.body : scroller);

/**
 * @param {Element[]} elements
 * @returns {Flaw[]}
 */
function sidewaysScrolling(elements) {
  const root = document.documentElement;
  const excess = root.scrollWidth - root.clientWidth;
  if (excess <= 1 || CLIPS.test(overflowOf(root).overflowX) || window !== top) return [];
  const isRtl = styleOf(root).direction === "rtl";
  /**
   * Return how far it, or a long word in it, reaches past the page's edge.
   * @param {Element} box
   */
  const past = (box) => {
    const { left, right } = boxOf(box);
    const spill = box.childElementCount || styleOf(box).overflowX !== "visible" ? 0 : box.scrollWidth - box.clientWidth;
    return (isRtl ? -left - scrollX : right + scrollX - root.clientWidth) + spill;
  };
  const out = new Set(elements.filter((box) => past(box) > 1 && scrollersOf(containerOf(box))[0] === root));
  const outermost = [...out]
    .filter((box) => !closest(parentOf(box), (outer) => out.has(outer)))
    .sort((a, b) => past(b) - past(a));
  const culprits = outermost.length || !elements.includes(root) ? outermost.slice(0, 3) : [root];
  return culprits.map((element) => ({
    rule: "scrolls-sideways",
    element,
    problem: `makes the page scroll sideways by ${excess} px`,
  }));
}

/**
 * @param {Element} text
 * @param {Element} frame
 * @param {boolean} isAcross
 * @returns {boolean} Whether an ellipsis, a fade or a control that unfolds it says that there is more.
 */
function signalsMoreText(text, frame, isAcross) {
  const hasCue = (/** @type {Element} */ box) => {
    const style = styleOf(box);
    return (
      (isAcross && style.textOverflow !== "clip" && !DRAWS_NO_ELLIPSIS.test(style.display)) ||
      style.webkitLineClamp !== "none" ||
      (style.maskImage ?? "none") !== "none" ||
      getComputedStyle(box, "::after").backgroundImage.includes("gradient")
    );
  };
  const unfolds = [frame, frame.nextElementSibling].some(
    (box) => box && (matches(box, "button") || box.querySelector("[aria-expanded=false]")),
  );
  return (
    hasCue(closest(text, (box) => box === frame || hasCue(box)) ?? frame) ||
    (!isAcross && unfolds && !matches(frame, "button"))
  );
}

/**
 * @param {Element} frame
 * @returns {Flaw[]}
 */
function cutText(frame) {
  const across = frame.scrollWidth > frame.clientWidth + SLACK;
  const down = frame.scrollHeight > frame.clientHeight + SLACK;
  if (
    !(across || down) ||
    frame === document.documentElement ||
    frame === document.body ||
    matches(frame, "input, select, textarea")
  ) {
    return [];
  }
  const { overflowX, overflowY } = styleOf(frame);
  if (!CLIPS.test(overflowX + overflowY) || isSetAside(frame) || isForAssistiveTech(frame)) return [];
  const [edge, range] = [windowOf(frame), document.createRange()];
  for (const [{ element, node }] of textsIn(frame)) {
    if (!node || scrollersOf(element)[0] !== frame || isSetAside(element)) continue;
    range.selectNode(node);
    const lines = [...range.getClientRects()].filter((line) => line.width > SLACK);
    const isCutAcross =
      CLIPS.test(overflowX) && lines.some((line) => line.right > edge.right + SLACK || line.left < edge.left - SLACK);
    const isCutDown = CLIPS.test(overflowY) && lines.some((line) => line.bottom - line.height / 3 > edge.bottom);
    if ((isCutAcross || isCutDown) && !signalsMoreText(element, frame, isCutAcross) && !movesWithin(element, frame)) {
      return [
        { rule: "text-cut-off", element, problem: "has text that is cut off, with no ellipsis and no way to scroll" },
      ];
    }
  }
  return [];
}

/**
 * @param {Element} control
 * @returns {boolean} Whether its centre lies where no scrolling can show it.
 */
function isOffThePage(control) {
  const { x, y } = middleOf(boxOf(control));
  const scrollers = scrollersOf(containerOf(control));
  const [frame, root] = [scrollers[0] ?? document.documentElement, document.documentElement];
  const edge = scrollers.length ? windowOf(frame) : viewport();
  const { overflowX, overflowY, direction, flexDirection } = overflowOf(frame);
  const [left, above] = frame === root ? [scrollX, scrollY] : [frame.scrollLeft, frame.scrollTop];
  const startsElsewhere = direction === "rtl" || flexDirection.endsWith("reverse");
  const isBefore = !startsElsewhere && (x + left < edge.left || y + above < edge.top);
  // A page that is locked while a menu is open, or a box that is folded, clips downwards by design.
  const isBeyond =
    (x > edge.right && (!scrollers.length || CLIPS.test(overflowX))) ||
    (y > edge.bottom &&
      (!scrollers.length || (frame !== root && CLIPS.test(overflowY) && styleOf(frame).maxHeight === "none")));
  if (!isBefore && !isBeyond) return false;
  const panel = closest(parentOf(control), (box) => box === frame || layoutOf(box).floats);
  const isInClosedPanel =
    panel &&
    panel !== frame &&
    (boxOf(panel).right <= edge.left + SLACK ||
      boxOf(panel).left >= edge.right - SLACK ||
      boxOf(panel).top >= edge.bottom - SLACK ||
      boxOf(panel).bottom <= edge.top + SLACK);
  return !isInClosedPanel && !movesWithin(control, frame);
}

/**
 * @param {Element} control
 * @returns {Flaw[]}
 */
function outOfReach(control) {
  const parent = parentOf(control);
  const isRendered =
    control.checkVisibility({ opacityProperty: true, visibilityProperty: true }) && parent && !isGone(parent);
  if (
    !isRendered ||
    isSetAside(control) ||
    isForAssistiveTech(control) ||
    isDisabled(control) ||
    styleOf(control).display === "contents"
  ) {
    return [];
  }
  const { width, height } = boxOf(control);
  const isFolded = scrollersOf(parent).some(
    (box) => box !== document.documentElement && (box.clientWidth <= 1 || box.clientHeight <= 1),
  );
  if (isFolded || (!isVisible(control) && standIn(control))) return [];
  if (!width || !height) {
    const isLost =
      !descendants(control).some((inner) => sizeOf(boxOf(inner))) &&
      !isGone(control) &&
      Boolean(control.textContent?.trim() || matches(control, "button, input, select"));
    return isLost ? [{ rule: "control-has-no-size", element: control, problem: "has no size" }] : [];
  }
  if (isOffThePage(control)) return [{ rule: "control-off-page", element: control, problem: "is off the page" }];
  const cover = isVisible(control) && coverAtCentre(control);
  if (cover && isLayeredOn(closest(cover, (box) => matches(box, STANDALONE_CONTROL)) ?? cover, control)) return [];
  const isOtherControl =
    cover &&
    closest(cover, (box) => matches(box, STANDALONE_CONTROL)) &&
    !closest(
      cover,
      (box) =>
        matches(box, POPUP) || (layoutOf(box).floats && !matches(box, STANDALONE_CONTROL) && !contains(box, control)),
    );
  return cover && (isOtherControl || !isPopup(cover, control))
    ? [{ rule: "control-covered", element: control, problem: `is covered by ${sketch(cover)}` }]
    : [];
}

/**
 * Return a picture's URL. It may have only a `srcset`, or the `source` of a `picture`.
 * @param {Element} picture
 */
const addressOf = (picture) => picture.getAttribute("src") || /** @type {HTMLImageElement} */ (picture).currentSrc;

/**
 * @param {Element[]} elements All that is in scope.
 * @returns {Flaw[]}
 */
export function layoutFlaws(elements) {
  const pictures = elements.filter(
    (element) => element.localName === "img" && addressOf(element) && isVisible(element) && unloaded(element)?.broken,
  );
  return [
    ...sidewaysScrolling(elements),
    ...elements.flatMap(cutText),
    ...elements
      .filter((element) => matches(element, STANDALONE_CONTROL))
      .slice(0, MAX_CONTROLS)
      .flatMap(outOfReach),
    ...pictures.map((element) => ({
      rule: "picture-broken",
      element,
      problem: `did not load from ${addressOf(element).slice(0, 200)}`,
    })),
  ];
}
