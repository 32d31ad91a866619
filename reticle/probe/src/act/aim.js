// Brings an element into view and finds a point at which real input would reach it.

import { frame, listen, now } from "../core/natives.js";
import { documentId } from "../core/outbox.js";
import { STATES, checkedState, isDisabled, isEditorRoot, nameOf, roleOf, sketch, testIdOf } from "../dom/aria.js";
import { partsOf } from "../dom/fields.js";
import { refuseIfChanged } from "../dom/listed.js";
import { outlineOf, rectsOf, spotsInArea } from "../dom/outline.js";
import { look, perLook, styleOf } from "../dom/pass.js";
import { describeLock, lockAround, scrollTo, wheelTo } from "../dom/scrolling.js";
import { CONTROL } from "../dom/selectors.js";
import { isInert } from "../dom/topmost.js";
import { closest, contains, elementOf, labelElements, matches, parentOf, shadowOf } from "../dom/tree.js";
import { editorAround, isFieldSized, isReadOnly, isSeen, isVisible, standIn } from "../dom/visible.js";
import { shortAnimations } from "../watch/animations.js";
import { isSecretField } from "../watch/secrets.js";

const SPOTS = [[0.5, 0.5], [0.5, 0.15], [0.5, 0.85], [0.1, 0.5], [0.9, 0.5]];
const GUARD_MS = 3000; // Should the call be cancelled, the page must not go on swallowing presses.

/** @typedef {{x: number, y: number}} Point */

/** @param {Point} point */
export function elementAt({ x, y }) {
  let hit = document.elementFromPoint(x, y);
  for (let inner; hit && (inner = shadowOf(hit)?.elementFromPoint(x, y)) && inner !== hit; ) hit = inner;
  return hit;
}

/** @type {(spot: Point) => Element | null} */
const hitAt = perLook(elementAt);

/**
 * @param {Element} element
 * @returns {Point[]} Points on the part of it that is in the viewport, the middle first.
 */
function spotsOn(element) {
  if (element.localName === "area") return spotsInArea(element).filter(elementAt);
  const boxes = rectsOf(element);
  if (!boxes.some((box) => box.width && box.height)) return [...element.children].flatMap(spotsOn);
  return boxes.flatMap((box) => {
    const [left, top, right, bottom] = [Math.max(box.left, 0), Math.max(box.top, 0), Math.min(box.right, innerWidth), Math.min(box.bottom, innerHeight)];
    return right - left < 1 || bottom - top < 1 ? [] : SPOTS.map(([x, y]) => ({ x: Math.floor(left + (right - left) * x), y: Math.floor(top + (bottom - top) * y) }));
  });
}

/**
 * A diagram draws a label over its shape, and lets the pointer through to that.
 * @param {Element} shape
 * @param {Element} element
 */
function isCaptionOf(shape, element) {
  const group = parentOf(shape);
  if (styleOf(element).pointerEvents !== "none" || element.closest(CONTROL) || !group || group === document.body) return false;
  return contains(group, element) && shape.compareDocumentPosition(element) === Node.DOCUMENT_POSITION_FOLLOWING;
}

/**
 * @param {Element} element
 * @param {Element | null} hit
 */
export function reaches(element, hit) {
  if (!hit) return false;
  if (contains(element, hit) || labelElements(element).some((label) => contains(label, hit) && !hit.closest("a[href]"))) return true;
  if (!isVisible(element) && standIn(element)) return contains(standIn(element), hit);
  if (isCaptionOf(hit, element)) return true;
  // Words inside a button often take no pointer events themselves, and slotted text is hit on its host.
  return contains(hit, element) && (matches(hit, CONTROL) || Boolean(shadowOf(hit)));
}

/**
 * @param {Element} element
 * @returns {Element | null} What a pointer would hit instead of it.
 */
export function coverOf(element) {
  const hits = spotsOn(element).map(elementAt);
  return hits.some((hit) => reaches(element, hit)) ? null : (hits[0] ?? null);
}

/**
 * An editor or a combobox often draws its text over the field that takes the keys.
 * @param {Element} field
 * @param {Element} cover
 */
