// Finds writes to a service that nothing here traces, such as Redis or MongoDB. Each is a gap.
"use strict";

const net = require("node:net");

const { before, currentUnit } = require("../core/context.cjs");
const { isRecording } = require("../core/units.cjs");

// How a client opens each protocol that is traced at a higher level.
const OPENINGS = {
  http: /^[A-Z]+ \S+ HTTP\/1\.[01]\r\n(?![^]*\r\nupgrade: )/i,
  // eslint-disable-next-line no-control-regex -- A length, and then the version or a request for TLS.
  postgres: /^\0\0[^]{2}(?:\0\x03\0|\x04\xd2\x16)/,
  smtp: /^[EL]HLO /,
};

/** @type {Set<string>} The protocols whose traced client has been seen. */
const expected = new Set(["http"]);
/** @type {WeakMap<object, string | null>} Each outgoing socket's protocol: null until its first write, "" if unknown. */
const protocols = new WeakMap();

/** @param {keyof typeof OPENINGS} protocol */
function expectProtocol(protocol) {
  expected.add(protocol);
}

/** @param {object} socket One that a traced driver speaks on. */
function claimSocket(socket) {
  protocols.delete(socket);
}

/** @param {string | Uint8Array} data */
function protocolOf(data) {
  const start = typeof data === "string" ? data.slice(0, 8192) : Buffer.from(data.subarray(0, 8192)).toString("latin1");
  return Object.entries(OPENINGS).find(([, opening]) => opening.test(start))?.[0] ?? "";
}

/** @param {any} socket @param {any[]} args */
function onWrite(socket, [data]) {
  let protocol = protocols.get(socket);
  if (protocol === undefined || !data?.length || typeof data === "function") return;
  if (protocol === null) {
    protocols.set(socket, (protocol = protocolOf(data)));
    if (protocol === "postgres") isRecording(); // postgres.js is found by its promises, also where no request comes.
  }
  if (expected.has(protocol)) return;
  const address = socket.remotePort ? ` at port ${socket.remotePort}` : "";
  currentUnit()?.gap(`it wrote to a service${address} through a client that is not traced`);
}

function install() {
  before(net.Socket.prototype, "connect", (socket) => protocols.set(socket, null));
  for (const method of ["write", "end"]) before(net.Socket.prototype, method, onWrite);
}

module.exports = { claimSocket, expectProtocol, install };
