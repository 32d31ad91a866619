// Tells a dialog, a menu, a tooltip or a toast, which a person dismisses or waits out, from a loader or a box that is in the way.

import { containerOf, sizeOf, viewport } from "./areas.js";
import { layoutOf } from "./pass.js";
import { boxOf } from "./placement.js";
import { CONTROL } from "./selectors.js";
import { textOf } from "./text.js";
import { closest, contains, descendants, matches, parentOf } from "./tree.js";
import { isVisible } from "./visible.js";

const DIALOG = "dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true]";
const POPUP = `${DIALOG}, [popover], [role=menu], [role=listbox], [role=tooltip]`;
const POPUP_NAME = /modal|dialog|drawer|offcanvas|lightbox|dropdown|popover|popup|tooltip|toast|snack/i;
const BUSY = "[aria-busy=true], [role=progressbar], progress";
const BUSY_NAME = /(?<!up|down)load(er|ing)|spinner|splash|skeleton/i;
const FILLS = 0.9;

/**
 * Return its tag, id and classes.
 * @param {Element} element
 */
const namesOf = (element) => `${element.localName} ${element.getAttribute("id")} ${element.getAttribute("class")}`;

/**
 * @param {Element} cover
 * @param {Element} covered
 */
export function isPopup(cover, covered) {
  /**
   * Return the cover or the ancestor of it that passes a test, short of those that hold both elements.
   * @param {(box: Element) => boolean} test
   */
  const around = (test) => {
    const box = closest(cover, (outer) => contains(outer, covered) || test(outer));
    return box && !contains(box, covered) ? box : undefined;
  };
  const panel = around((box) => layoutOf(box).floats) ?? cover;
  const inside = [panel, ...descendants(panel)];
  // A backdrop holds its dialog, or stands beside it.
  const beside = [...inside, panel.nextElementSibling, panel.previousElementSibling];
  if (
    around((box) => matches(box, POPUP)) ||
    beside.some((box) => box && matches(box, DIALOG) && isVisible(box) && !contains(box, covered))
  ) {
    return true;
  }
  if (around((box) => POPUP_NAME.test(namesOf(box)))) return true;
  if (inside.some((box) => (matches(box, BUSY) || BUSY_NAME.test(namesOf(box))) && isVisible(box))) return false;

  // With no role and no telling name, it goes by its shape.
  const box = boxOf(panel);
  const isBar = box.width >= FILLS * viewport().right && box.height < viewport().bottom / 2;
  if (isBar && /fixed|sticky/.test(layoutOf(panel).position)) {
    return Boolean(around((outer) => matches(outer, "[role=alert], [role=status], [aria-live]")));
  }
  if (inside.some((inner) => matches(inner, CONTROL) && isVisible(inner))) return true;
  const holders = [containerOf(panel), parentOf(panel)].flatMap((holder) =>
    holder && contains(holder, covered) ? boxOf(holder) : [],
  );
  const fillsItsHolder = [viewport(), ...holders].some(
    (area) =>
      sizeOf(area) && box.width >= FILLS * (area.right - area.left) && box.height >= FILLS * (area.bottom - area.top),
  );
  return !fillsItsHolder && textOf(panel) !== "";
}