export function isPartOfField(field, cover) {
  let box = field;
  for (let up = 0; up < 3 && box && !contains(box, cover); up++) box = parentOf(box);
  const isWidget = box && contains(box, cover) && !/^(body|html|form)$/.test(box.localName) && box.querySelectorAll("input, textarea, select").length <= 1;
  return Boolean(isWidget) && styleOf(cover).position !== "fixed" && isFieldSized(cover, field);
}

/** @param {Element} element The control that a label, or a widget's outer box, stands for. */
export function fieldOf(element) {
  if (element.localName === "label" && element.control) return element.control;
  if (partsOf(element).length) return element;
  if (matches(element, "input, textarea, select") || element.editContext) return element;
  if (element.isContentEditable) return closest(element, isEditorRoot);
  const inner = (shadowOf(element) ?? element).querySelectorAll("input:not([type=hidden], [aria-hidden=true]), textarea:not([aria-hidden=true]), select, [contenteditable=true], [contenteditable='']");
  const drawnByHand = inner.length ? [] : [...element.querySelectorAll("[role=textbox]")].filter((box) => box.editContext);
  return inner.length + drawnByHand.length === 1 ? (inner[0] ?? drawnByHand[0]) : element;
}

/** @param {Element} element */
function kindOf(element) {
  if (element.localName === "select") return "select";
  if (editorAround(element)) return "editor";
  if (partsOf(element).length) return "parts";
  if (element.localName === "input" && /^(checkbox|radio|file|button|submit|reset|image)$/.test(element.type)) return element.type;
  if (element.localName === "input" || element.localName === "textarea") return "field";
  return element.isContentEditable || element.editContext ? "editor" : "other";
}

/**
 * @param {Element} element
 * @param {string[]} needs Of "visible", "enabled", "editable", "still" and "hit".
 */
function assess(element, needs) {
  const blocked = (code, why) => ({ blocked: code, why });
  const kind = kindOf(element);
  const facts = { kind, role: roleOf(element), name: roleOf(element) && nameOf(element).slice(0, 150), isSecret: isSecretField(element), ids: [element.getAttribute("name"), testIdOf(element), element.getAttribute("id")].map((id) => id ?? ""), checked: checkedState(element), expanded: STATES.expanded(element), draggable: Boolean(element.closest("[draggable=true]")) };
  if (needs.includes("visible") && !isSeen(element)) return blocked("hidden", "is not visible");
  if (needs.includes("enabled") && isDisabled(element)) return blocked("disabled", "is disabled");
  if (needs.includes("enabled") && isInert(element)) {
    const cover = coverOf(element);
    return cover && !contains(cover, element) ? blocked("covered", `is covered by ${sketch(cover)}`) : blocked("disabled", "is inert");
  }
  if (needs.includes("editable") && isReadOnly(element)) return blocked("read_only", "is read-only");
  if (needs.includes("still") && shortAnimations().some(({ effect }) => !effect.pseudoElement && contains(effect.target, element))) return blocked("moving", "is still moving");
  if (!needs.includes("hit")) return facts;
  const spots = [...spotsOn(element), ...(isVisible(element) || element.localName === "area" ? [] : spotsOn(standIn(element) ?? element))];
  const hits = (spot) => reaches(element, hitAt(spot));
  // The middle of a card or a row may hold a button of its own.
  const point = spots.find((spot) => hits(spot) && !innerControlAt(element, spot)) ?? spots.find(hits);
  if (point) return { ...facts, point };
  const cover = spots.length ? hitAt(spots[0]) : null;
  if (cover && needs.includes("editable") && isPartOfField(element, cover)) return { ...facts, point: spots[0] };
  const lock = lockAround(element);
  if (lock) return blocked("off_screen", `is kept out of reach by ${describeLock(lock)}`);
  if (!cover) return blocked("off_screen", "cannot be scrolled into view");
  if (styleOf(element).pointerEvents === "none" && contains(cover, element)) return blocked("covered", "has pointer-events: none");
  return blocked("covered", `is covered by ${sketch(outermostHost(cover, element))}`);
}

