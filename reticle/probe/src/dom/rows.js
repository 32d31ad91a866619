// Whether what a target names could be in the rows that a virtual list has not rendered, going by those that it has.

import { labelsOf, roleOf, testIdOf } from "./aria.js";
import { contains, descendants } from "./tree.js";

/** @typedef {import("./find.js").Target} Target */

const NEVER_IN_A_ROW = /^(alert|alertdialog|dialog|status|menu|form|navigation|tab|tooltip|progressbar)$/;
const PART_OF_A_LIST = /^(row|rowheader|cell|gridcell|listitem|option|treeitem|article)$/;
const ID_SELECTOR = /^#([\w-]+)$/;

/**
 * Return an id's first word: `row` in `row-12` and in `rowActions`.
 * @param {string} id
 */
const stemOf = (id) => /^[A-Z]?[a-z]*/.exec(id)?.[0];

/**
 * @param {string} wanted
 * @param {(string | null | undefined)[]} found Those of the rendered rows.
 */
function isLikeOneOf(wanted, found) {
  const stems = found.flatMap((id) => (id ? [stemOf(id)] : []));
  // Ids that are made from the rows' data have no pattern, so any may be next.
  const hasNoPattern = stems.length > 2 && new Set(stems).size > stems.length / 2;
  return hasNoPattern || stems.includes(stemOf(wanted));
}

/**
 * @param {Element} list
 * @param {Target} target
 * @param {Element[]} found What it matches in the page, hidden or not.
 */
export function couldBeInRows(list, target, found) {
  const { role, testid, css, label, placeholder, alt } = target;
  if (target.ref || NEVER_IN_A_ROW.test(role ?? "")) return false;
  // A code editor leaves out only lines of text.
  if (
    /** @type {HTMLElement} */ (list).isContentEditable &&
    [role, testid, label, placeholder, alt].some((key) => key !== undefined)
  ) {
    return false;
  }
  // One row of a set may be what says how many there are.
  const holder =
    (list.hasAttribute("aria-setsize") &&
      (list.closest("[role=listbox], [role=list], [role=feed], [role=tree], ul, ol") ?? list.parentElement)) ||
    list;
  const rendered = descendants(holder);
  if (found.some((element) => element !== holder && contains(holder, element)) || !rendered.length) return true;
  if ((testid ?? css) !== undefined && found.length) return false;
  const id = ID_SELECTOR.exec(css ?? "")?.[1];
  return [
    !role ||
      PART_OF_A_LIST.test(role) ||
      rendered.some((element) => roleOf(element) === (role === "image" ? "img" : role)),
    testid === undefined || isLikeOneOf(testid, rendered.map(testIdOf)),
    id === undefined ||
      isLikeOneOf(
        id,
        rendered.map((element) => element.getAttribute("id")),
      ),
    label === undefined || rendered.some((element) => labelsOf(element).length),
    placeholder === undefined || rendered.some((element) => element.hasAttribute("placeholder")),
    alt === undefined || rendered.some((element) => element.hasAttribute("alt")),
  ].every(Boolean);
}
