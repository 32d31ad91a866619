// Finds the elements that a target names. An exact name beats one that differs in case, which beats a partial one.

import { isComponentRoot, isInComponent } from "../app/components.js";
import { documentId } from "../core/outbox.js";
import { tidy } from "../core/values.js";
import { TEST_ID_ATTRIBUTES, iconTitleOf, labelsOf, nameOf, roleOf } from "./aria.js";
import { itemAround } from "./items.js";
import { inScreenOrder } from "./order.js";
import { untilChanged } from "./stillness.js";
import { perLook } from "./pass.js";
import { allEdgedTextOf, allTextOf, caption, edgedTextOf, textOf } from "./text.js";
import { closest, descendants, elementOf, labelElements, matching, parentOf } from "./tree.js";
import { isSeen } from "./visible.js";
import { holdsWhole } from "./words.js";

/** @typedef {string | {doc: string, id: number} | Target} Scope A CSS selector, an element, or a target. */
/**
 * @typedef {object} Target
 * @property {string} [role]
 * @property {string} [name]
 * @property {string} [text]
 * @property {string} [label]
 * @property {string} [placeholder]
 * @property {string} [testid]
 * @property {string} [alt]
 * @property {string} [css]
 * @property {string} [component]
 * @property {Scope} [scope]
 * @property {{doc: string, id: number}} [ref]
 * @property {number} [nth]
 * @property {string} [optionValue] Lets an option's value stand for its name.
 */

export const EXACT = 3;
const ROLE_SYNONYMS = { image: "img" };

export const everyElement = perLook(untilChanged(() => descendants(document)));

/** The scopes that this whole frame lies inside, as its parent found them. */
export const enclosing = { scopes: /** @type {string[]} */ ([]) };

/**
 * @param {Scope | undefined} scope
 * @returns {Element[]} The outermost elements that it names here.
 */
export function scopeRoots(scope) {
  if (!document.documentElement) return [];
  if (!scope || enclosing.scopes.includes(JSON.stringify(scope))) return [document.documentElement];
  if (scope.doc) return scope.doc === documentId ? [elementOf(scope)] : [];
  if (typeof scope !== "string") return boxesNamed(scope);
  const roots = new Set(matching(scope, everyElement()));
  return [...roots].filter((root) => !closest(parentOf(root), (each) => roots.has(each)));
}

/**
 * A list item or a card has no name, so it goes by its text. Words alone stand for the row that they are in.
 * @type {(target: Target) => Element[]}
 */
const boxesNamed = perLook((target) => {
  const shown = (way) => (candidates(way) ?? []).filter(({ element }) => isSeen(element));
  const words = target.name ?? target.text;
  const byName = shown(target);
  let boxes = best(innermost(byName.length || !target.name ? byName : shown({ ...target, name: undefined, text: words }))).elements;
  const holdersIn = (box) => descendants(box).filter((inner) => textOf(inner) === tidy(words));
  if (words && !(target.role ?? target.css ?? target.testid)) boxes = [...new Set(boxes.map((box) => (textOf(box) === tidy(words) || !box.childElementCount ? (itemAround(box) ?? box) : box)))];
  else if (words && boxes.length > 1 && boxes.some((box) => holdersIn(box).length)) boxes = boxes.filter((box) => holdersIn(box).length);
  return target.nth === undefined ? boxes : boxes.slice(target.nth, target.nth + 1 || undefined);
});

/**
 * @param {string} wanted
 * @returns {(text: string, element: Element) => number} How well a text of that element's fits: 0 is not at all.
 */
function grader(wanted) {
  const exact = tidy(wanted);
  const lower = exact.toLowerCase();
  const isWhole = (text, element) => holdsWhole(text, exact) || [element, ...labelElements(element)].some((box) => holdsWhole((isSeen(box) ? edgedTextOf : allEdgedTextOf)(box), exact));
  return (text, element) => (text === exact ? EXACT : text.toLowerCase() === lower ? 2 : lower && text.toLowerCase().includes(lower) && isWhole(text, element) ? 1 : 0);
}

/** @param {string} text */
const squashed = (text) => text.replace(/[\s\u00ad\u200b]+/g, "").toLowerCase();

/** @param {Element} element */
const ownText = (element) => (isSeen(element) ? textOf(element) : allTextOf(element));

/** @type {Record<string, (element: Element, target: Target) => string[]>} */
const WORDINGS = {
  name: (element, { optionValue }) => [nameOf(element), ...(iconTitleOf(element) ? [iconTitleOf(element)] : []), ...(optionValue ? [element.dataset.value ?? element.getAttribute("value") ?? "", ownText(element)] : [])],
  label: labelsOf,
  placeholder: (element) => [tidy(element.getAttribute("placeholder") ?? element.getAttribute("aria-placeholder") ?? "")],
  alt: (element) => [tidy(element.getAttribute("alt") ?? "")],
  text: (element) => [ownText(element)],
};

/**
 * @param {Target} target
 * @param {Element[]} elements
 * @returns {Element[]} Those that pass the keys that have no degrees.
 */
