// Says whose work the running code is. Each action starts an epoch; work that an older epoch set off is background,
// and code with no label, such as an event handler, belongs to the newest action.

import { apply, getOwnPropertyDescriptor, now, then } from "./natives.js";

/**
 * @typedef {object} Cause
 * @property {number} epoch The action that set this work off; 0 is the document's own loading.
 * @property {import("./loops.js").Step[]} trail The timers and requests that led here.
 * @property {boolean} [loose] Part of a loop that is no longer waited for.
 * @property {boolean} [adopted] Queued by the background, but own code may have added to it.
 * @property {boolean} [framed] Part of a standing loop of frames, which may work off what own code has queued.
 * @property {string[]} [stack] Where the nearest timer or request was made.
 */

// Continuations of `await` run as microtasks, so a label that outlives this many of them reaches them all.
export const MICROTASKS = 64;
const RECENT_MS = 50;

/** @type {Cause} */
export const BACKGROUND = { epoch: -1, trail: [] };

const currentEvent = getOwnPropertyDescriptor(window, "event").get;
const resolved = Promise.resolve();
/** @type {WeakMap<object, Cause>} */
const stamps = new WeakMap();
/** @type {Cause} */
let root = { epoch: 0, trail: [] };
/** @type {Cause | null} */
let current = null;
let microtasksLeft = 0;
let enteredAt = 0;
let last = { cause: root, at: 0 };
let ownRanAt = 0;
let activity = 0;
let taskEnded = (/** @type {Cause} */ _cause, /** @type {number} */ _ms) => {};
let hasRun = (/** @type {Cause} */ _cause) => {};

/** @param {number} epoch */
export function beginEpoch(epoch) {
  root = { epoch, trail: [] };
  current = null;
  stir();
}

export const rootCause = () => root;

/** @param {Cause} cause */
export const isOwn = (cause) => cause.epoch === root.epoch;

/** @param {Cause} cause */
export const isAwaited = (cause) => cause.epoch === root.epoch && !cause.loose;

/** @returns {Cause} */
export function causeNow() {
  if (current) return current;
  const event = apply(currentEvent, window, []);
  return (event && (stamps.get(event) ?? stamps.get(event.target))) || root;
}

/**
 * Labels the handlers of an event, or of every event on an object.
 * @param {object} carrier
 * @param {Cause} cause
 */
export function stamp(carrier, cause) {
  stamps.set(carrier, cause);
}

/**
 * Labels the code that runs from here to the end of this task's microtasks.
 * @param {Cause} cause
 */
export function enter(cause) {
  current = cause;
  if (isAwaited(cause)) activity++;
  if (!microtasksLeft) {
    enteredAt = now();
    then(resolved, countDown);
  }
  microtasksLeft = MICROTASKS;
  last = { cause, at: Infinity };
}

function countDown() {
  if (--microtasksLeft) return void then(resolved, countDown);
  ran(last.cause);
  taskEnded(last.cause, last.at - enteredAt);
  current = null;
}

/** @param {Cause} cause Work that has just run, or whose handlers are about to. */
export function ran(cause) {
  last = { cause, at: now() };
  if (isAwaited(cause)) stir();
  hasRun(cause);
}

/** @param {(cause: Cause) => void} listener Told of each piece of work that runs. */
export function onRun(listener) {
  hasRun = listener;
}

/** Notes that own work is going on. */
export function stir() {
  activity++;
  ownRanAt = now();
}

export const msSinceOwnRan = () => now() - ownRanAt;

/** A count that stands still while no own work runs. */
export const activityCount = () => activity;

/** @param {(cause: Cause, ms: number) => void} listener Told how long each labelled task took. */
export function onTaskEnd(listener) {
  taskEnded = listener;
}

/**
 * The browser reports an uncaught error after the code that threw has lost its label, so this goes by what ran last.
 * @param {boolean} familiar Whether the background was already throwing this error.
 * @returns {Cause}
 */
export function culprit(familiar) {
  if (current) return current;
  const lastWasJustNow = now() - last.at < RECENT_MS;
  const ownRanJustNow = now() - ownRanAt < RECENT_MS;
  return lastWasJustNow && (familiar || !ownRanJustNow) ? last.cause : root;
}
