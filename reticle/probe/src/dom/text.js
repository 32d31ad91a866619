// The text that a page shows. It runs on across inline tags, and blocks are a space apart.

import { tidy } from "../core/values.js";
import { layoutOf, perLook, styleOf } from "./pass.js";
import { eachChild } from "./tree.js";
import { isFolded, isGone, isLegible } from "./visible.js";

const NEVER_TEXT = /^(head|script|style|template|noscript|textarea|iframe|object|canvas|video|audio)$/;
const BUTTON_TYPES = /^(button|submit|reset)$/;
const MAX_DECORATED = 3000;
const TOUCHING = 2;

/** @param {Element} element */
export const isInline = (element) => element.localName !== "br" && /^(inline|contents|ruby)$/.test(layoutOf(element).display);

/**
 * @param {string} text
 * @param {string} transform
 */
function transformed(text, transform) {
  if (transform === "uppercase") return text.toUpperCase();
  if (transform === "lowercase") return text.toLowerCase();
  return transform === "capitalize" ? text.replace(/(^|[\s-])\p{L}/gu, (start) => start.toUpperCase()) : text;
}

/**
 * @param {Element} element
 * @param {"::before" | "::after"} part
 */
function decoration(element, part) {
  const { content, display, opacity, visibility } = getComputedStyle(element, part);
  return display === "none" || opacity === "0" || visibility !== "visible" ? "" : (/^"(.*)"$/.exec(content)?.[1] ?? "");
}

/**
 * What is typed into a field is its value, not the page's text.
 * @param {Element} element
 * @returns {string | null} The caption of a control that draws its own.
 */
function caption(element) {
  if (element.localName === "input") return BUTTON_TYPES.test(element.type) ? element.value : "";
  if (element.localName !== "select") return null;
  const options = element.multiple || element.size > 1 ? element.options : element.selectedOptions;
  return [...options].map((option) => option.label).join(" ");
}

/** @returns {(text: Text) => boolean} Told of each piece of text in turn, it says whether that touches the one before. */
function toucher() {
  const range = document.createRange();
  let last;
  return (text) => {
    range.selectNode(text);
    const [before, boxes] = [last, [...range.getClientRects()]];
    last = /\s$/.test(text.data) ? undefined : boxes.at(-1);
    return Boolean(before && boxes[0]) && Math.abs(boxes[0].left - before.right) < TOUCHING && boxes[0].top < before.bottom && before.top < boxes[0].bottom;
  };
}

/**
 * @param {Element} root
 * @param {boolean} styled Whether to give it as CSS shows it, with its case and generated content.
 * @param {(text: Text) => boolean} [touches] Closes the space between boxes whose text touches.
 */
function gather(root, styled, touches) {
  const parts = [];
  const join = (text) => {
    if (text.data.trim() && touches(text)) while (parts.length && !parts.at(-1).trim()) parts.pop();
  };
  let decorated = 0;
  const visit = (element) => {
    if (NEVER_TEXT.test(element.localName) || isGone(element)) return;
    const add = (text) => text && (!text.trim() || isLegible(element)) && parts.push(styled ? transformed(text, styleOf(element).textTransform) : text);
    const addNode = (text) => (touches && isLegible(element) && join(text), add(text.data));
    const gap = isInline(element) ? "" : " ";
    const decorate = styled && decorated++ < MAX_DECORATED;
    const own = caption(element);
    parts.push(gap);
    if (decorate) add(decoration(element, "::before"));
    if (own !== null) add(own);
    else eachChild(element, (child) => (child.nodeType === Node.ELEMENT_NODE ? visit(child) : child.nodeType === Node.TEXT_NODE && !isFolded(child) && addNode(child)));
    if (decorate) add(decoration(element, "::after"));
    parts.push(gap);
  };
  visit(root);
  return tidy(parts.join(""));
}

/** @type {(root: Element) => string} */
export const textOf = perLook((root) => gather(root, false));

/** @type {(root: Element) => string} */
export const styledTextOf = perLook((root) => gather(root, true));

/**
 * Flex items and inline blocks may spell one word between them, as in a price. That takes measuring, so it is tried last.
 * @param {Element} root
 * @param {string} needle
 */
export const showsAcrossBoxes = (root, needle) => textOf(root).replaceAll(" ", "").includes(needle.replaceAll(" ", "")) && gather(root, false, toucher()).includes(needle);

/** @type {(root: Element) => string} Hidden text too. */
export const allTextOf = perLook((root) => {
  const parts = [];
  const visit = (node) => {
    if (node.nodeType === Node.TEXT_NODE) parts.push(node.data);
    else if (node.nodeType === Node.ELEMENT_NODE && !NEVER_TEXT.test(node.localName)) eachChild(node, visit);
  };
  visit(root);
  return tidy(parts.join(""));
});
