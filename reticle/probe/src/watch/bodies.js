// Reads a copy of each response as it arrives. So an answer is followed to its end, however the app reads its own copy.

import { apply, then, wrap } from "../core/natives.js";
import { MAX_BODY } from "./requests.js";
import { emitMessage } from "./sockets.js";

/** @typedef {import("./requests.js").Exchange} Exchange */

const { read, cancel } = ReadableStreamDefaultReader.prototype;
const { getReader } = ReadableStream.prototype;
const cloneResponse = Response.prototype.clone;
const BINARY = /^(image|audio|video|font)\/|wasm|zip|pdf/;
// What the app has yet to read is kept for it, so reading ahead of it must stop somewhere.
const MAX_FOLLOWED = 16 * 1024 * 1024;

/** @type {WeakMap<object, () => void>} Stops our copy, by the app's stream and by whatever the app has made of that. */
const stoppers = new WeakMap();

/**
 * @param {Exchange} exchange
 * @returns {(text: string) => void} Takes an event stream piece by piece, and reports its messages.
 */
function messageSplitter(exchange) {
  let rest = "";
  return (text) => {
    const blocks = (rest + text).split(/\r?\n\r?\n/);
    rest = (blocks.pop() ?? "").slice(0, MAX_BODY);
    for (const block of blocks) {
      const data = [...block.matchAll(/^data: ?(.*)/gm)].map((match) => match[1]);
      if (data.length) emitMessage(exchange.url, "in", data.join("\n"), exchange.cause.epoch);
    }
  };
}

/**
 * @param {Exchange} exchange One that has been answered.
 * @param {Response} response
 * @param {() => boolean} isCalledOff Whether the app has aborted the request.
 */
export async function followBody(exchange, response, isCalledOff) {
  if (response.type.startsWith("opaque") || BINARY.test(exchange.contentType)) return exchange.release();
  if (!response.body) return exchange.finished("");
  const reader = apply(getReader, apply(cloneResponse, response, []).body, []);
  const [decoder, split] = [new TextDecoder(), exchange.isEventStream && messageSplitter(exchange)];
  let [received, bytes, isStopped] = ["", 0, false];
  const stop = () => {
    isStopped = true;
    then(apply(cancel, reader, []), undefined, () => {});
  };
  stoppers.set(response.body, stop);
  try {
    for (let part; !(part = await apply(read, reader, [])).done;) {
      const text = decoder.decode(part.value, { stream: true });
      if (received.length <= MAX_BODY) received += text;
      exchange.heard(text);
      if (split) split(text);
      else if ((bytes += part.value.length) > MAX_FOLLOWED) stop();
    }
    exchange.finished(received, isStopped);
  } catch (reason) {
    exchange.body("received", received, true);
    exchange.failed(reason instanceof Error ? reason.message : String(reason), isCalledOff());
  }
}

/** @type {(native: Function, self: object, args: unknown[]) => unknown} */
function cancelling(native, self, args) {
  stoppers.get(self)?.();
  return apply(native, self, args);
}

/** @type {(native: Function, self: object, args: unknown[]) => unknown} */
function deriving(native, self, args) {
  const [made, stop] = [apply(native, self, args), stoppers.get(self)];
  if (stop) stoppers.set(made, stop);
  return made;
}

/** A connection closes only when both copies are cancelled, so ours goes with the app's. */
export function watchBodies() {
  const streams = /** @type {any} */ (ReadableStream.prototype);
  const iterators = streams.values && Object.getPrototypeOf(streams.values.call(new ReadableStream()));
  for (const name of ["getReader", "pipeThrough", "values"]) wrap(streams, name, deriving);
  if (iterators) streams[Symbol.asyncIterator] = streams.values;
  wrap(iterators, "return", cancelling);
  wrap(streams, "cancel", cancelling);
  wrap(ReadableStreamDefaultReader.prototype, "cancel", cancelling);
  wrap(streams, "pipeTo", (native, self, args) => {
    const [piped, stop] = [apply(native, self, args), stoppers.get(self)];
    return stop ? piped.finally(stop) : piped;
  });
}
