// Finds the project's line for a call that a library makes later, with none of the project's frames on the stack.
// An ORM's query, for one, runs only once it is awaited. So each promise notes where it was made, and in whose callback.
// That is costly, so it is done only while the process may need it.
"use strict";

const { executionAsyncResource } = require("node:async_hooks");

const { currentUnit } = require("../core/context.cjs");
const { capture, framesOf } = require("./frames.cjs");

const MAX_ORIGINS_IN_UNIT = 20_000;
const MAX_STEPS_BACK = 100;
const DEPTH = 3; // Node's caller of promise hooks, perhaps `then`, and the code that made the promise.

/** @typedef {import("./frames.cjs").Capture} Capture */
/** @typedef {import("./frames.cjs").Frame} Frame */
/** @typedef {{captured: Capture, parent?: Origin}} Origin */

/** Its constructor returns the object that it is given, so a subclass's private fields are put on that. */
class Given {
  /** @param {object} object */
  constructor(object) {
    return object;
  }
}

/** Keeps an async resource's origin where the app cannot see it. A WeakMap would add a third to an origin's cost. */
class Origins extends Given {
  /** @type {Origin | undefined} */
  #origin;

  /** @param {object} resource */
  static get(resource) {
    return #origin in resource ? resource.#origin : undefined;
  }

  /** @param {object} resource @param {Origin} origin */
  static set(resource, origin) {
    (#origin in resource ? resource : new Origins(resource)).#origin = origin;
  }
}

/** @type {"unknown" | "needless" | "needed"} */
let need = "unknown";
/** @type {Function | undefined} */
let stopWatching;

/** Watch promises through V8's own hook, which has fewer frames for each capture to pass than an async hook has. */
function watchPromises() {
  if (need !== "needless") stopWatching ??= require("node:v8").promiseHooks.onInit(onPromise);
}

/** Return whether a new async resource is to have an origin, and count it if so. No reply tells of an asset's work. */
function takesOrigin() {
  const unit = need === "needless" ? undefined : currentUnit();
  if (!unit || unit.hasEnded || unit.isForAsset || (need === "unknown" && !unit.mayWrite)) return false;
  return unit.originCount++ < MAX_ORIGINS_IN_UNIT;
}

/** @param {Promise<unknown>} promise */
function onPromise(promise) {
  try {
    if (!takesOrigin()) return;
    Origins.set(promise, { captured: capture(onPromise, DEPTH), parent: Origins.get(executionAsyncResource()) });
  } catch {
    // The stack is full. An exception in a promise hook would end the process.
  }
}

/** @param {object} resource A new timer, request or tick. It gets the origin of the callback that made it. */
function passOriginTo(resource) {
  const origin = takesOrigin() && Origins.get(executionAsyncResource());
  if (origin) Origins.set(resource, origin);
}

/** Return the project's frames at the nearest of the promises that led to the running callback. */
function framesOfOrigin() {
  let origin = Origins.get(executionAsyncResource());
  for (let step = 0; origin && step < MAX_STEPS_BACK; step++) {
    const frames = framesOf(origin.captured);
    if (frames.length) return frames;
    origin = origin.parent;
  }
  return [];
}

/**
 * Return the project's frames that led to the current call.
 * @param {Capture} captured The call's own stack.
 * @returns {Frame[]}
 */
function framesBehind(captured) {
  const frames = framesOf(captured);
  return frames.length ? frames : framesOfOrigin();
}

/**
 * Return the frames of a unit's statement, and learn from it whether origins are needed.
 * @param {Capture} captured
 */
function framesOfStatement(captured) {
  const frames = framesOf(captured);
  if (!frames.length) {
    needOrigins();
    return framesOfOrigin();
  }
  if (need === "unknown") {
    need = "needless";
    stopWatching?.();
    stopWatching = undefined;
  }
  return frames;
}

/** Note origins from now on, as a call has come whose line was not found. */
function needOrigins() {
  need = "needed";
  watchPromises();
}

module.exports = { framesBehind, framesOfStatement, needOrigins, passOriginTo, watchPromises };