/**
 * @param {Element} element
 * @param {Point} spot
 */
function innerControlAt(element, spot) {
  const inner = hitAt(spot).closest(CONTROL);
  return inner && inner !== element && contains(element, inner) && inner.offsetWidth < element.offsetWidth / 2;
}

/**
 * A cover inside a web component is known by the component's tag.
 * @param {Element} cover
 * @param {Element} element
 */
function outermostHost(cover, element) {
  const { host } = cover.getRootNode();
  return host && !contains(host, element) ? outermostHost(host, element) : cover;
}

/**
 * @param {{handle: {doc: string, id: number}, needs: string[], asField?: boolean, isRef?: boolean}} request
 * @returns {Promise<object>} A point and what the element is, or why it cannot be worked.
 */
export async function aim({ handle, needs, asField, isRef }) {
  if (isRef) look(() => refuseIfChanged(elementOf(handle)));
  const element = asField ? look(() => fieldOf(elementOf(handle))) : elementOf(handle);
  let found = look(() => assess(element, needs));
  for (const block of ["center", "end", "start"]) {
    if (found.blocked !== "covered" && found.blocked !== "off_screen") break;
    const shown = look(() => (isVisible(element) || element.localName === "area" ? element : (standIn(element) ?? element)));
    const before = outlineOf(shown);
    if (block === "center") await wheelTo(shown);
    scrollTo(shown, block);
    const after = outlineOf(shown);
    if (before.top === after.top && before.left === after.left) continue;
    await frame();
    found = look(() => assess(element, needs));
  }
  return { ...found, behind: document.hidden };
}

/**
 * Turns a point inside a frame into a point in this document.
 * @param {{handle: {doc: string, id: number}, point: Point}} request
 */
export async function aimThrough({ handle, point }) {
  const host = elementOf(handle);
  const locate = () => {
    const box = host.getBoundingClientRect();
    const scale = box.width / host.offsetWidth;
    const { paddingLeft, paddingTop } = getComputedStyle(host);
    return { x: Math.floor(box.left + (host.clientLeft + parseFloat(paddingLeft) + point.x) * scale), y: Math.floor(box.top + (host.clientTop + parseFloat(paddingTop) + point.y) * scale) };
  };
  if (elementAt(locate()) !== host) {
    scrollTo(host, "center", () => new DOMRect(locate().x, locate().y));
    // The browser routes input between processes by what was last drawn.
    await frame();
    await frame();
  }
  const hit = elementAt(locate());
  return hit === host ? { point: locate() } : { blocked: "covered", why: hit ? `is covered by ${look(() => sketch(hit))}` : "cannot be scrolled into view" };
}

/** @type {{element: Element | null, stray: Element | null, pressed: boolean, until: number} | null} */
let guard = null;

/**
 * The page may move between the aim and the press. A press that would land elsewhere is swallowed, and reported.
 * @param {{doc: string, id: number} | null} handle If it is in another frame, any press here is a stray.
 */
export function guardPress(handle) {
  guard = handle ? { element: handle.doc === documentId ? elementOf(handle) : null, stray: null, pressed: false, until: now() + GUARD_MS } : null;
}

/** @returns {string | undefined} What the last press would have hit by mistake. */
export function strayPress() {
  const stray = guard?.stray;
  guard = null;
  return stray ? sketch(stray) : undefined;
}

export function watchPresses() {
  const swallowStray = (event) => {
    if (!guard || !event.isTrusted || now() > guard.until) return;
    if (event.type === "pointerdown" && !guard.pressed) {
      const hit = elementAt({ x: event.clientX, y: event.clientY });
      guard.pressed = true;
      // An element that re-rendered under the pointer has been replaced by its twin.
      const isHit = (element) => !element.isConnected || look(() => reaches(element, hit) || reaches(fieldOf(element), hit));
      if (!guard.element || !isHit(guard.element)) guard.stray = hit;
    }
    if (!guard.stray) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  listen(window, ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "dblclick", "auxclick", "contextmenu"], swallowStray, false);
}
