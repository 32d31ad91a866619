// Makes a unit of each message that a `ws` server receives, and so of Socket.IO's.
"use strict";

const { onClass } = require("../core/classes.cjs");
const { before, runIn, safely } = require("../core/context.cjs");
const { wrap } = require("../core/patch.cjs");
const transport = require("../core/transport.cjs");
const { Unit, isRecording } = require("../core/units.cjs");
const { upgrades } = require("./http.cjs");

const ENGINE_IO_URL = /[?&]EIO=/;
const ENGINE_IO_CONTROL = /^([2356]|[23]probe)$/;

/** @type {WeakMap<object, string>} The id of each socket, which is that of nothing else. */
const connections = new WeakMap();
let connectionCount = 0;

function install() {
  onClass(["setSocket", "ping", "terminate"], (prototype) => {
    before(prototype, "send", transport.flush);
    wrap(prototype, "emit", (original, self, args) => {
      const unit = args[0] === "message" ? safely(() => unitFor(self, args[1])) : undefined;
      if (!unit) return Reflect.apply(original, self, args);
      unit.answer();
      return runIn(unit, original, self, args);
    });
  });
}

/** @param {any} socket @param {any} data */
function unitFor(socket, data) {
  const upgrade = upgrades.get(socket._socket);
  if (!upgrade) return undefined; // It is a client.
  const isControl = ENGINE_IO_URL.test(upgrade.url) && data.length < 7 && ENGINE_IO_CONTROL.test(String(data));
  if (isControl || !isRecording()) return undefined;
  if (!connections.has(socket)) connections.set(socket, `${process.pid}-${++connectionCount}`);
  const unit = new Unit({ digest: crc32(data), connection: connections.get(socket), openedAt: upgrade.openedAt });
  transport.flush();
  return unit;
}

/**
 * Return a message's CRC-32. Before Node 22, zlib gives it only in gzip's trailer.
 * @param {any} data Text, bytes, or a list of fragments. A Blob cannot be read at once, and has none.
 */
function crc32(data) {
  if (typeof data.arrayBuffer === "function") return undefined;
  const packed = require("node:zlib").gzipSync(Array.isArray(data) ? Buffer.concat(data) : data, { level: 0 });
  return packed.readUInt32LE(packed.length - 8);
}

module.exports = { install };
