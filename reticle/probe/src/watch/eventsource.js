// Follows EventSource. One that an action opens is own until it is open, and from its first message until it is closed or quiet.

import { ran, stamp } from "../core/cause.js";
import { apply, listen, now, overhear, wrap, wrapClass } from "../core/natives.js";
import { emit } from "../core/outbox.js";
import { hold, mayWakeAnyTime } from "../core/pending.js";
import { isTooling } from "../dev/traffic.js";
import { Exchange } from "./requests.js";
import { QUIET_MS, emitMessage } from "./sockets.js";

class EventStream {
  /**
   * @param {EventSource} source
   * @param {Exchange} exchange
   */
  constructor(source, exchange) {
    this.source = source;
    this.exchange = exchange;
    this.cause = exchange.cause;
    this.heard = new Set(["open", "error"]);
    /** @type {import("../core/pending.js").Work & {until: number}} It has no end until it has begun. */
    this.answer = { kind: "stream", what: `the answer from ${source.url}`, until: Infinity };
    this.release = () => {};
    stamp(source, this.cause);
    mayWakeAnyTime();
    listen(source, ["open"], () => this.opened(200));
    listen(source, ["error"], (event) => {
      if (event instanceof MessageEvent) return this.received(event);
      // The page is not told the status of a stream that was refused. A browser dials again, but that is no longer the answer.
      this.opened(0);
      this.end();
    });
    this.subscribe("message");
  }

  /** @param {number} status */
  opened(status) {
    ran(this.cause);
    if (!this.exchange.call.done) this.exchange.answered(status, "");
    this.exchange.release();
  }

  /** @param {string} type A named event reaches only the listeners that ask for its name. */
  subscribe(type) {
    if (this.heard.has(type)) return;
    this.heard.add(type);
    listen(this.source, [type], (event) => this.received(event));
  }

  /** @param {MessageEvent} event */
  received(event) {
    if (this.answer.until === Infinity) {
      this.release = hold(this.cause, this.answer);
      emit({ type: "streamed", id: this.exchange.id });
    }
    const isAnswering = this.answer.until > now();
    if (isAnswering) this.answer.until = now() + QUIET_MS;
    const cause = isAnswering ? this.cause : { ...this.cause, loose: true };
    stamp(event, cause);
    ran(cause);
    emitMessage(this.source.url, "in", event.data, cause.epoch);
  }

  end() {
    if (!this.exchange.call.done) this.exchange.failed("closed", true);
    // Its messages were reported one by one. An empty, cut body says that no more will come.
    else this.exchange.body("received", "", true);
    this.answer.until = 0;
    this.release();
  }
}

/** @type {WeakMap<EventSource, EventStream>} */
const streams = new WeakMap();

export function watchEventSources() {
  overhear(EventSource.prototype, "addEventListener", (source, [type]) => streams.get(source)?.subscribe(type));
  // Closing one fires no event.
  wrap(
    EventSource.prototype,
    "close",
    (native, source, args) => (streams.get(source)?.end(), apply(native, source, args)),
  );
  wrapClass("EventSource", (source) => {
    const exchange = !isTooling(source.url) && Exchange.open("stream", "GET", source.url, null);
    if (exchange) streams.set(source, new EventStream(source, exchange));
  });
}
