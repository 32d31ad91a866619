// At the end of a replay, runs the timers that its actions left behind without waiting for them.
// The clock is moved to each one's time, as a debounce compares clocks. The background's timers stand still.

import { now, pristine, turn } from "../core/natives.js";
import { freezeClock } from "./clock.js";
import { fire, time, timers } from "./timers.js";

/** @type {number | undefined} */
let horizon;
/** @type {WeakSet<object>} An interval is run once. */
const fired = new WeakSet();

/**
 * @param {{withinMs: number}} request How far ahead to look, from the first call.
 * @returns {Promise<boolean>} Whether there was one to run.
 */
export async function runLateTimer({ withinMs }) {
  const end = (horizon ??= now() + withinMs);
  const isLate = (/** @type {import("./timers.js").Timer} */ timer) => timer.cause.epoch > 0 && !timer.cause.loose && timer.due <= end && !fired.has(timer);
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
