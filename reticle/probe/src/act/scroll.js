// Pages through a scrolling box, so that a virtual list renders its next rows.

import { frame } from "../core/natives.js";
import { everyElement, scopeRoots } from "../dom/find.js";
import { look, styleOf } from "../dom/pass.js";
import { Refusal, closest, descendants } from "../dom/tree.js";
import { scrollBy } from "../dom/scrolling.js";
import { columnScrollerIn } from "../dom/virtual.js";
import { isVisible } from "../dom/visible.js";

/** @param {Element} element */
const scrolls = (element) => element.scrollHeight > element.clientHeight + 1 && /auto|scroll/.test(styleOf(element).overflowY) && isVisible(element);

/** @param {import("../dom/find.js").Scope} [container] Without one, the box that scrolls furthest. */
function scrollerFor(container) {
  const [root] = container ? scopeRoots(container) : [];
  if (container && !root) throw new Refusal("no_match", "the container is not in the page. Give a CSS selector or a ref of the box that scrolls.");
  const boxes = root ? [root, ...descendants(root)].filter(scrolls) : [document.scrollingElement, ...everyElement().filter(scrolls)];
  const furthest = boxes.sort((a, b) => b.scrollHeight - b.clientHeight - (a.scrollHeight - a.clientHeight))[0];
  return furthest ?? closest(root, scrolls) ?? document.scrollingElement;
}

/**
 * @param {{container?: import("../dom/find.js").Scope, rewind: boolean}} request
 * @returns {Promise<boolean>} Whether it moved.
 */
export async function scrollPage({ container, rewind }) {
  const box = look(() => scrollerFor(container));
  const columns = look(() => scopeRoots(container).map(columnScrollerIn).find(Boolean));
  const place = () => `${box.scrollTop} ${columns?.scrollLeft}`;
  const before = place();
  if (columns && !rewind) scrollBy(columns, 0.9 * columns.clientWidth, 0);
  if (place() === before) {
    const top = box.scrollTop;
    scrollBy(box === document.scrollingElement ? document.documentElement : box, 0, rewind ? -top : 0.9 * box.clientHeight);
    if (columns && (rewind || box.scrollTop !== top)) scrollBy(columns, -columns.scrollLeft, 0);
  }
  await frame();
  return place() !== before;
}
