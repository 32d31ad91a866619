// Knows which unit the running code belongs to, and keeps the tracer's own failures out of the app.
"use strict";

const { AsyncLocalStorage } = require("node:async_hooks");

const { wrap } = require("./patch.cjs");
const transport = require("./transport.cjs");

/** @typedef {InstanceType<typeof import("./units.cjs").Unit>} Unit */

/** @type {AsyncLocalStorage<Unit | undefined>} */
const storage = new AsyncLocalStorage();

/** @type {Unit | undefined} The unit that an exception has just left, on its way to the top of the stack. */
let unwinding;

function currentUnit() {
  return storage.getStore();
}

/** Return the unit that an uncaught exception came from. */
function throwingUnit() {
  return unwinding ?? currentUnit();
}

/**
 * Call a function as part of a unit, or of none.
 * @param {Unit | undefined} unit
 * @param {Function} callback
 * @param {any} self
 * @param {any[]} args
 */
function runIn(unit, callback, self, args) {
  // To catch and throw again would change the line that Node shows when it dies.
  let hasThrown = true;
  try {
    const result = storage.run(unit, Reflect.apply, callback, self, args);
    hasThrown = false;
    return result;
  } finally {
    if (hasThrown && !unwinding) {
      unwinding = unit;
      queueMicrotask(() => (unwinding = undefined));
    }
  }
}

/**
 * Return what the tracer's own code returns. If it throws, that is a gap.
 * @template T
 * @param {() => T} action
 * @returns {T | undefined}
 */
function safely(action) {
  try {
    return action();
  } catch (error) {
    const why = `a hook of the tracer failed (${error instanceof Error ? error.message : typeof error})`;
    const unit = currentUnit();
    if (unit) unit.gap(why);
    else transport.addGap(why);
    return undefined;
  }
}

/**
 * Have `observe` see each call of a method before it runs.
 * @param {any} owner
 * @param {string} name
 * @param {(self: any, args: any[], wrapper: Function) => void} observe
 */
function before(owner, name, observe) {
  wrap(owner, name, (original, self, args, wrapper) => {
    safely(() => observe(self, args, wrapper));
    return Reflect.apply(original, self, args);
  });
}

/**
 * Return a callback that runs in the current unit, whoever calls it, after `observe` has seen its arguments.
 * @param {Function} callback
 * @param {(...args: any[]) => void} observe
 */
function observedCallback(callback, observe) {
  const unit = currentUnit();
  return /** @this {any} @param {any[]} args */ function (...args) {
    safely(() => observe(...args));
    return runIn(unit, callback, this, args);
  };
}

/**
 * Return a promise that settles as the given one does, after `observe` has seen how. Unhandled, it is still reported.
 * @param {PromiseLike<any>} promise
 * @param {(error: any, result?: any) => void} observe
 */
function observedPromise(promise, observe) {
  return promise.then(
    (result) => {
      safely(() => observe(null, result));
      return result;
    },
    (error) => {
      safely(() => observe(error));
      throw error;
    },
  );
}

/**
 * Call a function that takes a callback last, or else returns a promise, and have `observe` see how it ends.
 * @param {Function} original
 * @param {any} self
 * @param {any[]} args
 * @param {(error: any, result?: any) => void} observe
 */
function callObserved(original, self, args, observe) {
  const at = args.findLastIndex((argument) => typeof argument === "function");
  if (at >= 0) args[at] = observedCallback(args[at], observe);
  let result;
  try {
    result = Reflect.apply(original, self, args);
  } catch (error) {
    safely(() => observe(error));
    throw error;
  }
  return at < 0 && typeof result?.then === "function" ? observedPromise(result, observe) : result;
}

module.exports = { before, callObserved, currentUnit, observedCallback, runIn, safely, throwingUnit };
