// One synchronous look at the page, during which styles, names and lists are worked out once.

import { pristine } from "../core/natives.js";
import { offTheClock } from "../watch/perf.js";

let looking = false;
/** @type {(() => void)[]} */
let cleanups = [];

/**
 * @template T
 * @param {() => T} work Must not change the page.
 * @returns {T}
 */
export function look(work) {
  if (looking) return work();
  return pristine(() => {
    looking = true;
    try {
      return offTheClock(work);
    } finally {
      cleanups.forEach((cleanup) => cleanup());
      looking = false;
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
  let cache = null;
  return (key) => {
    if (!looking) return look(() => compute(key));
    if (!cache) {
      cache = new Map();
      afterLook(() => (cache = null));
    }
    let value = cache.get(key);
    if (value === undefined) cache.set(key, (value = compute(key)));
    return value;
  };
}

/** @type {(element: Element) => CSSStyleDeclaration} */
export const styleOf = perLook((element) => getComputedStyle(element));

/** @type {(element: Element) => {display: string, position: string, floats: boolean}} What most rules ask, read once. */
export const layoutOf = perLook((element) => {
  const { display, position } = styleOf(element);
  return { display, position, floats: position === "absolute" || position === "fixed" };
});
