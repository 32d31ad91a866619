// Notices lists that render only some of their rows, since what is not rendered cannot be called absent.

import { sketch } from "./aria.js";
import { perLook } from "./pass.js";
import { descendants } from "./tree.js";
import { isVisible, styleOf } from "./visible.js";

const MIN_ROWS = 4;

/** @param {Element} element */
function declaresMore(element) {
  const rows = +element.getAttribute("aria-rowcount");
  if (rows) return rows < 0 || rows > element.querySelectorAll("tr, [role=row]").length;
  const size = +element.getAttribute("aria-setsize");
  const siblings = () => (element.closest("[role=listbox], [role=list], [role=feed], [role=tree], ul, ol") ?? element.parentElement).querySelectorAll("[aria-setsize]");
  return Boolean(size) && !element.previousElementSibling?.hasAttribute("aria-setsize") && (size < 0 || size > siblings().length);
}

/** @param {Element} list Whether its rows fill only a small part of the distance that it scrolls through. */
function isMostlySpacer(list) {
  if (list.childElementCount < MIN_ROWS) return false;
  const rows = [...list.children].filter((row) => row.firstChild);
  if (rows.length < MIN_ROWS || rows.filter((row) => row.localName === rows[1].localName).length < rows.length - 1) return false;
  const scroller = scrollerOf(list);
  const [first, last] = [rows[0], rows.at(-1)].map((row) => row.getBoundingClientRect());
  const filled = Math.abs(last.bottom - first.top);
  if (!scroller) return styleOf(rows[1]).position === "absolute" && list.offsetHeight > 2 * Math.max(filled, innerHeight);
  const holdsLittleElse = scroller.textContent.length < 1.5 * list.textContent.length;
  return filled >= scroller.clientHeight / 2 && scroller.scrollHeight > 2 * Math.max(filled, scroller.clientHeight) && holdsLittleElse;
}

/** @param {Element} list */
function scrollerOf(list) {
  for (let box = list, up = 0; box && box !== document.body && up < 4; box = box.parentElement, up++) {
    if (box.scrollHeight > box.clientHeight && styleOf(box).overflowY !== "visible") return box;
  }
  return null;
}

/** @type {(root: Element) => string} A description of the first such list in an element; empty if there is none. */
export const virtualListIn = perLook((root) => {
  const list = [root, ...descendants(root)].find((element) => (declaresMore(element) || isMostlySpacer(element)) && isVisible(element));
  return list ? sketch(list).replace(/> .*/, ">") : "";
});
