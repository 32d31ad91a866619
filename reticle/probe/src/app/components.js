// The components behind an element, whichever framework made it.

import { plain } from "../core/values.js";
import { closest, elementOf } from "../dom/tree.js";
import { componentName, fiberOf, reactComponents } from "./react.js";
import { vueComponents } from "./vue.js";

/**
 * @typedef {object} Component
 * @property {string} [name]
 * @property {string} [place] "file:line" or "file", where the framework says so.
 * @property {string[]} [stack] The place in the served code, where it does not.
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
  const stamp = element.getAttribute("data-reticle-source")?.replace(/(:\d+):\d+$/, "$1");
  return stamp ? [{ ...found[0], place: stamp, stack: undefined }, ...found] : found;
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
