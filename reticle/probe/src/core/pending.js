// Counts the newest action's unfinished work, and waits for it to end.

import { activityCount, causeNow, enter, isAwaited, stir } from "./cause.js";
import { forgetShortcuts, mayTakeShortcuts, takeFirst } from "./early.js";
import { cancel, frame, later, now, pristine, then, turn } from "./natives.js";

/**
 * @typedef {object} Work
 * @property {"request" | "stream" | "timer" | "task" | "linger"} kind A linger is waited for in case more follows, and is no fault if it lasts.
 * @property {string} what
 * @property {number} [until] When to stop waiting, if it does not end by itself.
 * @property {import("./early.js").Shortcut} [shortcut] How to run it early.
 * @property {boolean} [isAnswered] Only stragglers are waited for, so no timer can be a timeout for it.
 */

/** @type {Set<Work>} */
const open = new Set();
/** @type {Set<() => void>} */
const waiters = new Set();
/** @type {(() => boolean | void)[]} */
const lastLooks = [];
const nothing = () => {};
let unfinished = 0; // Requests, streams and tasks, of any action and of the background.

/** Notes that the page has something, such as a socket, that may run its code at any time from now on. */
export function mayWakeAnyTime() {
  unfinished = Infinity;
}

/** @returns {boolean} Whether any of those has not been seen to end, waited for or not. */
export const hasUnfinishedWork = () => unfinished > 0;

function countUntilFinished() {
  let isFinished = false;
  unfinished++;
  return () => {
    if (!isFinished) unfinished--;
    isFinished = true;
  };
}

/**
 * @param {import("./cause.js").Cause} cause
 * @param {Work} work
 * @returns {() => void} Ends the work.
 */
export function hold(cause, work) {
  const finish = work.kind === "timer" || work.kind === "linger" ? nothing : countUntilFinished();
  if (!isAwaited(cause)) return finish;
  open.add(work);
  stir();
  return () => {
    finish();
    if (open.delete(work) && (isAllAnswered() || canHurry())) waiters.forEach((wake) => wake());
  };
}

/**
 * Gives a promise's continuations the label of the code that made it, and waits for it if that is own.
 * @param {Promise<any>} promise
 * @param {Work} [work]
 * @returns {Promise<any>}
 */
export function carry(promise, work) {
  const cause = causeNow();
  const release = work ? hold(cause, work) : nothing;
  const resume = () => {
    enter(cause);
    release();
  };
  return then(
    promise,
    (value) => (resume(), value),
    (reason) => {
      resume();
      throw reason;
    },
  );
}

export function forgetPending() {
  open.clear();
  forgetShortcuts();
}

/** Whether nothing is left but the wait for stragglers, if that. */
function isAllAnswered() {
  for (const work of open) if (!work.isAnswered) return false;
  return true;
}

/** Whether all that is left could be run early. */
export function canHurry() {
  let hasShortcut = false;
  for (const work of open) {
    if (work.shortcut) hasShortcut = true;
    else if (!work.isAnswered) return false;
  }
  return hasShortcut && mayTakeShortcuts();
}

/** @returns {Work[]} */
export function pendingWork() {
  open.forEach((work) => work.until <= now() && open.delete(work));
  return [...open];
}

/** @param {() => boolean | void} look Runs when own work seems over. It may hold more, or return true to ask for a frame first. */
export function beforeIdle(look) {
  lastLooks.push(look);
}

/** @param {number} until */
const somethingEnds = (until) =>
  new Promise((resolve) => {
    const wake = () => {
      cancel(timer);
      waiters.delete(wake);
      resolve();
    };
    const timer = later(wake, Math.ceil(until - now()));
    waiters.add(wake);
  });

let idleAt = -1;
/** @type {{after: number, drawn: Promise<void>} | null} A frame that was asked for before `settle` came to need one. */
let earlyFrame = null;

/** Asks now for the frame that must follow the work that has just run, as the daemon will be a while in asking. */
export function askForFrameEarly() {
  earlyFrame = { after: activityCount(), drawn: frame() };
}

/** @returns {Promise<void>} Settles once a frame has followed all own work so far. */
function frameAfterOwnWork() {
  const early = earlyFrame;
  earlyFrame = null;
  return early?.after === activityCount() ? early.drawn : frame();
}

/**
 * @param {number} ms
 * @param {"ask" | "hurry" | "wait"} pace What to do when all that is left could be run early: return, run it, or wait.
 * @returns {Promise<boolean>} Whether own work ended in that time.
 */
export async function settle(ms, pace) {
  const end = now() + ms;
  for (let turnsTaken = 0; ; turnsTaken++) {
    const expiries = pristine(() => pendingWork().map((work) => work.until ?? end));
    const isShort = pace !== "wait" && canHurry();
    // The last looks are taken while stragglers are waited for.
    if (expiries.length && !isShort && !(isAllAnswered() && activityCount() !== idleAt)) {
      if (now() >= end) return false;
      await somethingEnds(pristine(() => Math.min(end, ...expiries)));
      continue;
    }
    const seen = activityCount();
    if (seen === idleAt && !isShort) return true;
    if (now() >= end && turnsTaken > 1) return false;
    // Between two shortcuts no frame is drawn. What waits for one gets it after the last.
    if (pristine(() => lastLooks.filter((look) => look()).length) && !(pace === "hurry" && canHurry())) await frameAfterOwnWork();
    // A framework's scheduler may be one or two messages away from running an effect.
    await turn();
    await turn();
    if (isAllAnswered() && seen === activityCount()) idleAt = seen;
    if (pace === "wait" || seen !== activityCount() || !canHurry()) continue;
    if (pace === "ask") return false;
    earlyFrame = null;
    takeFirst([...open].filter((work) => work.shortcut));
  }
}
