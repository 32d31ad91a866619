// The order in which things show. A grid or a virtual list places its rows by position, and leaves them in any order in the tree.

import { layoutOf, perLook, styleOf } from "./pass.js";
import { boxOf } from "./placement.js";
import { eachChild, parentOf, shadowOf } from "./tree.js";

/**
 * Return whether its inline style places it. To compute a style for each element would cost too much.
 * @param {Element | null} element
 */
function isPlacedByScript(element) {
  if (!element?.hasAttribute("style")) return false;
  const { style } = /** @type {HTMLElement} */ (element);
  return Boolean(style && (style.transform || style.translate || style.top || style.left || style.order));
}

/** @type {(parent: Element) => Element[] | null} Its children as they show, if that is not the tree's order. */
const rearranged = perLook((parent) => {
  const holder = shadowOf(parent) ?? parent;
  const rows = [...holder.children];
  const hasOwnText = [...holder.childNodes].some(
    (node) => node.nodeType === Node.TEXT_NODE && node.textContent?.trim(),
  );
  const drawn = rows.filter((row) => boxOf(row).height);
  if (
    hasOwnText ||
    drawn.some((row) => row.localName !== drawn[0].localName || layoutOf(row).display.startsWith("inline"))
  ) {
    return null;
  }
  const across = styleOf(parent).direction === "rtl" ? -1 : 1;
  const sorted = drawn.toSorted((first, second) => {
    const [a, b] = [boxOf(first), boxOf(second)];
    return Math.abs(a.top - b.top) < Math.min(a.height, b.height) / 2 ? across * (a.left - b.left) : a.top - b.top;
  });
  return sorted.some((row, index) => row !== drawn[index])
    ? [...sorted, ...rows.filter((row) => !boxOf(row).height)]
    : null;
});

/** @param {Element} parent */
function rearrangedRows(parent) {
  const { firstElementChild: first, lastElementChild: last } = parent.shadowRoot ?? parent;
  return first !== last && (isPlacedByScript(first) || isPlacedByScript(last)) ? rearranged(parent) : null;
}

/**
 * @param {Element} element
 * @param {(child: Node) => void} visit
 */
export function eachShownChild(element, visit) {
  const rows = rearrangedRows(element);
  if (rows) rows.forEach(visit);
  else eachChild(element, visit);
}

/**
 * @param {Element[]} elements In the tree's order.
 * @returns {Element[]} In the screen's.
 */
export function inScreenOrder(elements) {
  if (elements.length < 2) return elements;
  /** @type {Set<Node>} They and their ancestors. */
  const ways = new Set();
  for (const element of elements) {
    for (let box = /** @type {Element | null} */ (element); box && !ways.has(box); box = parentOf(box)) ways.add(box);
  }
  if (![...ways].some((box) => rearrangedRows(/** @type {Element} */ (box)))) return elements;
  /** @type {Map<Node, number>} */
  const places = new Map();
  /** @param {Node} node */
  const visit = (node) => {
    if (!ways.has(node)) return;
    places.set(node, places.size);
    eachShownChild(/** @type {Element} */ (node), visit);
  };
  visit(document.documentElement);
  return elements.toSorted((a, b) => (places.get(a) ?? places.size) - (places.get(b) ?? places.size));
}
