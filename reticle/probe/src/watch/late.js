// The timers of over a second that actions leave behind. The nearest can be waited for, and a replay runs the rest early.

import { isAwaited } from "../core/cause.js";
import { isLibrarys } from "../core/early.js";
import { now, pristine, turn } from "../core/natives.js";
import { hold } from "../core/pending.js";
import { freezeClock } from "./clock.js";
import { OWN_MS, fire, time, timers } from "./timers.js";

/** @type {number | undefined} */
let horizon;
/** @type {WeakSet<object>} An interval is run once. */
const fired = new WeakSet();

/**
 * Makes own work of the timers that the app's own code set in this action.
 * @param {{withinMs: number, longestMs: number}} request How soon one must fall due, and how long it may be.
 * @returns {boolean} Whether there were any.
 */
export function awaitLaterTimers({ withinMs, longestMs }) {
  const isSoon = (/** @type {import("./timers.js").Timer} */ timer) =>
    timer.delay > OWN_MS && timer.delay <= longestMs && timer.due - now() <= withinMs;
  const soon = pristine(() =>
    [...timers.values()].filter(
      (timer) => isSoon(timer) && !timer.parked && isAwaited(timer.cause) && !isLibrarys(timer.cause.stack),
    ),
  );
  for (const timer of soon) timer.release = hold(timer.cause, { kind: "timer", what: `a ${timer.delay} ms timer` });
  return soon.length > 0;
}

/**
 * Runs the next one at once. The clock is moved to its time, as a debounce compares clocks. The background's timers stand still.
 * @param {{withinMs: number}} request How far ahead to look, from the first call.
 * @returns {Promise<boolean>} Whether there was one to run.
 */
export async function runLateTimer({ withinMs }) {
  const end = (horizon ??= now() + withinMs);
  const isLate = (/** @type {import("./timers.js").Timer} */ timer) =>
    timer.cause.epoch > 0 && !timer.cause.loose && timer.due <= end && !fired.has(timer);
  const timer = pristine(() => [...timers.values()].filter(isLate).sort((a, b) => a.due - b.due)[0]);
  if (!timer) return false;
  freezeClock();
  time.frozenAt = Math.max(time.frozenAt ?? 0, timer.due);
  fired.add(timer);
  try {
    fire(timer);
  } catch (error) {
    reportError(error);
  }
  // A framework's scheduler may be one or two messages away from running an effect.
  await turn();
  await turn();
  return true;
}
