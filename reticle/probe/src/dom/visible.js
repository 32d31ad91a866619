// Whether a person could see an element after scrolling.

import { outlineOf, picturesOf } from "./outline.js";
import { layoutOf, perLook, styleOf } from "./pass.js";
import { NO_BOX_OF_ITS_OWN, boxOf, facesAway, hasNoRoom, isClippedAway, isIndentedAway, isOutOfReach, isOutOfSight, isSlidAway } from "./placement.js";
import { closest, eachChild, labelElements, parentOf } from "./tree.js";

const UNRENDERED = /^(head|script|style|template|noscript|title|desc|metadata|defs|symbol)$/;
const STYLED_OVER = /^(checkbox|radio|file|range)$/;
const REPLACED = /^(img|svg|canvas|video|iframe|object|embed)$/;
const SPECK = 3;

// What an element passes down to its children.
const OPEN = 0;
const CLIPS_FLOW = 1; // A box with no room. Absolute and fixed children escape it.
const CLIPS_ABSOLUTE = 2; // The same, positioned. Only fixed children escape.
const GONE = 3;

/** @param {Node} node */
export function isFolded(node) {
  const parent = node.parentElement;
  return parent?.localName === "details" && !parent.open && node.localName !== "summary";
}

/** @type {(element: Element) => number} */
const reach = perLook((element) => {
  const parent = parentOf(element);
  let inherited = parent ? reach(parent) : OPEN;
  if (inherited === GONE || UNRENDERED.test(element.localName) || isFolded(element)) return GONE;
  const style = styleOf(element);
  const { display, position, floats } = layoutOf(element);
  // An empty display means that the element has no place in the rendered tree: it is not in any slot.
  if (display === "none" || !display || style.opacity === "0") return GONE;
  // Reading a style is most of what a large page costs, and the rest do nothing to text in a line.
  if (position === "static" && NO_BOX_OF_ITS_OWN.test(display) && !REPLACED.test(element.localName) && !element.ownerSVGElement) return inherited;
  if (style.contentVisibility === "hidden" || style.filter === "opacity(0)" || isClippedAway(element)) return GONE;
  if (position === "fixed" || (position === "absolute" && inherited === CLIPS_FLOW)) inherited = OPEN;
  if (floats || style.transform !== "none" || style.translate !== "none") {
    if (/^matrix\((0, 0,|[^,]+, 0, 0, 0,)/.test(style.transform) || isOutOfReach(element) || isSlidAway(element) || facesAway(element)) return GONE;
  }
  if (inherited === OPEN && !hasNoRoom(element)) return OPEN;
  return position === "static" ? Math.max(inherited, CLIPS_FLOW) : CLIPS_ABSOLUTE;
});

/** @param {Element} element Whether nothing inside it can be visible. */
export const isGone = (element) => reach(element) === GONE;

/** @param {Element} element */
const isRendered = (element) => reach(element) === OPEN && styleOf(element).visibility === "visible";

/** @type {(element: Element) => boolean} Whether its own box is drawn where a person can see it. */
export const isDrawn = perLook((element) => isRendered(element) && !isOutOfSight(element));

/**
 * Transparent letters still show as a gradient, a shadow or an outline, or lie over a picture of themselves, as in a PDF viewer.
 * @param {Element} element
 */
function hasInk(element) {
  const style = styleOf(element);
  if (!/^rgba\(.*, 0\)$/.test(style.webkitTextFillColor) || element.ownerSVGElement) return true;
  const isPainted = (box) => styleOf(box).backgroundClip.includes("text") || styleOf(box).position === "absolute";
  return style.textShadow !== "none" || parseFloat(style.webkitTextStrokeWidth) > 0 || Boolean(closest(element, isPainted));
}

/** @type {(element: Element) => boolean} Whether its own text can be read. */
export const isLegible = perLook((element) => isDrawn(element) && styleOf(element).fontSize !== "0px" && hasInk(element) && !isIndentedAway(element));

/** @param {Element} element */
function takesRoom(element) {
  const { width, height } = boxOf(element);
  if (width && height && isDrawn(element)) return true;
  const children = [];
  eachChild(element, (child) => children.push(child));
  return children.some((child) => (child.nodeType === Node.TEXT_NODE ? child.data.trim() && isDrawn(element) : child.nodeType === Node.ELEMENT_NODE && isVisible(child)));
}

/** @type {(element: Element) => boolean} */
export const isVisible = perLook((element) => {
  const list = /^opt(ion|group)$/.test(element.localName) && element.closest("select");
  if (list) return isVisible(list) && !element.hidden && styleOf(element).display !== "none";
  return isRendered(element) && takesRoom(element);
});

/**
 * Code editors and terminals draw their own text, and take keys through a speck of a textarea, or a box with an EditContext.
 * @param {Element} element
 * @returns {Element | undefined} The editor, if the element is such a textarea and the editor shows.
 */
export function editorAround(element) {
  if (element.editContext && !element.textContent && element.localName !== "canvas") return isVisible(parentOf(element)) ? parentOf(element) : undefined;
  if (element.localName !== "textarea" || element.tabIndex < 0 || styleOf(element).position !== "absolute") return undefined;
  if (!element.getClientRects().length || styleOf(element).visibility !== "visible") return undefined;
  let box = parentOf(element);
  const isSpeck = Math.min(element.offsetWidth, element.offsetHeight) <= SPECK || styleOf(element).opacity === "0";
  if (box.offsetWidth <= SPECK) box = parentOf(box);
  else if (!isSpeck) return undefined;
  return box && box !== document.body && box.localName !== "form" && isVisible(box) ? box : undefined;
}

/** @param {Element} field */
export const isReadOnly = (field) => field.readOnly || field.getAttribute("aria-readonly") === "true";

/**
 * @param {Element} box
 * @param {Element} field
 */
export const isFieldSized = (box, field) => box.offsetHeight <= 3 * Math.max(field.offsetHeight, 20);

/**
 * A select box may keep a transparent input, for the focus, under what it draws.
 * @param {Element} input
 * @returns {Element | undefined}
 */
function selectAround(input) {
  if (!input.getClientRects().length || styleOf(input).visibility !== "visible") return undefined;
  const own = boxOf(input);
  const liesUnder = (other) => other && other.textContent.trim() && boxOf(other).left < own.right && own.left < boxOf(other).right && boxOf(other).top < own.bottom && own.top < boxOf(other).bottom;
  if (!isReadOnly(input) && ![input, parentOf(input)].some((each) => liesUnder(each.previousElementSibling) || liesUnder(each.nextElementSibling))) return undefined;
  const box = [parentOf(input), parentOf(parentOf(input))].find((each) => each && isVisible(each));
  return box && isFieldSized(box, input) && !/^(body|form)$/.test(box.localName) ? box : undefined;
}

/**
 * A control that is styled over is seen, and worked, through its label or the box drawn in its place.
 * @param {Element} element
 * @returns {Element | undefined}
 */
export function standIn(element) {
  if (element.localName === "textarea" || element.editContext) return editorAround(element);
  if (element.localName === "area") return picturesOf(element).find(isVisible);
  if (element.localName === "input" && element.getAttribute("role") === "combobox") return selectAround(element);
  if (element.localName !== "select" && !STYLED_OVER.test(element.type ?? "")) return undefined;
  const label = labelElements(element).find(isVisible);
  const parent = parentOf(element);
  if (element.localName === "select" && styleOf(element).display === "none") return undefined;
  return label ?? (styleOf(element).display !== "none" && styleOf(element).visibility === "visible" && isVisible(parent) ? parent : undefined);
}

/** @param {Element} element */
export const isSeen = (element) => isVisible(element) || Boolean(standIn(element));

/** @param {Element} element */
export function isInViewport(element) {
  let { left, top, right, bottom } = outlineOf(element);
  for (let box = parentOf(element); box && box !== document.body; box = parentOf(box)) {
    if (styleOf(element).position === "fixed") break;
    if (styleOf(box).overflow === "visible") continue;
    const edge = box.getBoundingClientRect();
    [left, top, right, bottom] = [Math.max(left, edge.left), Math.max(top, edge.top), Math.min(right, edge.right), Math.min(bottom, edge.bottom)];
  }
  return right > Math.max(left, 0) && bottom > Math.max(top, 0) && left < innerWidth && top < innerHeight;
}
