// Notices what a scope shows that cannot be read, so that nothing can be called absent from it.

import { hasDrawn } from "../watch/canvases.js";
import { common, containerOf, middleOf, scrollersOf, sizeOf, viewport, windowOf } from "./areas.js";
import { everyElement } from "./find.js";
import { isFrame } from "./frames.js";
import { layoutOf, styleOf } from "./pass.js";
import { boxOf } from "./placement.js";
import { textsIn } from "./search.js";
import { closest, contains, descendants, eachChild, parentOf, shadowOf } from "./tree.js";
import { isVisible } from "./visible.js";

const MAX_HOSTS = 60;
const LINE_HEIGHT = 8; // A box that is lower or narrower than this holds no words.
const FILLS = 0.5;
const FILLS_ALONE = 0.1; // Of a scope that has no text.
const CAN_HOST = /-|^(article|aside|blockquote|body|div|footer|h[1-6]|header|main|nav|p|section|span)$/;
const PDF_VIEWER = "a PDF viewer";
export const CLOSED_ROOT = "a closed shadow root";

/**
 * Return how much of it can be on the screen at one time.
 * @param {Element} element
 */
function sizeAtOnce(element) {
  const areas = [boxOf(element), ...scrollersOf(containerOf(element)).map(windowOf)];
  return (
    Math.min(...areas.map(({ left, right }) => right - left)) *
    Math.min(...areas.map(({ top, bottom }) => bottom - top))
  );
}

/**
 * Confetti lies over a page and a pattern behind it, and neither takes the pointer.
 * @param {Element} canvas
 * @param {Element} root
 */
function isOrnament(canvas, root) {
  const floater = closest(canvas, (box) => layoutOf(box).floats);
  if (!floater || contains(floater, root) || textsIn(root).next().done) return false;
  const { x, y } = middleOf(common(boxOf(canvas), viewport()));
  const hit = document.elementFromPoint(x, y);
  return (
    styleOf(canvas).pointerEvents === "none" ||
    +styleOf(floater).zIndex < 0 ||
    Boolean(
      hit &&
      hit.localName !== "canvas" &&
      !contains(parentOf(canvas) === document.body ? canvas : floater, hit) &&
      !shadowOf(hit),
    )
  );
}

/**
 * Return whether it has a height that nothing in the page accounts for. Not every browser can tell.
 * @param {Element} element
 */
function isTallForNoReason(element) {
  const [specified, parent] = [element.computedStyleMap?.(), parentOf(element)];
  if (
    !specified ||
    !parent ||
    element.firstElementChild ||
    element.textContent?.trim() ||
    layoutOf(element).floats ||
    /flex|grid|table/.test(layoutOf(parent).display)
  ) {
    return false;
  }
  const isAuto = ["height", "min-height", "aspect-ratio"].every((name) =>
    /^(auto|0px)$/.test(String(specified.get(name))),
  );
  const { paddingTop, paddingBottom, borderTopWidth, borderBottomWidth } = styleOf(element);
  const inner = [paddingTop, paddingBottom, borderTopWidth, borderBottomWidth].reduce(
    (height, edge) => height - parseFloat(edge),
    boxOf(element).height,
  );
  return (
    isAuto &&
    inner > 1 &&
    !(/** @type {HTMLElement} */ (element).isContentEditable) &&
    ["::before", "::after"].every((part) => getComputedStyle(element, part).content === "none")
  );
}

/**
 * The parser attaches a declared root unseen, and no property tells of it. But a caret that is put in one comes out beside its host.
 * @param {Element} element
 */
function hostsClosedRoot(element) {
  if (shadowOf(element) || !CAN_HOST.test(element.localName)) return false;
  const shown = common(boxOf(element), viewport());
  if (!sizeOf(shown)) return isTallForNoReason(element);
  return [middleOf(shown), { x: shown.left + 2, y: shown.top + 2 }].some(({ x, y }) => {
    const caret = document.elementFromPoint(x, y) === element && document.caretPositionFromPoint?.(x, y);
    return caret && caret.offsetNode === element.parentNode && caret.offsetNode.childNodes[caret.offset] === element;
  });
}

