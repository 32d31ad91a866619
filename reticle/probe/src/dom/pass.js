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
      forgetAll();
    }
  });
}

/** @param {() => void} cleanup */
export function afterLook(cleanup) {
  cleanups.push(cleanup);
}

// What is known of one key is kept together. Rules ask many things of an element in a row, and that takes one look-up.
/** @type {Map<unknown, unknown[]>} */
const known = new Map();
const NO_KEY = {};
let lastKey = NO_KEY;
let knownOfLast = [];
let slots = 0;

function forgetAll() {
  known.clear();
  lastKey = NO_KEY;
  knownOfLast = [];
}

/** @param {unknown} key */
function turnTo(key) {
  lastKey = key;
  knownOfLast = known.get(key);
  if (!knownOfLast) known.set(key, (knownOfLast = new Array(slots)));
}

/**
 * @template K, V
 * @param {(key: K) => V} compute
 * @returns {(key: K) => V} The same function, remembered for the length of a look.
 */
export function perLook(compute) {
  const slot = slots++;
  return (key) => {
    if (!looking) return look(() => compute(key));
    if (key !== lastKey) turnTo(key);
    const values = knownOfLast;
    const value = values[slot];
    return value === undefined ? (values[slot] = compute(key)) : value;
  };
}

/** @type {(element: Element) => CSSStyleDeclaration} */
export const styleOf = perLook((element) => getComputedStyle(element));

/** @type {(element: Element) => {display: string, position: string, floats: boolean}} What most rules ask, read once. */
export const layoutOf = perLook((element) => {
  const { display, position } = styleOf(element);
  return { display, position, floats: position === "absolute" || position === "fixed" };
});
