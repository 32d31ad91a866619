// Whether a person's pointer could reach a control at its centre.

import { elementAt, isPartOfField, reaches } from "../act/aim.js";
import { encloses, middleOf, scrollersOf, sizeOf, viewport, windowOf } from "../dom/areas.js";
import { isDisabled } from "../dom/aria.js";
import { coverOver } from "../dom/covers.js";
import { layoutOf, styleOf } from "../dom/pass.js";
import { boxOf } from "../dom/placement.js";
import { scrollTo } from "../dom/scrolling.js";
import { isInert } from "../dom/topmost.js";
import { closest, contains, matches, parentOf } from "../dom/tree.js";
import { isSeen, isVisible, standIn } from "../dom/visible.js";
import { isBehindDialog } from "./exemptions.js";

/**
 * Nothing is scrolled, so below the fold only an opaque cover is found.
 * @param {Element} control
 * @returns {Element | undefined} What lies over its centre, and that no scrolling moves off it.
 */
export function coverAtCentre(control) {
  const shown = isVisible(control) ? control : (standIn(control) ?? control);
  const { x, y } = middleOf([...shown.getClientRects()].find(sizeOf) ?? boxOf(shown));
  const spot = { left: x - 1, top: y - 1, right: x + 1, bottom: y + 1 };
  const isOnScreen = [viewport(), ...scrollersOf(parentOf(shown)).map(windowOf)].every((area) => encloses(area, spot));
  const hit = isOnScreen ? elementAt({ x, y }) : null;
  const isItsOwnLabel =
    hit &&
    matches(control, "input, textarea, select") &&
    Boolean(hit.textContent?.trim()) &&
    isPartOfField(control, hit);
  if (
    hit &&
    (reaches(control, hit) || isItsOwnLabel || (contains(hit, control) && styleOf(control).pointerEvents === "none"))
  ) {
    return undefined;
  }
  const pinned = hit && closest(hit, (box) => /fixed|sticky/.test(layoutOf(box).position) && !contains(box, control));
  const mayScrollOut = pinned && sizeOf(boxOf(pinned)) < sizeOf(viewport()) / 2;
  return hit && !mayScrollOut ? hit : coverOver(shown, [spot]);
}

/**
 * Where the control is not under the pointer as it stands, this scrolls as a click would, and then scrolls back.
 * @param {Element} control
 * @returns {Element | undefined} What a click on it would hit instead.
 */
export function coverForClick(control) {
  const shown = isVisible(control) ? control : (standIn(control) ?? control);
  const hitAtCentre = () =>
    elementAt(middleOf([...shown.getClientRects()].find(sizeOf) ?? shown.getBoundingClientRect()));
  const isReached = (/** @type {Element | null} */ hit) =>
    reaches(control, hit) || Boolean(hit && matches(control, "input, textarea, select") && isPartOfField(control, hit));
  if (isReached(hitAtCentre()) || !sizeOf(shown.getBoundingClientRect())) return undefined;
  const positions = [];
  for (let box = parentOf(shown); box; box = parentOf(box)) {
    positions.push({ box, left: box.scrollLeft, top: box.scrollTop });
  }
  const hits = /** @type {const} */ (["center", "end", "start"]).map((block) => {
    scrollTo(shown, block);
    return hitAtCentre();
  });
  for (const { box, left, top } of positions) box.scrollTo({ left, top, behavior: "instant" });
  return hits.some(isReached) ? undefined : (hits[0] ?? document.documentElement);
}

/** @param {Element} element */
export const isUsable = (element) =>
  isSeen(element) &&
  !isDisabled(element) &&
  !isInert(element) &&
  !isBehindDialog(element) &&
  !coverAtCentre(element) &&
  !coverForClick(element);
