// What the HTTP clients share: the record of a request to another service.
"use strict";

const { isUtf8 } = require("node:buffer");

const transport = require("../core/transport.cjs");
const { cut, errorText } = require("../core/values.cjs");
const { needOrigins } = require("../stack/origins.cjs");

const MAX_BODY = 2000;
const MAX_IN_UNIT = 200;

/** @typedef {InstanceType<typeof import("../core/units.cjs").Unit>} Unit */
/** @typedef {import("../stack/frames.cjs").Frame} Frame */

/** @type {WeakMap<Unit, number>} */
const counts = new WeakMap();

class OutgoingRequest {
  /** @param {Unit} unit @param {string} method @param {string} url @param {Frame[]} frames */
  constructor(unit, method, url, frames) {
    this.unit = unit;
    this.at = transport.timestamp();
    this.method = method;
    this.url = cut(url, 2000);
    this.frames = frames;
    this.body = "";
    this.onlyReads = ["GET", "HEAD", "OPTIONS"].includes(method);
    this.isOver = false;
    this.release = unit.work.hold("a request", { isBrief: this.onlyReads && !frames.length });
  }

  /** @param {unknown} chunk */
  addToBody(chunk) {
    if (this.body.length >= MAX_BODY) return;
    if (typeof chunk === "string") this.body += cut(chunk, MAX_BODY);
    else if (chunk instanceof URLSearchParams) this.body += cut(String(chunk), MAX_BODY);
    else if (chunk instanceof Uint8Array && isUtf8(chunk)) this.body += Buffer.from(chunk.subarray(0, 4 * MAX_BODY));
  }

  /** @param {number} status @param {string} serverTiming */
  answered(status, serverTiming) {
    const children = Array.from(serverTiming.matchAll(/reticle;desc="([0-9a-f]+)"/g), (match) => match[1]);
    this.send({ status, children });
    // The app may never read the body.
    this.release = this.unit.work.hold("a response", { isBrief: true });
  }

  /** @param {unknown} error */
  failed(error) {
    this.send({ error: errorText(error) });
  }

  /** @param {{status?: number, error?: string, children?: string[]}} outcome */
  send(outcome) {
    this.release();
    if (this.isOver) return;
    this.isOver = true;
    const { unit, at, method, url, frames } = this;
    // With none of the project's code behind it, it may be a dev server's own, or a proxy's whose answer the browser
    // judges. So it is no fault of the unit's, although a write may have stored something.
    if (!frames.length && this.onlyReads) return;
    if (!frames.length && !outcome.children?.length) {
      needOrigins();
      return unit.gap(`a library sent a write to ${new URL(url).host}, which is not traced`);
    }
    const count = (counts.get(unit) ?? 0) + 1;
    counts.set(unit, count);
    if (count > MAX_IN_UNIT) return this.onlyReads ? undefined : unit.gap("it sent too many requests to list");
    const body = cut(this.body, MAX_BODY) || undefined;
    transport.send({ t: "http", id: unit.id, at, method, url, body, frames, ...outcome });
  }
}

module.exports = { OutgoingRequest };
