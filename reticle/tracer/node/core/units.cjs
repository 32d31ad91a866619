// A unit is one request or socket message, with all that it starts. It ends once it is answered and has no work left.
"use strict";

const { setImmediate, setTimeout } = require("node:timers");

const { runIn, safely } = require("./context.cjs");
const transport = require("./transport.cjs");
const { Work, watchAsyncResources } = require("./work.cjs");

const POLL_MS = 4;
const LONGEST_AFTERWORK_S = 30; // What goes on for longer is taken for an endless loop.
const MAX_OF_A_KIND = 10;

const randomHex = () =>
  Math.floor(Math.random() * 2 ** 24 + 2 ** 24)
    .toString(16)
    .slice(1);
const PROCESS_TAG = randomHex() + randomHex();
let unitCount = 0;

/** @type {((unit: Unit) => void)[]} */
const endObservers = [];
/** @type {(() => void)[]} */
const beginObservers = [];
let recordsWithoutListener = false;

class Unit {
  /** @param {{method?: string, path?: string, digest?: number, connection?: string, openedAt?: number}} what */
  constructor(what) {
    this.id = PROCESS_TAG + (++unitCount).toString(16).padStart(4, "0");
    this.mayWrite = !["GET", "HEAD", "OPTIONS"].includes(what.method ?? "");
    this.isForAsset = false;
    this.work = new Work();
    /** @type {number | undefined} */
    this.status = undefined;
    this.answeredAt = 0;
    this.hasEnded = false;
    this.statementCount = 0;
    this.controlCount = 0;
    this.originCount = 0;
    /** @type {Map<string, Set<string>> | undefined} */
    this.sentOnce = undefined;
    /** @type {(() => void)[]} What is to be sent before `answered`, and before `end`. */
    this.deferred = [];
    transport.send({ t: "begin", id: this.id, at: transport.timestamp(), ...what });
    for (const observe of beginObservers) observe();
  }

  /** @param {string} why */
  gap(why) {
    this.sendOnce("gap", "why", why);
  }

  /**
   * Send a record that has one key, unless it was sent before, or enough of its kind were.
   * @param {string} kind
   * @param {string} key
   * @param {string} value
   */
  sendOnce(kind, key, value) {
    this.sentOnce ??= new Map();
    const values = this.sentOnce.get(kind) ?? new Set();
    if (values.has(value) || values.size >= MAX_OF_A_KIND) return;
    this.sentOnce.set(kind, values.add(value));
    transport.send({ t: kind, id: this.id, [key]: value });
  }

  /** @param {() => void} action To run once the status is known. */
  defer(action) {
    if (this.hasEnded) this.later(action, 0);
    else this.deferred.push(action);
  }

  /** Note that the request or message has been dealt with. The unit ends as soon as its work does. */
  answer() {
    if (this.answeredAt) return;
    this.answeredAt = transport.timestamp();
    this.later(() => this.endWhenIdle(true), 0);
  }

  /**
   * Run the tracer's own code later, outside any unit.
   * @param {() => void} action
   * @param {number} delay In milliseconds.
   */
  later(action, delay) {
    const run = () => safely(action);
    // An immediate that is not referenced would wait for the next event.
    if (delay) runIn(undefined, setTimeout, null, [run, delay]).unref();
    else runIn(undefined, setImmediate, null, [run]);
  }

  /** @param {boolean} isFirstCheck */
  endWhenIdle(isFirstCheck) {
    const at = transport.timestamp();
    const waited = at - this.answeredAt;
    const waiting = waited < LONGEST_AFTERWORK_S ? this.work.pending(waited) : undefined;
    for (const action of this.deferred.splice(0)) safely(action);
    if (waiting) {
      if (isFirstCheck) transport.send({ t: "answered", id: this.id, at, status: this.status, waiting });
      this.later(() => this.endWhenIdle(false), POLL_MS);
    } else {
      this.hasEnded = true;
      this.work.close();
      for (const observe of endObservers) safely(() => observe(this));
      transport.send({ t: "end", id: this.id, at, status: this.status });
    }
    transport.flush();
  }
}

/** Return whether anyone takes records, and if so see that work is followed. */
function isRecording() {
  if (!transport.findListeners() && !recordsWithoutListener) return false;
  watchAsyncResources();
  return true;
}

/** @param {() => void} observe */
function onUnitBegin(observe) {
  beginObservers.push(observe);
}

/** @param {(unit: Unit) => void} observe Runs before each unit's end is sent. Units then begin with no listener, too. */
function onUnitEnd(observe) {
  recordsWithoutListener = true;
  endObservers.push(observe);
}

module.exports = { Unit, isRecording, onUnitBegin, onUnitEnd };
