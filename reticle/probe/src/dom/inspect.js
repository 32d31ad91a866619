// Everything about one element that explains how it looks and why it may not respond.

import { coverOf } from "../act/aim.js";
import { componentsOf } from "../app/components.js";
import { sketch } from "./aria.js";
import { list } from "./listed.js";
import { closest, elementOf, parentOf } from "./tree.js";
import { outlineOf } from "./outline.js";
import { styleOf } from "./pass.js";
import { isInViewport, isSeen, isVisible } from "./visible.js";

const STYLES = ["display", "position", "color", "backgroundColor", "fontSize", "fontWeight"];
const UNLESS_USUAL = { opacity: "1", visibility: "visible", overflow: "visible", pointerEvents: "auto", zIndex: "auto", cursor: "auto", transform: "none" };

/** @param {Element} element */
function clipperOf(element) {
  const own = element.getBoundingClientRect();
  return closest(parentOf(element), (box) => {
    const edge = box.getBoundingClientRect();
    const spills = own.left < edge.left - 1 || own.top < edge.top - 1 || own.right > edge.right + 1 || own.bottom > edge.bottom + 1;
    return spills && styleOf(box).overflow !== "visible" && box !== document.documentElement;
  });
}

/** @param {{handle: {doc: string, id: number}}} request */
export function inspect({ handle }) {
  const element = elementOf(handle);
  const style = styleOf(element);
  const { x, y, width, height } = outlineOf(element);
  const keys = [...STYLES, ...Object.keys(UNLESS_USUAL).filter((key) => style[key] !== UNLESS_USUAL[key])];
  const inViewport = isSeen(element) && isInViewport(element);
  const [cover, clipper] = [inViewport && coverOf(element), clipperOf(element)];
  return {
    ...list(element),
    tag: element.localName,
    box: { x: Math.round(x), y: Math.round(y), width: Math.round(width), height: Math.round(height) },
    visible: isVisible(element),
    inViewport,
    styles: Object.fromEntries(keys.map((key) => [key, style[key]])),
    coveredBy: cover ? sketch(cover) : undefined,
    clippedBy: clipper ? sketch(clipper) : undefined,
    components: componentsOf(element).map(({ name, place, column, stack, written }) => ({ name, place, column, stack, written })),
  };
}
