// Timers and frames keep the label of the code that armed them. Own ones of up to a second are waited for.

import { causeNow, enter, isAwaited } from "../core/cause.js";
import { timerShortcut } from "../core/early.js";
import { timerCause } from "../core/loops.js";
import { apply, cancel, later, now, pristine, wrap } from "../core/natives.js";
import { beforeIdle, hold, mayWakeAnyTime } from "../core/pending.js";

export const OWN_MS = 1000;

/**
 * @typedef {object} Timer
 * @property {number} id What the app holds.
 * @property {number} native What the browser holds now.
 * @property {number} delay
 * @property {number} due
 * @property {boolean} repeats
 * @property {import("../core/cause.js").Cause} cause
 * @property {() => void} run
 * @property {() => void} release
 * @property {boolean} [ticking] Still driven by the browser's own interval.
 * @property {boolean} [parked] Waiting for a frozen clock to move.
 */

/** @type {Map<number, Timer>} */
export const timers = new Map();

/** How many timers and frames the browser has been given. */
export const armings = { count: 0 };

/** While `frozenAt` is set, timers wait for the clock instead of the browser. */
export const time = { frozenAt: /** @type {number | null} */ (null) };

/** @param {Timer} timer */
function awaitIt(timer) {
  const { cause, delay } = timer;
  const work = { kind: cause.again ? "linger" : "timer", what: `a ${delay} ms timer` };
  if (cause.epoch && isAwaited(cause) && !cause.again && !timer.repeats) work.shortcut = pristine(() => timerShortcut(cause.stack, delay, () => (cancel(timer.native), fire(timer))));
  timer.release = delay <= OWN_MS && !timer.parked ? hold(cause, work) : () => {};
}

/** @param {Timer} timer */
export function park(timer) {
  cancel(timer.native);
  timer.release();
  timer.parked = true;
  timer.ticking = false;
}

/**
 * @param {Timer} timer
 * @param {number} ms
 */
export function resume(timer, ms) {
  timer.parked = false;
  timer.due = now() + ms;
  timer.native = later(() => fire(timer), ms);
}

/** @param {Timer} timer */
export function fire(timer) {
  if (!timer.repeats) timers.delete(timer.id);
  enter(timer.cause);
  timer.release();
  try {
    timer.run();
  } finally {
    if (timers.has(timer.id)) rearm(timer);
  }
}

/** @param {Timer} timer An interval that has just ticked. */
function rearm(timer) {
  const hasRequested = timer.cause.trail[timer.cause.trail.length - 1]?.call;
  const isPoll = hasRequested && isAwaited(timer.cause);
  timer.cause = isPoll ? { ...timer.cause, loose: true } : timerCause(timer.cause, timer.delay, `interval ${timer.id}`);
  timer.cause.again = true;
  timer.due = (time.frozenAt ?? now()) + Math.max(timer.delay, 1);
  if (!timer.parked && !timer.ticking) resume(timer, timer.delay);
  awaitIt(timer);
}

/** @param {boolean} repeats */
const arming = (repeats) => (native, _self, args) => {
  const callback = args[0];
  const delay = +args[1] > 0 ? +args[1] : 0;
  if (typeof callback !== "function") {
    // Only the browser may run a string, so a timer of ours falls due just after it.
    const id = apply(native, window, args);
    if (delay <= OWN_MS) later(hold(causeNow(), { kind: "linger", what: `a ${delay} ms timer` }), delay);
    mayWakeAnyTime();
    return id;
  }
  armings.count++;
  const extra = [];
  for (let i = 2; i < args.length; i++) extra[i - 2] = args[i];
  const timer = { delay, repeats, ticking: repeats, due: (time.frozenAt ?? now()) + delay, cause: timerCause(causeNow(), delay) };
  timer.run = () => apply(callback, window, extra);
  timer.id = timer.native = native(() => fire(timer), delay);
  timers.set(timer.id, timer);
  awaitIt(timer);
  if (time.frozenAt !== null && (delay || repeats)) park(timer);
  return timer.id;
};

function clearing(native, _self, [id]) {
  const timer = timers.get(+id);
  timers.delete(+id);
  timer?.release();
  native(timer?.native ?? id);
}

/**
 * @param {string} request
 * @param {string} revoke
 * @param {number} patience A document that is out of sight draws no frames, and a busy one is never idle.
 * @returns {() => boolean} Whether any callback has yet to run.
 */
function watchCallbacks(request, revoke, patience) {
  const releases = new Map();
  wrap(window, request, (native, _self, [callback, options]) => {
    if (typeof callback !== "function") return native(callback);
    armings.count++;
    const cause = timerCause(causeNow(), 0);
    const id = native((argument) => {
      enter(isAwaited(cause) || cause.framed ? cause : { ...cause, framed: true });
      releases.get(id)?.();
      releases.delete(id);
      callback(argument);
    }, options);
    releases.set(id, hold(cause, { kind: cause.again ? "linger" : "timer", what: "an animation frame", until: now() + patience }));
    return id;
  });
  wrap(window, revoke, (native, _self, [id]) => {
    releases.get(id)?.();
    releases.delete(id);
    native(id);
  });
  return () => releases.size > 0;
}

/** @returns {number | null} The time until the next own timer that is not waited for. */
export function nextUnawaitedMs() {
  const { epoch } = causeNow();
  const dues = [...timers.values()].filter((timer) => timer.cause.epoch === epoch && !timer.parked).map((timer) => timer.due - now());
  return dues.length ? Math.max(0, Math.min(...dues)) : null;
}

/** @type {(() => boolean)[]} */
const callbackChecks = [];

/** @returns {boolean} Whether a callback waits for a frame, or for the page to be idle. */
export const hasCallbacks = () => callbackChecks.some((check) => check());

export function watchTimers() {
  wrap(window, "setTimeout", arming(false));
  wrap(window, "setInterval", arming(true));
  wrap(window, "clearTimeout", clearing);
  wrap(window, "clearInterval", clearing);
  // A standing loop of frames gets one more, as it may work off what own code has queued.
  const hasFrames = watchCallbacks("requestAnimationFrame", "cancelAnimationFrame", OWN_MS);
  beforeIdle(hasFrames);
  callbackChecks.push(hasFrames, watchCallbacks("requestIdleCallback", "cancelIdleCallback", 3 * OWN_MS));
}
