// Answers "which elements are these?" for the query tool and for actions, and "what would name this one again?" for flows.

import { isSecretField } from "../watch/secrets.js";
import { describe, isExposed, labelsOf, nameOf, roleOf, testIdOf } from "./aria.js";
import { best, candidates, nearTo, scopeRoots } from "./find.js";
import { placeOf, scopesAround } from "./items.js";
import { list, noteListed, refuseIfChanged } from "./listed.js";
import { perLook } from "./pass.js";
import { describeLock, lockAround } from "./scrolling.js";
import { textOf } from "./text.js";
import { closest, elementOf, parentOf } from "./tree.js";
import { isSeen } from "./visible.js";

/**
 * @param {object} request
 * @param {import("./find.js").Target} request.target
 * @param {number} request.limit
 * @param {string[]} [request.attrs]
 * @param {boolean} [request.acting] Leaves out the page behind a modal, if anything in front of it fits.
 * @param {boolean} [request.hiddenToo] Falls back to hidden elements.
 * @param {boolean} [request.explain] On a miss, says what is hidden or near.
 */
export function query({ target, limit, attrs, acting, hiddenToo, explain }) {
  const found = candidates(target);
  if (!found) return { count: 0, scopeMissing: true };
  if (acting && target.scope?.doc) scopeRoots(target.scope).forEach(refuseIfChanged);
  const seen = found.filter(({ element }) => isSeen(element));
  let { elements, grade } = best(seen.length || !hiddenToo ? seen : found);
  if (acting && elements.length > 1 && elements.some(isExposed)) elements = elements.filter(isExposed);
  const result = { count: elements.length, grade, elements: elements.slice(0, limit).map((element) => withAttributes(element, attrs)) };
  const isAmbiguous = acting && elements.length > 1 && target.nth === undefined;
  if (isAmbiguous) result.elements.forEach((described, index) => (described.place = placeOf(elements[index])));
  // The one that an action finds is not shown to the agent.
  if (isAmbiguous || !(acting || target.ref)) elements.slice(0, limit).forEach((element) => noteListed(element));
  if (elements.length || !explain) return result;
  const near = nearTo(target).map(({ element, score }) => ({ ...list(element), score }));
  return { ...result, near, hidden: best(found).elements.slice(0, 3).map(describeHidden) };
}

/** @param {Element} element */
function describeHidden(element) {
  const lock = element.getClientRects().length && lockAround(element);
  return { ...list(element), place: lock ? `cut off by ${describeLock(lock)}` : undefined };
}

/**
 * @param {Element} element
 * @param {string[]} [names]
 */
function withAttributes(element, names) {
  if (!names?.length) return describe(element);
  const value = (name) => (name === "value" && isSecretField(element) ? "[REDACTED]" : (element.getAttribute(name)?.slice(0, 1000) ?? null));
  return { ...describe(element), attrs: Object.fromEntries(names.map((name) => [name, value(name)])) };
}

/**
 * @param {Element} element
 * @returns {import("./find.js").Target[]} Ways to name it by meaning, the most lasting first.
 */
function namings(element) {
  const [role, name, text] = [roleOf(element), nameOf(element), textOf(element)];
  const attribute = (key) => element.getAttribute(key);
  return [
    testIdOf(element) && { testid: testIdOf(element) },
    role && name && { role, name },
    labelsOf(element).length && { label: labelsOf(element)[0] },
    attribute("placeholder") && { placeholder: attribute("placeholder") },
    attribute("alt") && { alt: attribute("alt") },
    text && text.length <= 80 && !element.isContentEditable && (role ? { role, text } : { text }),
    attribute("name") && { css: `${element.localName}[name="${CSS.escape(attribute("name"))}"]` },
    lastingSelector(element) && { css: lastingSelector(element) },
    role ? { role } : { css: element.localName },
  ].filter(Boolean);
}

/** @param {Element} element Ids with digits or colons are usually generated, and differ from run to run. */
function lastingSelector(element) {
  if (element.hasAttribute("data-testid")) return `[data-testid="${CSS.escape(element.getAttribute("data-testid"))}"]`;
  return /^[a-z][a-z_-]*$/i.test(element.getAttribute("id") ?? "") ? `#${element.getAttribute("id")}` : null;
}

/**
 * @param {{handle: {doc: string, id: number}}} request
 * @returns {{target: import("./find.js").Target, element: object}} A target that finds this element and no other.
 */
export function anchor({ handle }) {
  const element = elementOf(handle);
  const box = closest(parentOf(element), lastingSelector);
  const found = perLook((target) => best((candidates(target) ?? []).filter((match) => isSeen(match.element) === isSeen(element))).elements);
  const meaningful = (target) => Object.keys(target).some((key) => key !== "role" && key !== "css" && key !== "scope");
  const isAlone = (way) => found(way).length === 1 && found(way)[0] === element;
  const named = namings(element);
  const plainest = named.filter(meaningful).find(isAlone);
  if (plainest) return { target: plainest, element: describe(element) };
  const ways = named.filter((target) => found(target).includes(element));
  const scoped = box ? ways.map((target) => ({ ...target, scope: lastingSelector(box) })) : [];
  const ordered = [...scoped.filter(meaningful), ...ways, ...scoped];
  const inItsRow = () => scopesAround(element).map((scope) => ({ ...ways[0], scope })).find(isAlone);
  const target = ordered.find(isAlone) ?? inItsRow() ?? { ...ways[0], nth: found(ways[0]).indexOf(element) };
  return { target, element: describe(element) };
}
