// The text that a page shows. It runs on across inline tags, and blocks are a space apart.

import { tidy } from "../core/values.js";
import { fixedTextOf } from "./fields.js";
import { eachShownChild } from "./order.js";
import { layoutOf, perLook } from "./pass.js";
import { eachChild } from "./tree.js";
import { isFolded, isGone, isLegible } from "./visible.js";
import { EDGE } from "./words.js";

export const NEVER_TEXT = /^(head|script|style|template|noscript|iframe|object|canvas|video|audio)$/;
const BUTTON_TYPES = /^(button|submit|reset)$/;
export const MAX_DECORATED = 3000;
export const BEFORE_ALTERNATIVE = '" / "'; // In CSS `content`, what follows is for a screen reader, and is not drawn.
const TOUCHING = 2;

/** @param {Element} element */
export const isInline = (element) => element.localName !== "br" && /^(inline|contents|ruby)$/.test(layoutOf(element).display);

/**
 * @param {string} text
 * @param {string} transform
 */
export function transformed(text, transform) {
  if (transform === "uppercase") return text.toUpperCase();
  if (transform === "lowercase") return text.toLowerCase();
  return transform === "capitalize" ? text.replace(/(^|[\s-])\p{L}/gu, (start) => start.toUpperCase()) : text;
}

/**
 * @param {Element} element
 * @param {"::before" | "::after"} part
 */
export function decoration(element, part) {
  const style = getComputedStyle(element, part);
  const text = /^"(.*)"$/.exec(style.content)?.[1].split(BEFORE_ALTERNATIVE)[0];
  return !text || style.display === "none" || style.opacity === "0" || style.visibility !== "visible" ? "" : text;
}

/**
 * What is typed into a field is its value, not the page's text.
 * @param {Element} element
 * @returns {string | null} The caption of a control that draws its own.
 */
export function caption(element) {
  if (element.localName === "input" || element.localName === "textarea") return BUTTON_TYPES.test(element.type) ? element.value : fixedTextOf(element);
  if (element.localName !== "select") return null;
  const options = element.multiple || element.size > 1 ? element.options : element.selectedOptions;
  return [...options].map((option) => option.label).join(" ");
}

/** @returns {(text: Text) => boolean} Told of each piece of text in turn, it says whether that touches the one before. */
export function toucher() {
  const range = document.createRange();
  let last;
  return (text) => {
    range.selectNode(text);
    const [before, boxes] = [last, [...range.getClientRects()]];
    last = /\s$/.test(text.data) ? undefined : boxes.at(-1);
    return Boolean(before && boxes[0]) && Math.abs(boxes[0].left - before.right) < TOUCHING && boxes[0].top < before.bottom && before.top < boxes[0].bottom;
  };
}

/** @type {(root: Element) => string} With an EDGE where each element starts and ends. */
export const edgedTextOf = perLook((root) => {
  const parts = [];
  const visit = (element) => {
    if (NEVER_TEXT.test(element.localName) || isGone(element)) return;
    const add = (text) => text && (!text.trim() || isLegible(element)) && parts.push(text);
    const gap = isInline(element) ? EDGE : " ";
    const own = caption(element);
    parts.push(gap);
    if (own !== null) add(own);
    else eachShownChild(element, (child) => (child.nodeType === Node.ELEMENT_NODE ? visit(child) : child.nodeType === Node.TEXT_NODE && !isFolded(child) && add(child.data)));
    parts.push(gap);
  };
  visit(root);
  return parts.join("");
});

/** @type {(root: Element) => string} */
export const textOf = perLook((root) => tidy(edgedTextOf(root)));

/** @type {(root: Element) => string} Hidden text too. */
export const allEdgedTextOf = perLook((root) => {
  const parts = [];
  const visit = (node) => {
    if (node.nodeType === Node.TEXT_NODE) parts.push(node.data);
    else if (node.nodeType === Node.ELEMENT_NODE && !NEVER_TEXT.test(node.localName) && node.localName !== "textarea") parts.push(EDGE), eachChild(node, visit), parts.push(EDGE);
  };
  visit(root);
  return parts.join("");
});

/** @type {(root: Element) => string} */
export const allTextOf = perLook((root) => tidy(allEdgedTextOf(root)));
