// Tells work that will end from polls and animations that will not. A loop that is cut stays its action's, but is not waited for.

import { BACKGROUND, isAwaited, isOwn, msSinceOwnRan, rootCause } from "./cause.js";
import { now, pristine } from "./natives.js";
import { isInEffect, stackHere } from "./stack.js";

/** @typedef {import("./cause.js").Cause} Cause */
/**
 * A timer, or a request, on the way from an action to the running code.
 * @typedef {object} Step
 * @property {string} site Where it was made.
 * @property {number} [delay]
 * @property {number} [round] How many times a timer from this site has been armed in a row.
 * @property {number} [since] When the first of those was.
 * @property {Call} [call]
 */
/** @typedef {{route: string, signature: string, write: boolean, done?: boolean, failed?: boolean}} Call */

const TRAIL = 24;
const SITE_FRAMES = 4;
const MAX_ROUNDS = 4;
const MAX_RETRIES = 6;
const FOLLOW_MS = 1000;
const WORK_OFF_MS = 3000; // An upload widget may animate its new row first.
const BURST_MS = 10; // Twice at once, as React's strict mode runs an effect, is not a habit.

/** Things that happened again and again before the newest action. */
export class Habits {
  constructor() {
    /** @type {Map<string, {epoch: number, times: number, habitSince: number, at: number}>} */
    this.seen = new Map();
  }

  /** @param {string} key */
  note(key) {
    const { epoch } = rootCause();
    const entry = this.seen.get(key) ?? { epoch, times: 0, habitSince: Infinity, at: -Infinity };
    if (now() - entry.at < BURST_MS) return;
    entry.at = now();
    entry.times = entry.epoch === epoch ? entry.times + 1 : 1;
    entry.epoch = epoch;
    if (entry.times > 1) entry.habitSince = Math.min(entry.habitSince, epoch);
    if (this.seen.size > 500) this.seen.clear();
    this.seen.set(key, entry);
  }

  /** @param {string} key */
  has(key) {
    return this.seen.get(key)?.habitSince < rootCause().epoch;
  }
}

const polledRoutes = new Habits();
// React renders what the background has queued along with an action's update, so the effects of both run under one label.
const effectsWrites = new Habits();

/**
 * @param {Cause} parent
 * @param {Step} step
 * @param {Partial<Cause>} more
 * @returns {Cause}
 */
const extended = (parent, step, more) => ({ ...parent, trail: [...parent.trail.slice(-TRAIL), step], ...more });

/**
 * The label for a timer's callback.
 * @param {Cause} parent
 * @param {number} delay
 * @param {string} [site] For a timer that re-arms itself, in place of the call stack.
 * @returns {Cause & {again?: boolean}} `again` marks a timer that is followed although it repeats.
 */
export function timerCause(parent, delay, site) {
  if (!isAwaited(parent)) return parent;
  return pristine(() => {
    const stack = site ? (parent.stack ?? []) : stackHere();
    site ??= stack.slice(0, SITE_FRAMES).join();
    const index = parent.trail.findLastIndex((step) => step.site === site && !step.call);
    const before = parent.trail[index];
    const step = { site, delay, round: (before?.round ?? 0) + 1, since: before?.since ?? now() };
    const calls = parent.trail.slice(index + 1).flatMap((each) => each.call ?? []);
    const retrying = calls.some((call) => call.failed) && step.round <= MAX_RETRIES;
    const followed = !before || retrying || goesOn(step, before, calls, parent.trail);
    const idling = before && !calls.length;
    const base = idling ? { ...parent, trail: parent.trail.slice(0, index) } : parent;
    return extended(base, step, { stack, loose: !followed, again: Boolean(before) && !retrying });
  });
}

/**
 * Whether a timer armed again from the same place may still be on its way to an end.
 * @param {Step} step
 * @param {Step} before
 * @param {Call[]} calls The requests made between the two.
 * @param {Step[]} trail
 */
function goesOn(step, before, calls, trail) {
  if (step.delay !== before.delay && step.round <= MAX_ROUNDS) return true;
  if (!calls.length) return now() - step.since < FOLLOW_MS;
  const isFirstOfItsKind = (call) => trail.filter((each) => each.call?.signature === call.signature).length === 1;
  return calls.some((call) => call.write && isFirstOfItsKind(call)) && step.round <= MAX_RETRIES;
}

/**
 * The label for a request and its continuations. It is loose if the request only repeats a poll.
 * @param {Cause} parent
 * @param {Call} call
 * @param {string[]} prepared
 * @returns {Cause}
 */
export function requestCause(parent, call, prepared) {
  const polled = polledRoutes.has(call.route);
  const mayBeBackground = !parent.epoch || parent.adopted || !isAwaited(parent);
  const isEffectsWrite = call.write && isInEffect();
  if (mayBeBackground) polledRoutes.note(call.route);
  if (mayBeBackground && isEffectsWrite) effectsWrites.note(call.route);
  if (parent.adopted && polled) return BACKGROUND;
  if (parent.framed && !isOwn(parent) && call.write && !polled && msSinceOwnRan() < WORK_OFF_MS) return requestCause(rootCause(), call, prepared);
  if (!isOwn(parent)) return parent;
  if (isEffectsWrite && effectsWrites.has(call.route)) return { ...parent, loose: true };
  const earlier = parent.trail.filter((step) => step.call?.route === call.route);
  if (parent.loose && earlier.length) return parent;
  const stack = stackHere();
  const step = { site: stack.slice(0, SITE_FRAMES).join(), call };
  const cause = extended(parent, step, { stack: [...stack, ...prepared, ...(parent.stack ?? [])].slice(0, 60), loose: isLongPoll(step, earlier) });
  // A timer armed beside this request, rather than after it, must see it too.
  if (parent !== rootCause()) parent.trail = cause.trail;
  return cause;
}

/**
 * Writes in a row are never cut: they may be the parts of an upload.
 * @param {Step} step
 * @param {Step[]} earlier Requests to the same route that led to this one.
 */
function isLongPoll({ site, call }, earlier) {
  const answered = earlier.filter((each) => each.site === site && each.call.done && !each.call.failed);
  return !call.write && (answered.length >= MAX_ROUNDS || answered.some((each) => each.call.signature === call.signature));
}
