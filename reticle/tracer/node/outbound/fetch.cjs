// Requests through fetch and undici, which tell of them on diagnostics channels.
"use strict";

const { AsyncLocalStorage } = require("node:async_hooks");
const { subscribe } = require("node:diagnostics_channel");

const { currentUnit, safely } = require("../core/context.cjs");
const { wrap } = require("../core/patch.cjs");
const { onUnitBegin } = require("../core/units.cjs");
const { dataProperty } = require("../core/values.cjs");
const { capture } = require("../stack/frames.cjs");
const { framesBehind } = require("../stack/origins.cjs");
const { OutgoingRequest } = require("./requests.cjs");

/** @typedef {InstanceType<typeof OutgoingRequest>} OutgoingRequest */

/** @type {AsyncLocalStorage<{frames: import("../stack/frames.cjs").Frame[], body: unknown} | undefined>} */
const calls = new AsyncLocalStorage();
/** @type {WeakMap<object, OutgoingRequest>} */
const sent = new WeakMap();
/** @type {unknown} */
let wrappedFetch;

/** @param {string} name @param {(message: any) => void} observe */
function listen(name, observe) {
  subscribe(`undici:request:${name}`, (message) => safely(() => observe(message)));
}

/** Note the caller and the body. By the time that undici has a request, one is off the stack and the other a stream. */
function wrapFetch() {
  wrap(globalThis, "fetch", (original, self, args, wrapper) => {
    if (!currentUnit()) return Reflect.apply(original, self, args);
    const call = safely(() => {
      const outer = calls.getStore();
      const frames = outer?.frames.length ? outer.frames : framesBehind(capture(wrapper));
      return { frames, body: dataProperty(args[1], "body") };
    });
    return calls.run(call, Reflect.apply, original, self, args);
  });
  wrappedFetch = globalThis.fetch;
}

function install() {
  wrapFetch();
  // Next puts a fetch of its own in front, which loses the caller.
  onUnitBegin(() => {
    if (globalThis.fetch !== wrappedFetch && dataProperty(globalThis.fetch, "__nextPatched")) wrapFetch();
  });
  listen("create", onCreate);
  listen("headers", ({ request, response }) => {
    if (response.statusCode >= 200) sent.get(request)?.answered(response.statusCode, serverTiming(response.headers));
  });
  listen("trailers", ({ request }) => sent.get(request)?.release());
  listen("error", ({ request, error }) => sent.get(request)?.failed(error));
}

/** @param {{request: any}} message */
function onCreate({ request }) {
  const unit = currentUnit();
  if (!unit || request.upgrade) return;
  const { frames, body } = calls.getStore() ?? { frames: framesBehind(capture(onCreate)), body: request.body };
  const outgoing = new OutgoingRequest(unit, request.method, `${request.origin}${request.path}`, frames);
  if (!outgoing.onlyReads) outgoing.addToBody(body);
  sent.set(request, outgoing);
}

/** @param {any} headers Names and values in turn. */
function serverTiming(headers) {
  if (!Array.isArray(headers)) return String(headers["server-timing"]);
  return headers.filter((_value, at) => at % 2 && /^server-timing$/i.test(headers[at - 1])).join();
}

module.exports = { install };
