// Whether a person could see an element after scrolling.

import { perLook } from "./pass.js";
import { closest, parentOf } from "./tree.js";

const UNRENDERED = /^(head|script|style|template|noscript|title|desc|metadata|defs|symbol)$/;
const STYLED_OVER = /^(checkbox|radio|file|range)$/;
const NO_BOX_OF_ITS_OWN = /^(inline|contents)$/;
const REPLACED = /^(img|svg|canvas|video|iframe|object|embed)$/;
const SPECK = 3;

// What an element passes down to its children.
const OPEN = 0;
const CLIPS_FLOW = 1; // A box with no room. Absolute and fixed children escape it.
const CLIPS_ABSOLUTE = 2; // The same, positioned. Only fixed children escape.
const GONE = 3;

/** @type {(element: Element) => CSSStyleDeclaration} */
export const styleOf = perLook((element) => getComputedStyle(element));

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function isOutOfReach(element, style) {
  const { left, top, right, bottom, width, height } = element.getBoundingClientRect();
  if (!width && !height) return false;
  const isOffScreen = left >= innerWidth || top >= innerHeight || right <= 0 || bottom <= 0;
  // Inside a transformed box, what is fixed scrolls with that box.
  if (style.position === "fixed" && isOffScreen && !closest(parentOf(element), (box) => styleOf(box).transform !== "none")) return true;
  let [x, y] = [right, bottom];
  for (let box = parentOf(element); box && (x <= 0 || y <= 0); box = parentOf(box)) {
    // A reversed box, such as a chat, starts at its end and scrolls backwards.
    if (styleOf(box).flexDirection.endsWith("reverse") && /auto|scroll/.test(styleOf(box).overflow)) return false;
    [x, y] = [x + box.scrollLeft, y + box.scrollTop];
  }
  return (x <= 0 && style.direction !== "rtl") || y <= 0;
}

/**
 * A closed drawer is moved by its own width or height, to just outside a box that cannot be scrolled.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function isSlidAway(element, style) {
  const [, x, y] = /^matrix\(1, 0, 0, 1, (\S+), (\S+)\)$/.exec(style.transform) ?? [];
  if (!+x === !+y) return false;
  const own = element.getBoundingClientRect();
  const [shift, size, start, end, overflow] = +x ? [+x, own.width, "left", "right", "overflowX"] : [+y, own.height, "top", "bottom", "overflowY"];
  const frame = Math.abs(Math.abs(shift) - size) <= size / 10 && closest(parentOf(element), (box) => styleOf(box)[overflow] !== "visible");
  if (!frame || !/hidden|clip/.test(styleOf(frame)[overflow]) || frame === document.body || style.position === "fixed") return false;
  const edge = frame.getBoundingClientRect();
  const isOutside = (offset) => own[start] + offset >= edge[end] - 1 || own[end] + offset <= edge[start] + 1;
  return isOutside(0) && !isOutside(-shift);
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function hasNoRoom(element, style) {
  if ((style.overflowY === "visible" && style.overflowX === "visible") || style.display === "inline" || element === document.body || element === document.documentElement) return false;
  const { width, height } = element.getBoundingClientRect();
  return (width <= 1 && style.overflowX !== "visible") || (height <= 1 && style.overflowY !== "visible");
}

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
  const { display, position } = style;
  // An empty display means that the element has no place in the rendered tree: it is not in any slot.
  if (display === "none" || !display || style.opacity === "0") return GONE;
  // Reading a style is most of what a large page costs, and the rest do nothing to text in a line.
  if (position === "static" && NO_BOX_OF_ITS_OWN.test(display) && !REPLACED.test(element.localName) && !element.ownerSVGElement) return inherited;
  if (style.contentVisibility === "hidden") return GONE;
  const floats = position === "absolute" || position === "fixed";
  if (position === "fixed" || (floats && inherited === CLIPS_FLOW)) inherited = OPEN;
  if (floats && (/^rect\(([01])px,? \1px,? \1px,? \1px/.test(style.clip) || /^inset\((50|100)%\)/.test(style.clipPath))) return GONE;
  if (floats || style.transform !== "none") {
    if (/^matrix\((0, 0,|[^,]+, 0, 0, 0,)/.test(style.transform) || isOutOfReach(element, style) || isSlidAway(element, style)) return GONE;
  }
  if (inherited === OPEN && !hasNoRoom(element, style)) return OPEN;
  return position === "static" ? Math.max(inherited, CLIPS_FLOW) : CLIPS_ABSOLUTE;
});

/** @param {Element} element Whether nothing inside it can be visible. */
export const isGone = (element) => reach(element) === GONE;

/** @param {Element} element Whether its own text is drawn. */
export const isDrawn = (element) => reach(element) === OPEN && styleOf(element).visibility === "visible";

/** @param {Element} element */
function takesRoom(element) {
  const { width, height } = element.getBoundingClientRect();
  if (width && height) return true;
  return [...element.childNodes].some((child) => (child.nodeType === Node.TEXT_NODE ? child.data.trim() : child.nodeType === Node.ELEMENT_NODE && isVisible(child)));
}

/** @type {(element: Element) => boolean} */
export const isVisible = perLook((element) => {
  const list = /^opt(ion|group)$/.test(element.localName) && element.closest("select");
  if (list) return isVisible(list) && !element.hidden && styleOf(element).display !== "none";
  return isDrawn(element) && takesRoom(element);
});

/**
 * Code editors and terminals draw their own text, and take keys through a speck of a textarea.
 * @param {Element} element
 * @returns {Element | undefined} The editor, if the element is such a textarea and the editor shows.
 */
export function editorAround(element) {
  if (element.localName !== "textarea" || element.tabIndex < 0 || styleOf(element).position !== "absolute") return undefined;
  if (!element.getClientRects().length || styleOf(element).visibility !== "visible") return undefined;
  let box = parentOf(element);
  const isSpeck = Math.min(element.offsetWidth, element.offsetHeight) <= SPECK || styleOf(element).opacity === "0";
  if (box.offsetWidth <= SPECK) box = parentOf(box);
  else if (!isSpeck) return undefined;
  return box && box !== document.body && box.localName !== "form" && isVisible(box) ? box : undefined;
}

/**
 * A control that is styled over is seen, and worked, through its label or the box drawn in its place.
 * @param {Element} element
 * @returns {Element | undefined}
 */
export function standIn(element) {
  if (element.localName === "textarea") return editorAround(element);
  if (element.localName !== "select" && !STYLED_OVER.test(element.type ?? "")) return undefined;
  const label = [...(element.labels ?? [])].find(isVisible);
  const parent = parentOf(element);
  if (element.localName === "select" && styleOf(element).display === "none") return undefined;
  return label ?? (styleOf(element).display !== "none" && styleOf(element).visibility === "visible" && isVisible(parent) ? parent : undefined);
}

/** @param {Element} element */
export const isSeen = (element) => isVisible(element) || Boolean(standIn(element));

/** @param {Element} element */
export function isInViewport(element) {
  let { left, top, right, bottom } = element.getBoundingClientRect();
  for (let box = parentOf(element); box && box !== document.body; box = parentOf(box)) {
    if (styleOf(element).position === "fixed") break;
    if (styleOf(box).overflow === "visible") continue;
    const edge = box.getBoundingClientRect();
    [left, top, right, bottom] = [Math.max(left, edge.left), Math.max(top, edge.top), Math.min(right, edge.right), Math.min(bottom, edge.bottom)];
  }
  return right > Math.max(left, 0) && bottom > Math.max(top, 0) && left < innerWidth && top < innerHeight;
}
