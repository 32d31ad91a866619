// Work that only waits for time to pass can be run early, once the claim is met: a library's timer, or an animation.
// That is not skipping it. What it sets off is own work like any other, and the claim is judged on how things end.

import { defineProperty, getOwnPropertyDescriptor, now } from "./natives.js";

/**
 * @typedef {object} Shortcut
 * @property {number} due On a clock that counts the time that has been skipped.
 * @property {() => void} take
 */

const LIBRARY = /node_modules|\/\.vite\/deps\/|\.min\.js:/;
const MAX_TAKEN = 100;

let skipped = 0;
let taken = 0;

export function forgetShortcuts() {
  taken = 0;
}

/** Timers that arm others without end are left to run in their own time. */
export const mayTakeShortcuts = () => taken < MAX_TAKEN;

/**
 * @param {object} clock
 * @param {number} ms
 * @returns {() => void} Puts it back.
 */
function putForward(clock, ms) {
  const [own, read] = [getOwnPropertyDescriptor(clock, "now"), Reflect.get(clock, "now").bind(clock)];
  defineProperty(clock, "now", { value: () => read() + ms, configurable: true, writable: true });
  return () => void (own ? defineProperty(clock, "now", own) : Reflect.deleteProperty(clock, "now"));
}

/**
 * A timer is a library's own if none of the app's code is on the stack that armed it.
 * @param {string[] | undefined} stack
 * @param {number} delay
 * @param {() => void} fire
 * @returns {Shortcut | undefined}
 */
export function timerShortcut(stack, delay, fire) {
  if (!stack?.length || !stack.every((place) => LIBRARY.test(place))) return undefined;
  const [due, realDue] = [now() + skipped + delay, now() + delay];
  const take = () => {
    skipped = Math.max(skipped, due - now());
    // A debounce compares clocks. One that reads some other clock arms itself again, and is then waited for.
    const restorers = [Date, performance].map((clock) => putForward(clock, Math.ceil(Math.max(0, realDue - now())) + 1));
    try {
      fire();
    } catch (error) {
      reportError(error);
    } finally {
      restorers.forEach((restore) => restore());
    }
  };
  return { due, take };
}

/**
 * Animations go last and together: a timer may take their elements away, and their events cost a frame.
 * @param {Animation} animation
 * @param {() => void} release
 * @returns {Shortcut}
 */
export const animationShortcut = (animation, release) => ({ due: Infinity, take: () => (animation.playState === "running" ? animation.finish() : animation.playState === "idle" && release()) });

/** @param {{shortcut?: Shortcut}[]} works Each has one. */
export function takeFirst(works) {
  taken++;
  const due = Math.min(...works.map((work) => work.shortcut?.due ?? Infinity));
  const first = works.filter((work) => work.shortcut?.due === due);
  for (const work of due === Infinity ? first : first.slice(0, 1)) {
    const { shortcut } = work;
    delete work.shortcut;
    shortcut?.take();
  }
}
