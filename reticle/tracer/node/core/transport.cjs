// Sends records to each listener in RETICLE_TRACE_DIR. It never blocks, and keeps no process alive.
"use strict";

const { readdirSync, statSync, writeSync } = require("node:fs");
const net = require("node:net");
const path = require("node:path");
const { setTimeout } = require("node:timers");

const FOLDER = process.env.RETICLE_TRACE_DIR;
const MAX_BACKLOG_BYTES = 8 * 2 ** 20;
const MAX_BATCH_RECORDS = 100;
const MAX_GAPS = 20;
const FLUSH_MS = 20;
const EXIT_WAIT_MS = 200;
// A socket's file is there a moment before it listens, and a folder's time is coarse.
const FOLDER_SETTLES_MS = 2000;
const DROPPED = "records were dropped, as the daemon did not read them in time";

/** @typedef {{t: string, id?: string | null, [key: string]: unknown}} Report */

const connect = net.Socket.prototype.connect;
const { now } = Date;
const { stringify } = JSON;

const state = {
  t: "state",
  pid: process.pid,
  runtime: `node ${parseInt(process.versions.node, 10)}`,
  databases: /** @type {string[]} */ ([]),
  gaps: /** @type {string[]} */ ([]),
};

/** @type {Map<string, Listener>} */
const listeners = new Map();
/** @type {Report[]} They are encoded as they are sent, which is mostly after the response. */
const batch = [];
let scannedVersion = 0;
let isFlushDue = false;

/** @param {Report} record */
function lineOf(record) {
  try {
    return `${stringify(record)}\n`;
  } catch {
    return `${stringify({ t: "gap", id: record.id, why: "a record could not be encoded" })}\n`;
  }
}

/** Writes go straight to the descriptor: a stream would wait for the event loop, and a crash would lose them. */
class Listener {
  /** @param {string} name @param {string} file */
  constructor(name, file) {
    this.name = name;
    /** @type {Buffer[]} */
    this.backlog = [];
    this.backlogBytes = 0;
    /** @type {Set<string>} */
    this.unitsWithLosses = new Set();
    this.hasDropped = false;
    /** @type {any} */
    this.socket = new net.Socket();
    this.socket.on("error", () => this.close()).on("close", () => this.close());
    Reflect.apply(connect, this.socket, [{ path: file }]);
    this.socket.unref().resume();
  }

  close() {
    if (listeners.get(this.name) === this) listeners.delete(this.name);
    this.socket.destroy();
  }

  /** @param {Buffer} bytes @param {Report[]} records Those that the bytes stand for. */
  enqueue(bytes, records) {
    if (this.hasDropped || this.backlogBytes > MAX_BACKLOG_BYTES) {
      this.hasDropped = true;
      for (const { id } of records) if (id && this.unitsWithLosses.size < 10_000) this.unitsWithLosses.add(id);
    } else {
      this.backlog.push(bytes);
      this.backlogBytes += bytes.length;
    }
  }

  /** Write as much of the backlog as the socket takes now. */
  drain() {
    try {
      while (this.backlog.length) {
        const written = writeSync(this.socket._handle.fd, this.backlog[0]);
        this.backlogBytes -= written;
        if (written < this.backlog[0].length) this.backlog[0] = this.backlog[0].subarray(written);
        else this.backlog.shift();
        if (!this.backlog.length && this.hasDropped) this.reportLosses();
      }
    } catch (error) {
      if (/** @type {NodeJS.ErrnoException} */ (error).code !== "EAGAIN") this.close();
    }
  }

  reportLosses() {
    const gaps = [...this.unitsWithLosses].map((id) => lineOf({ t: "gap", id, why: DROPPED }));
    this.unitsWithLosses.clear();
    this.hasDropped = false;
    this.enqueue(Buffer.from(lineOf(state) + gaps.join("")), []);
  }
}

/** Connect to the listeners that are new, and return whether there is any. */
function findListeners() {
  if (!FOLDER) return false;
  try {
    const version = statSync(FOLDER, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (version !== scannedVersion) {
      const names = readdirSync(FOLDER).filter((name) => name.endsWith(".sock") && !listeners.has(name));
      if (names.length) flush();
      for (const name of names) addListener(new Listener(name, path.join(FOLDER, name)));
      if (now() - version > FOLDER_SETTLES_MS) scannedVersion = version;
    }
  } catch {
    // The folder has gone, or is another user's. Those who are connected still listen.
  }
  return listeners.size > 0;
}

/** @param {Listener} listener */
function addListener(listener) {
  listeners.set(listener.name, listener);
  listener.enqueue(Buffer.from(lineOf(state)), []);
  listener.drain();
}

/** @param {Report} record It must hold nothing that the app can change. */
function send(record) {
  if (!listeners.size) return;
  if (batch.push(record) >= MAX_BATCH_RECORDS) flush();
  else flushSoon();
}

function flushSoon() {
  if (isFlushDue) return;
  isFlushDue = true;
  setTimeout(flushWhenDue, FLUSH_MS).unref();
}

function flushWhenDue() {
  isFlushDue = false;
  flush();
}

function flush() {
  const records = batch.splice(0);
  const bytes = records.length ? Buffer.from(records.map(lineOf).join("")) : null;
  for (const listener of listeners.values()) {
    if (bytes) listener.enqueue(bytes, records);
    listener.drain();
  }
  if (hasBacklog()) flushSoon();
}

function hasBacklog() {
  for (const listener of listeners.values()) if (listener.backlog.length) return true;
  return false;
}

/** Flush, and give a listener that is behind a moment to catch up. */
function flushAtExit() {
  flush();
  for (let waited = 0; hasBacklog() && waited < EXIT_WAIT_MS; waited += 2) {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    flush();
  }
}

/** @param {string} name A traced driver that has a connection. */
function addDatabase(name) {
  if (state.databases.includes(name)) return;
  state.databases.push(name);
  send(state);
}

/** @param {string} why What this process may do unseen at any time. */
function addGap(why) {
  if (state.gaps.includes(why) || state.gaps.length >= MAX_GAPS) return;
  state.gaps.push(why);
  send(state);
}

/** Return the time, in seconds since the epoch. */
function timestamp() {
  return now() / 1000;
}

module.exports = { addDatabase, addGap, findListeners, flush, flushAtExit, send, timestamp };
