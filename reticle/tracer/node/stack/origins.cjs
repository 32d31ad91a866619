// Finds the project's line for a call that a library makes later, with none of the project's frames on the stack.
// An ORM's query, for one, runs only once it is awaited. So each promise notes where it was made, and in whose callback.
// That is costly, so it is done only while the process may need it.
"use strict";

const { executionAsyncResource } = require("node:async_hooks");

const { capture, framesOf } = require("./frames.cjs");

const MAX_ORIGINS_IN_UNIT = 20_000;
const MAX_STEPS_BACK = 100;
const DEPTH = 5; // Node's hooks take up to four frames.

/** @typedef {import("./frames.cjs").Capture} Capture */
/** @typedef {import("./frames.cjs").Frame} Frame */
/** @typedef {{captured: Capture, parent?: Origin}} Origin */

/** @type {WeakMap<object, Origin>} */
const origins = new WeakMap();
/** @type {"unknown" | "needless" | "needed"} */
let need = "unknown";

/**
 * @param {InstanceType<typeof import("../core/units.cjs").Unit>} unit
 * @param {object} resource A new async resource.
 * @param {boolean} isPromise
 * @param {Function} hook
 */
function noteOrigin(unit, resource, isPromise, hook) {
  if (need === "needless" || (need === "unknown" && !unit.mayWrite) || unit.originCount > MAX_ORIGINS_IN_UNIT) return;
  unit.originCount++;
  try {
    const parent = origins.get(executionAsyncResource());
    const origin = isPromise ? { captured: capture(hook, DEPTH), parent } : parent;
    if (origin) origins.set(resource, origin);
  } catch {
    // The stack is full, or Error is frozen. An exception in an async hook would end the process.
  }
}

/**
 * Return the project's frames that led to the current call.
 * @param {Capture} captured The call's own stack.
 * @returns {Frame[]}
 */
function framesBehind(captured) {
  let frames = framesOf(captured);
  let origin = frames.length ? undefined : origins.get(executionAsyncResource());
  for (let step = 0; origin && !frames.length && step < MAX_STEPS_BACK; step++) {
    frames = framesOf(origin.captured);
    origin = origin.parent;
  }
  return frames;
}

/**
 * Return the frames of a unit's statement, and learn from it whether origins are needed.
 * @param {Capture} captured
 */
function framesOfStatement(captured) {
  const frames = framesOf(captured);
  if (!frames.length) needOrigins();
  else if (need === "unknown") need = "needless";
  return frames.length ? frames : framesBehind(captured);
}

/** Note origins from now on, as a call has come whose line was not found. */
function needOrigins() {
  need = "needed";
}

module.exports = { framesBehind, framesOfStatement, needOrigins, noteOrigin };
