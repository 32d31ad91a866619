// Notices lists that render only some of their rows, since what is not rendered cannot be called absent.

import { perLook, styleOf } from "./pass.js";
import { descendants } from "./tree.js";
import { isVisible } from "./visible.js";

const MIN_ROWS = 4;
const MAX_ROWS = 2000;

/** @param {Element} element */
function declaresMore(element) {
  const rows = +element.getAttribute("aria-rowcount");
  if (rows) return rows < 0 || rows > element.querySelectorAll("tr, [role=row]").length;
  const size = +element.getAttribute("aria-setsize");
  const siblings = () => (element.closest("[role=listbox], [role=list], [role=feed], [role=tree], ul, ol") ?? element.parentElement).querySelectorAll("[aria-setsize]");
  return Boolean(size) && !element.previousElementSibling?.hasAttribute("aria-setsize") && (size < 0 || size > siblings().length);
}

/**
 * @param {Element[]} rows In any order: a list may reuse them.
 * @returns {number} The height that they span, or 0 if they are scattered rather than stacked.
 */
function stackHeight(rows) {
  const boxes = rows.map((row) => row.getBoundingClientRect()).filter((box) => box.height);
  const span = Math.max(...boxes.map((box) => box.bottom)) - Math.min(...boxes.map((box) => box.top));
  const covered = boxes.reduce((sum, box) => sum + box.height, 0);
  // An editor keeps the line with the caret, however far away that is, so rows that line up count as stacked too.
  const linedUp = boxes.every((box) => box.left === boxes[0].left);
  return boxes.length < MIN_ROWS ? 0 : covered >= span / 2 ? span : linedUp ? covered : 0;
}

/**
 * @param {Element} scroller
 * @param {Element} list
 */
function picturesHeight(scroller, list) {
  const pictures = [...scroller.querySelectorAll("img, svg, canvas, video, iframe")].filter((each) => !list.contains(each));
  return pictures.reduce((sum, each) => sum + each.getBoundingClientRect().height, 0);
}

/** @param {Element} list Whether its rows fill only a small part of the distance that it scrolls through. */
function isMostlySpacer(list) {
  if (list.childElementCount < MIN_ROWS || list.childElementCount > MAX_ROWS || list.ownerSVGElement !== undefined) return false;
  const rows = [...list.children].filter((row) => row.firstChild);
  if (rows.length < MIN_ROWS || rows.filter((row) => row.localName === rows[1].localName).length < rows.length - 1) return false;
  const scroller = scrollerOf(list);
  if (!scroller && styleOf(rows[1]).position !== "absolute") return false;
  const filled = stackHeight(rows);
  if (!scroller) return filled > 0 && list.offsetHeight > 2 * Math.max(filled, innerHeight);
  if (filled < scroller.clientHeight / 2 || scroller.textContent.length >= 1.5 * list.textContent.length) return false;
  return scroller.scrollHeight - picturesHeight(scroller, list) > 2 * Math.max(filled, scroller.clientHeight);
}

/** @param {Element} list */
function scrollerOf(list) {
  for (let box = list, up = 0; box && box !== document.body && up < 4; box = box.parentElement, up++) {
    if (box.scrollHeight > box.clientHeight && styleOf(box).overflowY !== "visible") return box;
  }
  return null;
}

/** @param {Element} box */
const scrollsAcross = (box) => box.scrollWidth > box.clientWidth + 1 && /auto|scroll/.test(styleOf(box).overflowX);

/**
 * @param {Element} grid
 * @returns {Element | undefined} The box that scrolls to the columns that it has not drawn, if there are such.
 */
function columnScrollerOf(grid) {
  const columns = +grid.getAttribute("aria-colcount");
  const numbered = columns && new Set([...grid.querySelectorAll("[aria-colindex]")].map((cell) => cell.getAttribute("aria-colindex"))).size;
  if (columns && (columns < 0 || columns > (numbered || grid.querySelector("tr, [role=row]")?.childElementCount))) return [grid.parentElement, grid, ...descendants(grid)].findLast(scrollsAcross);
  if (grid.childElementCount < MIN_ROWS || !grid.firstElementChild.style?.left || !grid.parentElement || !scrollsAcross(grid.parentElement)) return undefined;
  const cells = [...grid.children].map((cell) => cell.getBoundingClientRect());
  const span = Math.max(...cells.map((cell) => cell.right)) - Math.min(...cells.map((cell) => cell.left));
  return span >= grid.parentElement.clientWidth && grid.offsetWidth > 2 * span ? grid.parentElement : undefined;
}

/** @type {(root: Element) => Element[]} */
export const virtualListsIn = perLook((root) => [root, ...descendants(root)].filter((element) => (declaresMore(element) || isMostlySpacer(element) || columnScrollerOf(element)) && isVisible(element)));

/** @param {Element} root */
export const columnScrollerIn = (root) => virtualListsIn(root).map(columnScrollerOf).find(Boolean);
