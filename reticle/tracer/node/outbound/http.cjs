// Requests through node:http and node:https, and so through axios, got and most SDKs.
"use strict";

const { onClass } = require("../core/classes.cjs");
const { before, currentUnit, runIn, safely } = require("../core/context.cjs");
const { wrap } = require("../core/patch.cjs");
const { capture } = require("../stack/frames.cjs");
const { framesBehind } = require("../stack/origins.cjs");
const { OutgoingRequest } = require("./requests.cjs");

/** @typedef {InstanceType<typeof import("../core/units.cjs").Unit>} Unit */

/** @typedef {InstanceType<typeof OutgoingRequest>} OutgoingRequest */

/** @type {WeakMap<object, {unit: Unit, frames: import("../stack/frames.cjs").Frame[], sent?: OutgoingRequest}>} */
const calls = new WeakMap();

function install() {
  onClass(["onSocket", "abort", "setNoDelay", "_implicitHeader"], patchRequest, (request, hook) => {
    const unit = currentUnit();
    if (unit) calls.set(request, { unit, frames: framesBehind(capture(hook)) });
  });
}

/** @param {any} request */
function outgoing(request) {
  const call = calls.get(request);
  if (!call) return undefined;
  const origin = `${request.protocol}//${request.getHeader("host") ?? request.host}`;
  const url = request.path.startsWith("/") ? origin + request.path : request.path;
  call.sent ??= new OutgoingRequest(call.unit, request.method, url, call.frames);
  return call.sent;
}

/** @param {any} prototype */
function patchRequest(prototype) {
  for (const method of ["write", "end"]) {
    before(prototype, method, (request, [chunk]) => outgoing(request)?.addToBody(chunk));
  }
  wrap(prototype, "emit", (original, request, args) => {
    const call = calls.get(request);
    if (!call) return Reflect.apply(original, request, args);
    safely(() => onEvent(request, args[0], args[1]));
    return runIn(call.unit, original, request, args);
  });
}

/** @param {any} request @param {string} event @param {any} value */
function onEvent(request, event, value) {
  if (event === "response") outgoing(request)?.answered(value.statusCode, value.headers["server-timing"] ?? "");
  else if (event === "error") outgoing(request)?.failed(value);
  else if (event === "close" || event === "upgrade") outgoing(request)?.release();
}

module.exports = { install };