function sift({ role, testid, css, component, text, name }, elements) {
  const wantedRole = ROLE_SYNONYMS[role] ?? role;
  if (testid !== undefined) elements = elements.filter((element) => TEST_ID_ATTRIBUTES.some((key) => element.getAttribute(key) === testid));
  if (css) elements = matching(css, elements);
  if (role) elements = elements.filter((element) => roleOf(element) === wantedRole);
  if (component) elements = elements.filter((element) => ((role ?? name ?? text ?? testid ?? css) ? isInComponent : isComponentRoot)(element, component));
  if (text !== undefined) {
    const needle = squashed(text);
    elements = elements.filter((element) => element.shadowRoot || squashed(/^(input|textarea)$/.test(element.localName) ? caption(element) : element.textContent).includes(needle));
  }
  return elements;
}

/**
 * @param {Target} target
 * @returns {{element: Element, grade: number}[] | null} Hidden ones too. Null if the scope is not in this frame.
 */
export function candidates(target) {
  if (target.ref) return target.ref.doc === documentId ? presentOnly(target.ref) : [];
  const roots = scopeRoots(target.scope);
  if (!roots.length) return null;
  const pool = roots[0] === document.documentElement ? everyElement() : roots.flatMap((root) => descendants(root));
  let found = [...sift(target, pool), ...(target.optionValue ? drawnOptions(pool) : [])].map((element) => ({ element, grade: EXACT }));
  for (const key of Object.keys(WORDINGS).filter((each) => target[each] !== undefined)) {
    const grade = grader(target[key]);
    found.forEach((match) => (match.grade = Math.min(match.grade, Math.max(0, ...WORDINGS[key](match.element, target).map((text) => grade(text, match.element))))));
    found = found.filter((match) => match.grade);
  }
  const byWordsAlone = (target.text ?? target.name) !== undefined && !(target.role ?? target.css ?? target.testid);
  if (byWordsAlone) return innermost(found);
  return (target.placeholder ?? target.label ?? target.alt) === undefined || (target.css ?? target.testid) ? found : withoutHosts(found);
}

/**
 * A virtual list may keep its roles in a box with no size, and draw its options beside that with none.
 * @param {Element[]} elements
 */
function drawnOptions(elements) {
  const hasNoSize = (list) => roleOf(list) === "listbox" && list.childElementCount && list.getClientRects().length && !list.offsetWidth && !list.offsetHeight;
  const drawn = elements.filter(hasNoSize).flatMap((list) => (list.nextElementSibling ? descendants(list.nextElementSibling) : []));
  return drawn.filter((element) => !element.childElementCount && !element.closest("[role=option]"));
}

/** @param {{doc: string, id: number}} handle */
function presentOnly(handle) {
  try {
    return [{ element: elementOf(handle), grade: EXACT }];
  } catch {
    return [];
  }
}

/** @param {{element: Element}[]} found Words inside an element are inside all its ancestors too. */
function innermost(found) {
  const outer = new Set();
  for (const { element } of found) for (let box = parentOf(element); box && !outer.has(box); box = parentOf(box)) outer.add(box);
  return found.filter(({ element }) => !outer.has(element));
}

/** @param {{element: Element, grade: number}[]} found A web component that hands its attribute on to its own field is that field. */
function withoutHosts(found) {
  const handsOn = ({ element: { shadowRoot }, grade }) => shadowRoot && found.some((inner) => inner.grade >= grade && inner.element.getRootNode() === shadowRoot);
  return found.filter((match) => !handsOn(match));
}

/**
 * @param {{element: Element, grade: number}[]} found
 * @param {number} [floor] The least grade that will do.
 * @returns {{elements: Element[], grade: number}}
 */
export function best(found, floor = 0) {
  const grade = found.reduce((top, match) => Math.max(top, match.grade), floor);
  return { elements: inScreenOrder(found.filter((match) => match.grade === grade).map((match) => match.element)), grade };
}

/**
 * @param {string} a
 * @param {string} b
 * @returns {number} From 0 to 1: the share of letter pairs that the two have in common.
 */
export function likeness(a, b) {
  const pairs = (text) => new Set(Array.from({ length: text.length - 1 }, (_, at) => text.slice(at, at + 2).toLowerCase()));
  const [ours, theirs] = [pairs(a), pairs(b)];
  return (2 * [...ours].filter((pair) => theirs.has(pair)).length) / (ours.size + theirs.size || 1);
}

const MODAL = "dialog[open], [role=dialog], [role=alertdialog]";
const MAX_WEIGHED = 1500;
const WORKABLE = /^(button|link|textbox|searchbox|combobox|listbox|checkbox|radio|switch|tab|menuitem|option|slider|spinbutton|heading)$/;

/**
 * @param {Target} target
 * @returns {{element: Element, score: number}[]} What the agent may have meant, best first.
 */
export function nearTo(target) {
  const words = target.name ?? target.label ?? target.text ?? target.placeholder ?? target.alt ?? target.testid ?? "";
  const testId = (element) => element.getAttribute(TEST_ID_ATTRIBUTES[0]) ?? "";
  const roots = target.ref ? [] : scopeRoots(target.scope);
  return roots
    .flatMap((root) => descendants(root))
    .filter((element) => roleOf(element) === target.role || WORKABLE.test(roleOf(element)) || testId(element))
    .slice(0, MAX_WEIGHED)
    .filter(isSeen)
    .map((element) => {
      const wording = Math.max(likeness(words, nameOf(element)), likeness(words, testId(element)));
      return { element, score: wording + (roleOf(element) === target.role ? 0.5 : 0) + (element.closest(MODAL) ? 0.5 : 0) };
    })
    .sort((a, b) => b.score - a.score)
    .slice(0, 5);
}
