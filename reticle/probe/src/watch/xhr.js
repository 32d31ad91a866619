// Follows XMLHttpRequest. Its handlers find their label through the object that fires them.

import { causeNow, isOwn, ran, stamp } from "../core/cause.js";
import { apply, listen, shielded, stringify, wrap, wrapClass } from "../core/natives.js";
import { stackHere } from "../core/stack.js";
import { forgetLooksAt, reportLooksAt, unreported } from "./looks.js";
import { Exchange } from "./requests.js";
import { noteHeader } from "./secrets.js";

/** @type {WeakMap<XMLHttpRequest, {method: string, url: string, stack: string[], headers: string[][], exchange?: Exchange}>} */
const opened = new WeakMap();
let sent = (_url) => {};

export const openedAs = (xhr) => opened.get(xhr);

/** @param {(url: string) => void} listener Told of each request that the browser is given. */
export function onSend(listener) {
  sent = listener;
}

/** @param {ProgressEvent & {target: XMLHttpRequest}} event */
function progressed({ type, target: xhr }) {
  const state = opened.get(xhr);
  const exchange = state?.exchange;
  if (!exchange) return;
  ran(exchange.cause);
  if (type !== "readystatechange") return exchange.isOver || exchange.failed(type === "error" ? "network error" : type, type === "abort");
  if (xhr.readyState < 2 || !xhr.status) return;
  if (!exchange.call.done) {
    exchange.answered(xhr.status, xhr.responseURL, (name) => xhr.getResponseHeader(name));
    if (exchange.call.write) reportLooksAt(xhr, exchange.id);
  }
  const isText = xhr.responseType === "" || xhr.responseType === "text";
  if (xhr.readyState === 3 && isText && exchange.isRecordStream) exchange.heard(xhr.responseText.slice(-2000));
  // The app may reuse the object from its own readystatechange handler, which runs before `load`.
  if (xhr.readyState === 4) exchange.finished(isText ? xhr.responseText : xhr.responseType === "json" ? stringify(xhr.response) : null);
}

/** A library may send from a promise of its own, so the app is on the stack only when the request is opened. */
const ownStack = shielded(() => (isOwn(causeNow()) ? stackHere() : []));

function opening(native, xhr, args) {
  const previous = opened.get(xhr)?.exchange;
  if (previous && !previous.isOver) previous.failed("abort", true);
  forgetLooksAt(xhr);
  opened.set(xhr, { method: String(args[0]), url: String(args[1]), stack: ownStack(), headers: [] });
  return apply(native, xhr, args);
}

function sending(native, xhr, args) {
  const state = opened.get(xhr);
  const exchange = state && !state.exchange && (state.exchange = Exchange.open("xhr", state.method, state.url, args[0], { prepared: state.stack }));
  if (exchange) {
    stamp(xhr, exchange.cause);
    sent(exchange.url);
    state.headers.forEach(([name, value]) => exchange.header(name, value));
  }
  try {
    return apply(native, xhr, args);
  } catch (error) {
    if (exchange && !exchange.call.done) exchange.failed(error.message, false);
    throw error;
  }
}

export function watchXhr() {
  const { prototype } = XMLHttpRequest;
  wrap(prototype, "open", opening);
  wrap(prototype, "send", sending);
  wrap(prototype, "setRequestHeader", (native, xhr, args) => (noteHeader(args[0], args[1]), opened.get(xhr)?.headers.push(args), apply(native, xhr, args)));
  wrapClass("XMLHttpRequest", (xhr) => listen(xhr, ["readystatechange", "error", "abort", "timeout"], (event) => unreported(() => progressed(event))));
}
