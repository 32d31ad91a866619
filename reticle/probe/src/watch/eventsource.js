// Follows EventSource. One that an action opens is own until it is open, and from its first message until it is closed or quiet.

import { causeNow, ran, stamp } from "../core/cause.js";
import { apply, listen, now, overhear, wrap, wrapClass } from "../core/natives.js";
import { hold } from "../core/pending.js";
import { QUIET_MS, TOOLING, emitMessage } from "./sockets.js";

class EventStream {
  /** @param {EventSource} source */
  constructor(source) {
    this.source = source;
    this.cause = causeNow();
    this.heard = new Set(["open", "error"]);
    /** @type {import("../core/pending.js").Work & {until: number}} It has no end until it has begun. */
    this.answer = { kind: "stream", what: `the stream from ${source.url}`, until: Infinity };
    this.release = hold(this.cause, { kind: "task", what: `the opening of ${source.url}` });
    stamp(source, this.cause);
    listen(source, ["open"], () => this.release());
    // A browser dials again when the server ends a stream. What comes after that is no longer the answer.
    listen(source, ["error"], (event) => {
      if (event instanceof MessageEvent) emitMessage(source.url, "in", event.data, this.cause.epoch);
      else this.end();
      ran(this.cause);
    });
    this.subscribe("message");
  }

  /** @param {string} type A named event reaches only the listeners that ask for its name. */
  subscribe(type) {
    if (this.heard.has(type)) return;
    this.heard.add(type);
    listen(this.source, [type], (event) => this.received(event));
  }

  /** @param {MessageEvent} event */
  received(event) {
    if (this.answer.until === Infinity) this.release = hold(this.cause, this.answer);
    const isAnswering = this.answer.until > now();
    if (isAnswering) this.answer.until = now() + QUIET_MS;
    const cause = isAnswering ? this.cause : { ...this.cause, loose: true };
    stamp(event, cause);
    ran(cause);
    emitMessage(this.source.url, "in", event.data, cause.epoch);
  }

  end() {
    this.answer.until = 0;
    this.release();
  }
}

/** @type {WeakMap<EventSource, EventStream>} */
const streams = new WeakMap();

export function watchEventSources() {
  overhear(EventSource.prototype, "addEventListener", (source, [type]) => streams.get(source)?.subscribe(type));
  // Closing one fires no event.
  wrap(EventSource.prototype, "close", (native, source, args) => (streams.get(source)?.end(), apply(native, source, args)));
  wrapClass("EventSource", (source) => TOOLING.test(source.url) || streams.set(source, new EventStream(source)));
}
