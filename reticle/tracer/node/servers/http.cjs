// Makes a unit of each request to a server of node:http, node:https or node:http2, whatever framework is on it.
"use strict";

const net = require("node:net");

const { before, runIn, safely } = require("../core/context.cjs");
const { wrap } = require("../core/patch.cjs");
const transport = require("../core/transport.cjs");
const { Unit, isRecording } = require("../core/units.cjs");
const { cut } = require("../core/values.cjs");

const EVENT_STREAM = /^content-type: *text\/event-stream/im;
const ASSETS = ["script", "style", "image", "font"];
const STREAM_IDLE_MS = 500;

/** @typedef {InstanceType<typeof Unit>} Unit */

/** @type {WeakMap<object, Unit>} By request, and by response. */
const units = new WeakMap();
/** @type {WeakMap<object, {url: string, openedAt: number}>} By socket. */
const upgrades = new WeakMap();
let hasPatchedMessages = false;

function install() {
  wrap(net.Server.prototype, "emit", (original, self, args) => {
    const [event, request, response] = args;
    if (event === "upgrade") {
      safely(() => upgrades.set(response, { url: request.url, openedAt: transport.timestamp() }));
    }
    const unit =
      event === "request" || event === "checkContinue" ? safely(() => unitFor(request, response)) : undefined;
    return unit ? runIn(unit, original, self, args) : Reflect.apply(original, self, args);
  });
}

/** @param {any} request @param {any} response */
function unitFor(request, response) {
  if (units.has(request)) return units.get(request);
  if (typeof request?.httpVersion !== "string" || !response?.writeHead || !isRecording()) return undefined;
  const unit = new Unit({ method: request.method, path: cut(request.url, 2000) });
  unit.isForAsset = ASSETS.includes(request.headers["sec-fetch-dest"]);
  units.set(request, unit).set(response, unit);
  if (request.httpVersionMajor === 2) patchHttp2(request, response, unit);
  else patchMessages();
  return unit;
}

/**
 * Have the events of requests or responses run in their unit. Node emits them from the connection.
 * @param {object} emitter
 * @param {boolean} isResponse
 */
function emitInUnit(emitter, isResponse) {
  wrap(emitter, "emit", (original, self, args) => {
    const unit = units.get(self);
    if (!unit) return Reflect.apply(original, self, args);
    if (isResponse && args[0] === "close") safely(() => unit.answer());
    return self.listenerCount(args[0]) ? runIn(unit, original, self, args) : Reflect.apply(original, self, args);
  });
}

function patchMessages() {
  if (hasPatchedMessages) return;
  hasPatchedMessages = true;
  const { IncomingMessage, ServerResponse } = require("node:http");
  emitInUnit(IncomingMessage.prototype, false);
  emitInUnit(ServerResponse.prototype, true);
  // The header goes in with the status line, so it is in none of the lists that the app can read.
  wrap(ServerResponse.prototype, "_storeHeader", (original, self, args) => {
    const unit = units.get(self);
    if (unit) args[0] += `Server-Timing: ${timingOf(unit)}\r\n`;
    const result = Reflect.apply(original, self, args);
    if (unit) safely(() => onHeaders(unit, self.statusCode, EVENT_STREAM.test(self._header)));
    return result;
  });
  for (const method of ["write", "flushHeaders"]) {
    before(ServerResponse.prototype, method, (self) => onStreaming(units.get(self)));
  }
  // The daemon must soon hear of the unit that a response names, whatever the app does next. The response goes first.
  wrap(ServerResponse.prototype, "end", (original, self, args) => {
    const result = Reflect.apply(original, self, args);
    safely(transport.flush);
    return result;
  });
}

/** @param {any} request @param {any} response @param {Unit} unit */
function patchHttp2(request, response, unit) {
  emitInUnit(request, false);
  emitInUnit(response, true);
  before(response, "write", () => onStreaming(unit));
  before(response.stream, "respond", (_stream, args) => {
    const headers = { ...args[0] };
    headers["server-timing"] = [headers["server-timing"] ?? [], timingOf(unit)].flat();
    args[0] = headers;
    onHeaders(unit, response.statusCode, EVENT_STREAM.test(`content-type: ${headers["content-type"]}`));
    transport.flush();
  });
}

/** @param {Unit} unit */
function timingOf(unit) {
  return `reticle;desc="${unit.id}"`;
}

/** @param {Unit} unit @param {number} status @param {boolean} isEventStream */
function onHeaders(unit, status, isEventStream) {
  unit.status = status;
  // A stream that answers a write, as a chat's does, may store something at its end. A feed's timers only pace it.
  if (!isEventStream || unit.mayWrite) return;
  unit.work.countsTimers = false;
  unit.answer();
}

/** @type {WeakSet<Unit>} */
const streaming = new WeakSet();

/**
 * Tell of a response that has begun to stream. It may never end, so it is answered once its unit has nothing to do.
 * @param {Unit | undefined} unit
 */
function onStreaming(unit) {
  if (!unit || streaming.has(unit)) return;
  streaming.add(unit);
  transport.flush();
  const look = () => {
    if (!unit.answeredAt && unit.work.pending(0)) unit.later(look, STREAM_IDLE_MS);
    else unit.answer();
  };
  unit.later(look, STREAM_IDLE_MS);
}

module.exports = { install, upgrades };
