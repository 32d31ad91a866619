// The components behind an element, whichever framework made it.

import { plain } from "../core/values.js";
import { closest, elementOf } from "../dom/tree.js";
import { componentName, fiberOf, reactComponents } from "./react.js";
import { vueComponents } from "./vue.js";

const STAMP = "data-reticle-source";

/**
 * @typedef {object} Component
 * @property {string} [name]
 * @property {string} [place] "file:line" or "file", where the framework says so.
 * @property {number} [column] Of that place, as React 18 gives it.
 * @property {string[]} [stack] The place in the served code, where it does not.
 * @property {{tag: string, clues: string[]}} [written] How to tell its line, where only the file is known.
 * @property {Node} [root]
 * @property {() => {props: any, state: any}} [data]
 */

/**
 * @param {Element} element
 * @returns {Component[]} Innermost first, libraries' included: the daemon picks the first that is the app's own.
 */
export function componentsOf(element) {
  const made = closest(element, (each) => fiberOf(each) || each.__vueParentComponent);
  const found = made ? [...reactComponents(made), ...vueComponents(made)] : [];
  const stamped = closest(element, (each) => each.hasAttribute(STAMP));
  if (!stamped) return found;
  const place = stamped.getAttribute(STAMP).replace(/(:\d+):\d+$/, "$1");
  return stamped === element ? [{ name: found[0]?.name, data: found[0]?.data, place }, ...found] : [...found, { place }];
}

/**
 * @param {Element} element
 * @param {string} name
 */
export function isComponentRoot(element, name) {
  for (let fiber = fiberOf(element)?.return; fiber && typeof fiber.type !== "string"; fiber = fiber.return) {
    if (fiber.type && componentName(fiber) === name) return true;
  }
  return vueComponents(element).some((component) => component.name === name && component.root === element);
}

/**
 * @param {Element} element
 * @param {string} name
 */
export function isInComponent(element, name) {
  for (let fiber = fiberOf(element); fiber; fiber = fiber.return) if (fiber.type && componentName(fiber) === name) return true;
  return vueComponents(element).some((component) => component.name === name);
}

/** @param {{handle: {doc: string, id: number}, index: number, depth: number}} request `index` is into `componentsOf`. */
export function componentData({ handle, index, depth }) {
  const { props, state } = componentsOf(elementOf(handle))[index]?.data?.() ?? {};
  const { children: _, ...ownProps } = props ?? {};
  return plain({ props: ownProps, state }, depth + 1);
}
