// One synchronous look at the page, during which styles, names and lists are worked out once.

import { pristine } from "../core/natives.js";
import { offTheClock } from "../watch/perf.js";

/** @type {Map<Function, Map<any, any>> | null} */
let caches = null;
/** @type {(() => void)[]} */
let cleanups = [];

/**
 * @template T
 * @param {() => T} work Must not change the page.
 * @returns {T}
 */
export function look(work) {
  if (caches) return work();
  return pristine(() => {
    caches = new Map();
    try {
      return offTheClock(work);
    } finally {
      cleanups.forEach((cleanup) => cleanup());
      caches = null;
      cleanups = [];
    }
  });
}

/** @param {() => void} cleanup */
export function afterLook(cleanup) {
  cleanups.push(cleanup);
}

/**
 * @template K, V
 * @param {(key: K) => V} compute
 * @returns {(key: K) => V} The same function, remembered for the length of a look.
 */
export function perLook(compute) {
  return (key) => {
    if (!caches) return look(() => compute(key));
    let cache = caches.get(compute);
    if (!cache) caches.set(compute, (cache = new Map()));
    let value = cache.get(key);
    if (value === undefined) cache.set(key, (value = compute(key)));
    return value;
  };
}

/** @type {(element: Element) => CSSStyleDeclaration} */
export const styleOf = perLook((element) => getComputedStyle(element));
