// A clock that the agent can stop and move. It governs Date, performance.now() and timers; frames and CSS keep real time.

import { construct, now, pristine, turn } from "../core/natives.js";
import { fire, park, resume, time, timers } from "./timers.js";

const MAX_FIRINGS = 20_000;
let dateOffset = 0;
/** @type {(() => void) | null} */
let restore = null;

/** @param {number} [date] What `Date.now()` gives from here on. */
export function freezeClock(date = Date.now()) {
  if (restore) return;
  time.frozenAt = now();
  dateOffset = date - time.frozenAt;
  timers.forEach(park);
  const theirs = window.Date;
  const dateNow = () => Math.round((time.frozenAt ?? now()) + dateOffset);
  window.Date = new Proxy(theirs, {
    construct: (native, args, subclass) => construct(native, args.length ? args : [dateNow()], subclass),
    apply: (native) => new native(dateNow()).toString(),
    get: (native, key) => (key === "now" ? dateNow : native[key]),
  });
  performance.now = () => time.frozenAt;
  restore = () => {
    window.Date = theirs;
    delete performance.now;
  };
}

/**
 * Fires, in order, the timers that fall due.
 * @param {number} ms
 * @returns {Promise<{fired: number, date: number}>}
 */
export async function advanceClock(ms) {
  freezeClock();
  const end = time.frozenAt + ms;
  const earliest = () => [...timers.values()].filter((timer) => timer.parked && timer.due <= end).sort((a, b) => a.due - b.due)[0];
  let fired = 0;
  for (let timer; fired < MAX_FIRINGS && (timer = pristine(earliest)); fired++) {
    time.frozenAt = Math.max(time.frozenAt, timer.due);
    try {
      fire(timer);
    } catch (error) {
      reportError(error);
    }
    await turn();
  }
  if (fired < MAX_FIRINGS) time.frozenAt = end;
  return { fired, date: Math.round(time.frozenAt + dateOffset) };
}

export function resetClock() {
  if (!restore) return;
  restore();
  timers.forEach((timer) => timer.parked && resume(timer, Math.max(0, timer.due - time.frozenAt)));
  restore = time.frozenAt = null;
}
