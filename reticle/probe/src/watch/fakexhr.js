// Follows an XMLHttpRequest that a library answers inside the page, as sinon, Mirage and msw do. The browser is never given it.
// The library's object is only listened to, so such a request is known once it has its answer.

import { guarded, now, pristine, stringify } from "../core/natives.js";
import { emit } from "../core/outbox.js";
import { asCalledFrom, stackHere } from "../core/stack.js";
import { takeLooksForGranted, unreported } from "./looks.js";
import { Exchange } from "./requests.js";
import { wrapReplacedClass } from "./wrappers.js";
import { onSend, openedAs } from "./xhr.js";

const MAX_PATHS = 200;

/** @type {Map<string, number> | undefined} When the browser was last given each path. Kept only once a fake has been made. */
let sentAt;

/** @param {string} url */
const pathOf = (url) => new URL(url, document.baseURI).pathname;

/** @param {string} url */
function noteSent(url) {
  if (sentAt && sentAt.size > MAX_PATHS) sentAt.delete(sentAt.keys().next().value ?? "");
  sentAt?.delete(pathOf(url));
  sentAt?.set(pathOf(url), now());
}

/**
 * @param {any} xhr A fake says what it was opened as. A proxy binds its methods to the browser's own, which `valueOf` therefore gives.
 * @param {number} since When it was made, or last answered.
 * @returns {Exchange | undefined} Nothing if the library passed it on to the browser, or does not say what it is.
 */
function standIn(xhr, since) {
  const { method, url, exchange } = openedAs(xhr.valueOf()) ?? xhr;
  if (exchange instanceof Exchange || typeof method !== "string" || !url || (sentAt?.get(pathOf(url)) ?? -1) >= since) {
    return undefined;
  }
  // A stream stands for a body that cannot be read.
  const body = "requestBody" in xhr ? xhr.requestBody : /^(GET|HEAD)$/i.test(method) ? null : new ReadableStream();
  return Exchange.open("xhr", method, String(url), body);
}

/**
 * @param {Exchange} exchange
 * @param {XMLHttpRequest} xhr
 */
function report(exchange, xhr) {
  try {
    emit({ type: "wrapped", id: exchange.id });
    exchange.answered(xhr.status, "", (name) => xhr.getResponseHeader(name) ?? null);
    exchange.finished(
      xhr.responseType === "json"
        ? stringify(xhr.response)
        : /^(text|)$/.test(xhr.responseType ?? "")
          ? (xhr.responseText ?? "")
          : null,
    );
    takeLooksForGranted(exchange.id);
  } finally {
    exchange.release();
  }
}

/** @param {XMLHttpRequest} xhr */
function follow(xhr) {
  const stack = pristine(stackHere);
  let since = now();
  sentAt ??= new Map();
  const heard = (/** @type {Event} */ event) => {
    const hasFailed = event.type !== "readystatechange";
    if (!hasFailed && !(xhr.readyState === 4 && xhr.status)) return;
    const exchange = asCalledFrom(stack, () => standIn(xhr, since));
    since = now();
    if (exchange && hasFailed) exchange.failed(event.type === "error" ? "network error" : event.type, false);
    else if (exchange) report(exchange, xhr);
  };
  for (const type of ["readystatechange", "error", "timeout"]) {
    xhr.addEventListener(
      type,
      guarded((event) => unreported(() => heard(event))),
    );
  }
}

export function watchFakeXhr() {
  wrapReplacedClass("XMLHttpRequest", guarded(follow));
  onSend(guarded(noteSent));
}
