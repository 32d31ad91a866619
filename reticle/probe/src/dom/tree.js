// The tree as it is rendered: through shadow roots and slots. Also the ids by which the daemon refers to its elements.

import { apply, wrap } from "../core/natives.js";
import { documentId } from "../core/outbox.js";
import { perLook } from "./pass.js";
import { dependOn, treeChanged } from "./stillness.js";

/** A failure that the agent should read. */
export class Refusal extends Error {
  /**
   * @param {string} code
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();

export function watchShadowRoots() {
  wrap(Element.prototype, "attachShadow", (native, host, args) => {
    const root = apply(native, host, args);
    closedRoots.set(host, root);
    treeChanged();
    return root;
  });
}

// A form's fields hide its own properties, and these two are likely names for a field.
const nativeMatches = Element.prototype.matches;
/** @type {(element: Element, selector: string) => boolean} */
export const matches = (element, selector) => apply(nativeMatches, element, [selector]);

/** @type {(root: Node) => Map<Element, HTMLLabelElement[]>} A control's own `labels` would search the whole tree, once for each control. */
const labelsIn = perLook((root) => {
  const labels = new Map();
  for (const label of root.querySelectorAll("label")) if (label.control) labels.set(label.control, [...(labels.get(label.control) ?? []), label]);
  return labels;
});
/** @type {(element: Element) => HTMLLabelElement[]} */
export const labelElements = (element) => labelsIn(element.getRootNode()).get(element) ?? [];

/** @param {Element} element */
export const shadowOf = (element) => element.shadowRoot ?? closedRoots.get(element);

/**
 * @param {Node} node
 * @returns {Element | null}
 */
export const parentOf = (node) => node.assignedSlot ?? node.parentElement ?? node.parentNode?.host ?? null;

/**
 * @param {Element} element
 * @param {(child: Node) => void} visit
 */
export function eachChild(element, visit) {
  const assigned = element.localName === "slot" && element.assignedNodes?.();
  if (assigned?.length) assigned.forEach(visit);
  else for (let child = (shadowOf(element) ?? element).firstChild; child; child = child.nextSibling) visit(child);
}

/**
 * @param {Element | null} element
 * @param {(element: Element) => any} test
 * @returns {Element | null} The element itself or its nearest ancestor that passes.
 */
export function closest(element, test) {
  while (element && !test(element)) element = parentOf(element);
  return element;
}

/**
 * @param {Element} ancestor
 * @param {Element | null} element
 */
export const contains = (ancestor, element) => Boolean(closest(element, (each) => each === ancestor));

/**
 * @param {Element | Document | ShadowRoot} root
 * @param {Element[]} [found]
 * @returns {Element[]} Every element below, shadow roots included.
 */
export function descendants(root, found = []) {
  const inner = root.nodeType === Node.ELEMENT_NODE && shadowOf(root);
  if (inner) descendants(inner, found);
  const all = root.querySelectorAll("*");
  for (let i = 0; i < all.length; i++) {
    found.push(all[i]);
    const shadow = shadowOf(all[i]);
    if (shadow) dependOn(shadow), descendants(shadow, found);
  }
  return found;
}

/** @returns {Element | null} */
export function focused() {
  let element = document.activeElement;
  while (element && shadowOf(element)?.activeElement) element = shadowOf(element).activeElement;
  return element;
}

/** @type {WeakMap<Element, number>} */
const ids = new WeakMap();
/** @type {Map<number, WeakRef<Element>>} */
const elements = new Map();
const reaper = new FinalizationRegistry((id) => elements.delete(id));
let lastId = 0;

/** @param {Element} element */
export function idOf(element) {
  if (!ids.has(element)) {
    ids.set(element, ++lastId);
    elements.set(lastId, new WeakRef(element));
    reaper.register(element, lastId);
  }
  return ids.get(element);
}

/**
 * @param {{doc: string, id: number}} handle
 * @returns {Element}
 */
export function elementOf({ doc, id }) {
  const element = doc === documentId && elements.get(id)?.deref();
  if (!element?.isConnected) throw new Refusal("stale_ref", "the element is no longer in the page");
  return element;
}

/** @param {string | {doc: string, id: number} | undefined} scope Whether it is a handle of this document's whose element has left. */
export const isGone = (scope) => scope?.doc === documentId && !elements.get(scope.id)?.deref()?.isConnected;

/**
 * @param {string} selector
 * @param {Element[]} among
 */
export function matching(selector, among) {
  try {
    document.documentElement?.matches(selector);
  } catch {
    throw new Refusal("bad_selector", `${JSON.stringify(selector)} is not a CSS selector. Correct it, or use role and name.`);
  }
  return among.filter((element) => matches(element, selector));
}
