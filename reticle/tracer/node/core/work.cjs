// Follows what a unit has started and is still waiting for: timers, calls to drivers, and Node's own requests.
"use strict";

const { createHook, executionAsyncResource } = require("node:async_hooks");

const { caller } = require("../stack/frames.cjs");
const { passOriginTo, watchPromises } = require("../stack/origins.cjs");
const { recognise } = require("./classes.cjs");
const { currentUnit, safely } = require("./context.cjs");

const LONGEST_TIMER_MS = 30_000;
// A library's short timer is a debounce or a retry, and runs the project's code. Its long ones close idle things.
const LONGEST_LIBRARY_TIMER_MS = 2000;
// For work that is not known to be the project's, such as a dev server's reading of files.
const BRIEF_WAIT_S = 1;
const MAX_TIMERS = 1000;
// Async resources that call back once. Native addons name theirs freely, and most say "worker".
const CALLS_BACK_ONCE = /^(FSREQ|FILEHANDLECLOSEREQ|GETADDRINFOREQ|(TCP|PIPE)CONNECT)|.Worker$/;
const CRYPTO_JOB = /^(?!HTTP)[A-Z0-9]+REQUEST$/;

/** @typedef {{what: string, isBrief: boolean, isActive?: () => boolean}} Hold */

/** @type {Map<number, () => void>} What releases the hold of each of Node's requests, by its async id. */
const requests = new Map();
/** @type {Set<string>} The source of the callbacks of libraries' long timers. */
const libraryCallbacks = new Set();
let isWatching = false;

class Work {
  constructor() {
    /** @type {Set<Hold>} */
    this.holds = new Set();
    /** @type {Set<any>} */
    this.timers = new Set();
    /** @type {Set<number>} */
    this.requestIds = new Set();
    /** @type {WeakMap<Function, any>} The last timer of each callback. */
    this.lastTimers = new WeakMap();
    this.countsTimers = true;
  }

  /**
   * Keep the unit from ending, and return the function that lets it.
   * @param {string} what
   * @param {{isBrief?: boolean, isActive?: () => boolean}} [options]
   */
  hold(what, { isBrief = false, isActive } = {}) {
    const hold = { what, isBrief, isActive };
    this.holds.add(hold);
    return () => void this.holds.delete(hold);
  }

  /** @param {any} timer A Timeout or an Immediate. */
  addTimer(timer) {
    if (this.timers.size >= MAX_TIMERS) this.forgetSpentTimers();
    if (this.timers.size < MAX_TIMERS) this.timers.add(timer);
  }

  /**
   * Note a new timer, and return whether its callback has been run by another. It is then an interval in all but name.
   * @param {any} timer
   */
  isSetAgain(timer) {
    const last = this.lastTimers.get(timer._onTimeout);
    this.lastTimers.set(timer._onTimeout, timer);
    // A timer that was cleared has no callback.
    return Boolean(last?._onTimeout && (last._destroyed || last === executionAsyncResource()));
  }

  /** @param {number} asyncId @param {() => boolean} [isActive] */
  addRequest(asyncId, isActive) {
    const release = this.hold("input or output", { isBrief: true, isActive });
    this.requestIds.add(asyncId);
    requests.set(asyncId, () => {
      this.requestIds.delete(asyncId);
      requests.delete(asyncId);
      release();
    });
  }

  forgetSpentTimers() {
    for (const timer of this.timers) if (timer._destroyed || !timer.hasRef()) this.timers.delete(timer);
  }

  /**
   * Return a few words for what is still going on, if anything is.
   * @param {number} waited Seconds since the unit was answered.
   */
  pending(waited) {
    const isEarly = waited < BRIEF_WAIT_S;
    for (const hold of this.holds) {
      if ((isEarly || !hold.isBrief) && (hold.isActive?.() ?? true)) return hold.what;
    }
    this.forgetSpentTimers();
    for (const timer of this.timers) {
      const isImmediate = timer._idleTimeout === undefined;
      if (isImmediate ? isEarly : this.countsTimers) return "a timer";
    }
    return undefined;
  }

  close() {
    for (const asyncId of this.requestIds) requests.delete(asyncId);
    this.holds.clear();
    this.timers.clear();
  }
}

/** @param {any} timer */
function isProjectsTimer(timer) {
  if (timer._repeat || !timer.hasRef() || timer._idleTimeout > LONGEST_TIMER_MS) return false;
  if (timer._idleTimeout <= LONGEST_LIBRARY_TIMER_MS) return Boolean(caller(onInit, 16).frame);
  // A pool sets a timer after each statement, and to look at the stack each time would double the tracer's cost.
  const source = Function.prototype.toString.call(timer._onTimeout);
  if (libraryCallbacks.has(source)) return false;
  const isProjects = caller(onInit, 8).kind === "project";
  if (!isProjects && !source.includes("[native code]")) libraryCallbacks.add(source);
  return isProjects;
}

/** @param {Work} work @param {number} asyncId @param {string} type @param {any} resource */
function follow(work, asyncId, type, resource) {
  const isAwaitedTimer = type === "Timeout" && isProjectsTimer(resource) && !work.isSetAgain(resource);
  if (type === "Immediate" || isAwaitedTimer) work.addTimer(resource);
  else if (CALLS_BACK_ONCE.test(type)) work.addRequest(asyncId);
  // A job that runs synchronously is given no callback.
  else if (CRYPTO_JOB.test(type)) work.addRequest(asyncId, () => Boolean(resource.ondone));
}

/** @param {number} asyncId @param {string} type @param {number} _trigger @param {any} resource */
function onInit(asyncId, type, _trigger, resource) {
  if (type === "PROMISE") {
    if (Object.getPrototypeOf(resource) !== Promise.prototype) recognise(resource, onInit);
    return;
  }
  const unit = currentUnit();
  if (!unit || unit.hasEnded) return;
  safely(() => {
    passOriginTo(resource);
    if (type !== "TickObject") follow(unit.work, asyncId, type, resource);
  });
}

/** @param {number} asyncId */
function onAfter(asyncId) {
  if (requests.size) requests.get(asyncId)?.();
}

/** The hook slows each promise, so it is on only in a process that has had something to record. */
function watchAsyncResources() {
  if (isWatching) return;
  isWatching = true;
  createHook({ init: onInit, after: onAfter }).enable();
  watchPromises();
}

module.exports = { Work, watchAsyncResources };
