// Knows which elements listen for clicks and drops, and whether they mean their own.

import { isReactRoot } from "../app/react.js";
import { overhear } from "../core/natives.js";
import { CONTROL } from "./selectors.js";

const CLICKABLE = `${CONTROL}, [onclick]`;
const WHOLE_VIEWS = "main, nav, form, table, h1, [role=main]";
const ASKS_WHAT_WAS_HIT = /\.target\b|\btarget\s*[,}]|composedPath/;

/** @type {Record<string, WeakMap<Element, Set<any>>>} */
const listeners = { click: new WeakMap(), drop: new WeakMap() };

/**
 * Return whether it has a handler of Svelte's or Solid's, which listen at the root.
 * @param {any} element
 */
const hasDelegatedHandler = (element) => Boolean(element.__click || element.$$click);

/** @param {Element} element */
const isAppRoot = (element) =>
  isReactRoot(element) || element.hasAttribute("data-v-app") || /^(root|app|__next|__nuxt|svelte)$/.test(element.id);

/** @param {Element} element */
function holdsLikeItems(element) {
  const kinds = [...element.children].map((child) => `${child.localName}.${child.className}`);
  return new Set(kinds).size < kinds.length;
}

/**
 * Whether it listens on behalf of what is inside it.
 * @param {Element} element
 * @param {Set<any>} handlers
 */
function isDelegate(element, handlers) {
  if (element === document.body || element === document.documentElement) return true;
  if (!element.firstElementChild) return false;
  if (isAppRoot(element) || element.querySelector(WHOLE_VIEWS)) return true;
  const ofJQuery = Reflect.get(window, "jQuery")?._data?.(element, "events")?.click;
  if (ofJQuery) return ofJQuery.delegateCount === ofJQuery.length;
  const controls = element.querySelectorAll(CLICKABLE).length;
  const isWholeBody =
    element.parentElement === document.body &&
    ![...document.body.children].some((sibling) => sibling !== element && sibling.localName !== "script");
  if (controls > 5 || (controls && isWholeBody)) return true;
  const onlyControls =
    controls === element.childElementCount && [...element.children].every((child) => child.matches(CLICKABLE));
  return (onlyControls || holdsLikeItems(element)) && [...handlers].every((handler) => ASKS_WHAT_WAS_HIT.test(handler));
}

/**
 * Return whether it has a listener for clicks on itself.
 * @param {Element} element
 */
export function hearsOwnClicks(element) {
  const handlers = listeners.click.get(element);
  return handlers?.size ? !isDelegate(element, handlers) : hasDelegatedHandler(element);
}

/** @param {Element} element */
export function hearsDrops(element) {
  const props = Object.entries(element).find(([key]) => key.startsWith("__reactProps$"))?.[1];
  return (
    !isAppRoot(element) && Boolean(Reflect.get(element, "ondrop") || props?.onDrop || listeners.drop.get(element)?.size)
  );
}

export function watchHandlers() {
  overhear(Element.prototype, "addEventListener", (element, [type, handler]) => {
    const heard = type === "click" || type === "drop" ? listeners[type] : null;
    if (heard && handler) heard.set(element, (heard.get(element) ?? new Set()).add(handler));
  });
  overhear(Element.prototype, "removeEventListener", (element, [type, handler]) =>
    listeners[type]?.get(element)?.delete(handler),
  );
}
