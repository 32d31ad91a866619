// Work that only waits for time to pass can be run early, once the claim is met: a library's timer, or an animation.
// That is not skipping it. What it sets off is own work like any other, and the claim is judged on how things end.

import { runAhead } from "./ahead.js";
import { now } from "./natives.js";

/**
 * @typedef {object} Shortcut
 * @property {number} due On a clock that counts the time that has been skipped.
 * @property {() => void} take
 * @property {boolean} [isAnimation]
 */

// A library is installed, or comes built: minified, or from a folder that is named after its version.
const LIBRARY = /node_modules|\/\.vite\/deps\/|\.min\.js:|[^/][/@]v?\d+\.\d+\.\d+\//;
const MAX_TAKEN = 100;
// A timer that is set to an animation's length races with its end, and may as well win: that spares a frame.
const RACE_MS = 50;

let skipped = 0;
let taken = 0;
let wasDateRead = false;

export function forgetShortcuts() {
  skipped = taken = 0;
  wasDateRead = false;
}

/** Timers that arm others without end are left to run in their own time. */
export const mayTakeShortcuts = () => taken < MAX_TAKEN;

/** @param {number} due */
function skipTo(due) {
  skipped = Math.max(skipped, due - now());
}

/**
 * The time that was skipped must pass after all if the page could tell. Code that read the date may hold it against the next
 * action, as a throttle does; and a timer that is not waited for would have run meanwhile.
 * @param {() => number | null} nextTimerMs The time until the first such timer.
 * @returns {number} How long to wait. It is owed only once.
 */
export function takeTimeOwed(nextTimerMs) {
  const owed = skipped && (wasDateRead || (nextTimerMs() ?? Infinity) < skipped) ? skipped : 0;
  if (owed) [skipped, wasDateRead] = [0, false];
  return owed;
}

/**
 * @param {string[] | undefined} stack The one that armed a timer.
 * @returns {boolean} Whether the timer is a library's own: none of the app's code is on that stack.
 */
export const isLibrarys = (stack) => Boolean(stack?.length && stack.every((place) => LIBRARY.test(place)));

/**
 * @param {string[] | undefined} stack
 * @param {number} delay
 * @param {() => void} fire
 * @returns {Shortcut | undefined}
 */
export function timerShortcut(stack, delay, fire) {
  if (!isLibrarys(stack)) return undefined;
  const due = now() + skipped + delay;
  const fireAndReport = () => {
    try {
      fire();
    } catch (error) {
      reportError(error);
    }
  };
  const take = () => {
    skipTo(due);
    runAhead(Math.ceil(skipped) + 1, fireAndReport, () => (wasDateRead = true));
  };
  return { due, take };
}

/**
 * @param {Animation} animation
 * @param {number} remainingMs
 * @param {() => void} release
 * @param {() => boolean} isEndHeard If it is, the frame that brings its event must come before anything else is run.
 * @returns {Shortcut}
 */
export function animationShortcut(animation, remainingMs, release, isEndHeard) {
  const end = now() + skipped + remainingMs;
  const take = () => {
    // A timer has taken its element away.
    if (animation.playState === "idle") return release();
    if (animation.playState !== "running" || !animation.playbackRate) return;
    skipTo(end);
    animation.finish();
    if (!isEndHeard()) release();
  };
  return { due: end + RACE_MS, take, isAnimation: true };
}

/**
 * Runs the first timer, or else all the animations that end before it, as their events cost a frame.
 * @param {{shortcut?: Shortcut}[]} works Each has one.
 */
export function takeFirst(works) {
  taken++;
  const inOrder = [...works].sort((a, b) => (a.shortcut?.due ?? 0) - (b.shortcut?.due ?? 0));
  const firstTimer = inOrder.findIndex((work) => !work.shortcut?.isAnimation);
  for (const work of firstTimer < 0 ? inOrder : inOrder.slice(0, firstTimer || 1)) {
    const { shortcut } = work;
    delete work.shortcut;
    shortcut?.take();
  }
}