/** @param {Element} element */
const showsPdf = (element) =>
  /application\/pdf|\.pdf\b/i.test(["type", "src", "data"].map((name) => element.getAttribute(name) ?? "").join(" "));

/**
 * Return whether it takes up room, though it has nothing in it that the page can read.
 * @param {Element} element
 */
function isHollow(element) {
  if (element.firstElementChild || element.textContent?.trim() || !CAN_HOST.test(element.localName)) return false;
  const { width, height } = boxOf(element);
  return width >= LINE_HEIGHT && height >= LINE_HEIGHT && isVisible(element);
}

/**
 * @param {Element} root
 * @param {string} [words] Those that were looked for.
 * @returns {string | undefined} Something in it, of any size, that may show them.
 */
export function hiderIn(root, words) {
  if (document.contentType === "application/pdf") return PDF_VIEWER;
  let hosts = 0;
  for (const element of root === document.documentElement ? everyElement(undefined) : [root, ...descendants(root)]) {
    if (element.localName === "canvas") {
      if (words && hasDrawn(element, words) && isVisible(element)) return "the text that a canvas drew";
    } else if (/^(embed|object|i?frame)$/.test(element.localName)) {
      if (showsPdf(element) && isVisible(element)) return PDF_VIEWER;
    } else if (hosts < MAX_HOSTS && isHollow(element)) {
      hosts++;
      if (hostsClosedRoot(element)) return CLOSED_ROOT;
    }
  }
  return undefined;
}

/** @returns {boolean} Whether the page is blank, or says that it is still loading. */
export function looksUnfinished() {
  const busy = [
    ...document.querySelectorAll("[aria-busy=true], progress:not([value]), [role=progressbar]:not([aria-valuenow])"),
  ];
  return (
    busy.some(isVisible) ||
    (Boolean(textsIn(document.documentElement).next().done) && !document.querySelector("iframe, canvas, img, input"))
  );
}

/**
 * @param {Element} root
 * @returns {{unreadable?: string, framed?: boolean}} What fills it and cannot be read; or that a frame does, which answers for itself.
 */
export function unreadableIn(root) {
  if (document.contentType === "application/pdf") return { unreadable: PDF_VIEWER };
  const isPage = root === document.documentElement || root === document.body;
  const share = isPage || !textsIn(root).next().done ? FILLS : FILLS_ALONE;
  const least = share * Math.min(sizeOf(viewport()), isPage ? Infinity : sizeOf(boxOf(root)) || Infinity);
  /** @param {Element} element */
  const fills = (element) => sizeOf(boxOf(element)) >= least && isVisible(element) && sizeAtOnce(element) >= least;
  const all = root === document.documentElement ? everyElement(undefined) : [root, ...descendants(root)];
  const large = all.filter((element) => /^(canvas|embed|object|i?frame)$/.test(element.localName) && fills(element));
  for (const element of large) {
    if (showsPdf(element)) return { unreadable: PDF_VIEWER };
    if (element.localName === "canvas" && !isOrnament(element, root)) return { unreadable: "a canvas" };
    if (/embed|object/.test(element.localName)) return { unreadable: "an embedded document" };
  }
  for (const boxes = [root]; boxes.length;) {
    const box = /** @type {Element} */ (boxes.pop());
    const size = sizeOf(boxOf(box));
    if (size >= least && hostsClosedRoot(box)) return { unreadable: CLOSED_ROOT };
    const mayHoldOne = size >= least || !size || box === document.body || box === root;
    if (mayHoldOne && box !== document.head) {
      eachChild(box, (child) => child.nodeType === Node.ELEMENT_NODE && boxes.push(/** @type {Element} */ (child)));
    }
  }
  return { framed: large.some(isFrame) || undefined };
}
