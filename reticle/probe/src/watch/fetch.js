// Follows fetch() and sendBeacon(), and carries labels through the reading of bodies.

import { enter } from "../core/cause.js";
import { apply, guarded, then, wrap } from "../core/natives.js";
import { carry } from "../core/pending.js";
import { blameRejection } from "./console.js";
import { Exchange, MAX_BODY } from "./requests.js";
import { noteHeader } from "./secrets.js";
import { emitMessage } from "./sockets.js";

const { read, cancel } = ReadableStreamDefaultReader.prototype;
const { getReader } = ReadableStream.prototype;
const cloneResponse = Response.prototype.clone;
const BINARY = /^(image|audio|video|font)\/|wasm|zip|pdf/;

/** @type {WeakMap<object, () => void>} Stops our copy of an event stream, by the app's stream or reader. */
const stoppers = new WeakMap();

/**
 * @param {ReadableStreamDefaultReader} reader
 * @param {(text: string) => boolean} take Returns false when it has had enough.
 * @returns {Promise<boolean>} Whether the stream was read to its end.
 */
async function readText(reader, take) {
  const decoder = new TextDecoder();
  try {
    for (;;) {
      const { done, value } = await apply(read, reader, []);
      if (done) return true;
      if (!take(decoder.decode(value, { stream: true }))) break;
    }
    then(apply(cancel, reader, []), undefined, () => {});
  } catch {
    // The app aborted the request, or the connection broke.
  }
  return false;
}

/** @param {Response} response */
const copyOf = (response) => apply(getReader, apply(cloneResponse, response, []).body, []);

/**
 * @param {Exchange} exchange
 * @param {Response} response
 */
function followEvents(exchange, response) {
  const reader = copyOf(response);
  const epoch = exchange.cause.epoch;
  let rest = "";
  stoppers.set(response.body, () => then(apply(cancel, reader, []), undefined, () => {}));
  readText(reader, (text) => {
    const blocks = (rest + text).split(/\r?\n\r?\n/);
    rest = blocks.pop().slice(0, MAX_BODY);
    for (const block of blocks) {
      const data = [...block.matchAll(/^data: ?(.*)/gm)].map((match) => match[1]);
      if (data.length) emitMessage(exchange.url, "in", data.join("\n"), epoch);
    }
    return true;
  });
}

/**
 * @param {Exchange} exchange
 * @param {Response} response
 * @returns {Promise<void>} Settles when the response is no longer own work.
 */
async function followBody(exchange, response) {
  const type = response.headers.get("content-type") ?? "";
  if (response.type.startsWith("opaque") || BINARY.test(type)) return;
  if (!response.body) return exchange.body("received", "");
  if (type.startsWith("text/event-stream")) return followEvents(exchange, response);
  let received = "";
  const whole = await readText(copyOf(response), (text) => (received += text).length <= MAX_BODY);
  exchange.body("received", received, !whole);
}

const describe = guarded((input, init) => {
  const request = input instanceof Request ? input : null;
  const streamed = request && init?.body === undefined && !/^(GET|HEAD)$/.test(request.method);
  const body = streamed ? new ReadableStream() : init?.body;
  const exchange = Exchange.open("fetch", String(init?.method ?? request?.method ?? "GET"), request?.url ?? String(input), body, { keepalive: init?.keepalive ?? request?.keepalive });
  if (streamed && exchange) then(request.clone().blob(), async (blob) => exchange.body("sent", await blob.slice(0, MAX_BODY + 1).text()), () => {});
  guarded(() => new Headers(init?.headers ?? request?.headers).forEach((value, name) => noteHeader(name, value)))();
  return exchange && { exchange, signal: init?.signal ?? request?.signal };
});

function fetching(native, self, args) {
  const { exchange, signal } = describe(args[0], args[1]) ?? {};
  const answer = apply(native, self, args);
  if (!exchange) return carry(answer, { kind: "task", what: "a fetch" });
  return then(
    answer,
    (response) => {
      enter(exchange.cause);
      exchange.answered(response.status, response.url);
      then(followBody(exchange, response), exchange.release, exchange.release);
      return response;
    },
    (reason) => {
      enter(exchange.cause);
      blameRejection(reason, exchange.cause);
      exchange.failed(String(reason?.message ?? reason), Boolean(signal?.aborted) && signal.reason?.name !== "TimeoutError");
      throw reason;
    },
  );
}

function beaconing(native, self, args) {
  const exchange = Exchange.open("beacon", "POST", String(args[0]), args[1], { keepalive: true });
  exchange?.release();
  const queued = apply(native, self, args);
  if (queued) exchange?.answered(0, "");
  else exchange?.failed("the browser refused the beacon", false);
  return queued;
}

function cancelling(native, self, args) {
  stoppers.get(self)?.();
  return apply(native, self, args);
}

export function watchFetch() {
  wrap(window, "fetch", fetching);
  wrap(Navigator.prototype, "sendBeacon", beaconing);
  for (const name of ["json", "text", "blob", "arrayBuffer", "bytes", "formData"]) {
    wrap(Response.prototype, name, (native, self, args) => carry(apply(native, self, args), { kind: "task", what: "a response's body" }));
  }
  wrap(ReadableStreamDefaultReader.prototype, "read", (native, self, args) => carry(apply(native, self, args)));
  wrap(ReadableStreamDefaultReader.prototype, "cancel", cancelling);
  wrap(ReadableStream.prototype, "cancel", cancelling);
  wrap(ReadableStream.prototype, "getReader", (native, self, args) => {
    const reader = apply(native, self, args);
    if (stoppers.has(self)) stoppers.set(reader, stoppers.get(self));
    return reader;
  });
}
