// Knows which elements listen for clicks and drops, and whether they mean their own; and which for an animation's end.

import { isReactRoot } from "../app/react.js";
import { overhear } from "../core/natives.js";
import { CONTROL } from "./selectors.js";
import { closest } from "./tree.js";

const CLICKABLE = `${CONTROL}, [onclick]`;
const WHOLE_VIEWS = "main, nav, form, table, h1, [role=main]";
const ASKS_WHAT_WAS_HIT = /\.target\b|\btarget\s*[,}]|composedPath/;

/** @type {Record<string, WeakMap<Element, Set<any>>>} */
const listeners = { click: new WeakMap(), drop: new WeakMap() };

const ENDINGS = ["transitionend", "animationend", "webkittransitionend", "webkitanimationend", "finish"];
/** @type {WeakSet<EventTarget>} Those that have ever had a listener for one of those. */
const endingListeners = new WeakSet();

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

/**
 * Return whether any of the app's code would get an event at the end of an animation.
 * @param {Animation} animation
 */
export function isEndHeard(animation) {
  /** @param {EventTarget} target */
  const listens = (target) => endingListeners.has(target) || ENDINGS.some((type) => Reflect.get(target, `on${type}`));
  const element = /** @type {KeyframeEffect | null} */ (animation.effect)?.target;
  if (!element || element.getRootNode() !== document) return true;
  return [animation, document, window].some(listens) || Boolean(closest(element, listens));
}

/** @type {(target: EventTarget, args: any[]) => void} */
function noteEndingListener(target, [type]) {
  if (ENDINGS.includes(type.toLowerCase())) endingListeners.add(target ?? window);
}

export function watchHandlers() {
  for (const type of [Window, Document, Animation]) overhear(type.prototype, "addEventListener", noteEndingListener);
  overhear(Element.prototype, "addEventListener", (element, [type, handler]) => {
    noteEndingListener(element, [type]);
    const heard = type === "click" || type === "drop" ? listeners[type] : null;
    if (heard && handler) heard.set(element, (heard.get(element) ?? new Set()).add(handler));
  });
  overhear(Element.prototype, "removeEventListener", (element, [type, handler]) =>
    listeners[type]?.get(element)?.delete(handler),
  );
}
