// Follows WebSockets. One that an action opens is own until it is open; one that it writes to, until it is quiet.

import { causeNow, isAwaited, ran, stamp } from "../core/cause.js";
import { apply, listen, now, wrap, wrapClass } from "../core/natives.js";
import { hold } from "../core/pending.js";
import { isDevSocket } from "../dev/socket.js";
import { Ration } from "./ration.js";

export const QUIET_MS = 1000;
const MAX_TEXT = 8000;
// Dev servers' reload channels, and the dial of an app that uses @reticlehq/browser, are not the app's traffic.
export const TOOLING = /vite-(hmr|ping)|webpack[-_]hmr|\/reticle(\?| |$)/;
const ration = new Ration("message", 300);

/** @type {WeakMap<WebSocket, {cause: import("../core/cause.js").Cause, quiet?: import("../core/pending.js").Work, release?: () => void}>} */
const sockets = new WeakMap();

/**
 * @param {string} url
 * @param {"in" | "out"} direction
 * @param {any} data
 * @param {number} epoch
 */
export function emitMessage(url, direction, data, epoch) {
  if (!ration.allows("", epoch)) return;
  const readable = typeof data === "string" ? data : data instanceof Blob ? "" : new TextDecoder().decode(data);
  const cut = typeof data !== "string" || readable.length > MAX_TEXT;
  ration.emit({ epoch, url, direction, text: readable.slice(0, MAX_TEXT), cut });
}

/**
 * @param {WebSocket} stream
 * @returns {import("../core/cause.js").Cause}
 */
function holdUntilOpen(stream) {
  const cause = causeNow();
  stamp(stream, cause);
  listen(stream, ["open", "error", "close"], hold(cause, { kind: "task", what: `the opening of ${stream.url}` }));
  return cause;
}

/** @param {WebSocket} socket */
function socketOpened(socket, [, protocols]) {
  if (TOOLING.test(`${socket.url} ${protocols}`) || isDevSocket(socket)) return;
  const state = { cause: { ...holdUntilOpen(socket), loose: true } };
  sockets.set(socket, state);
  listen(socket, ["close"], () => state.release?.());
  listen(socket, ["message"], (event) => {
    if (isDevSocket(socket)) return;
    const answering = state.quiet?.until > now();
    if (answering) state.quiet.until = now() + QUIET_MS;
    else if (!state.cause.loose) state.cause = { ...state.cause, loose: true };
    stamp(event, state.cause);
    ran(state.cause);
    emitMessage(socket.url, "in", event.data, state.cause.epoch);
  });
}

function writing(native, socket, args) {
  const result = apply(native, socket, args);
  const state = sockets.get(socket);
  const cause = causeNow();
  // A socket that has closed drops what it is given, and says nothing.
  if (!state || socket.readyState !== WebSocket.OPEN) return result;
  emitMessage(socket.url, "out", typeof args[0] === "object" ? args[0] : String(args[0]), cause.epoch);
  if (isAwaited(cause)) {
    state.release?.();
    state.cause = cause;
    state.quiet = { kind: "linger", what: `an answer on ${socket.url}`, until: now() + QUIET_MS };
    state.release = hold(cause, state.quiet);
  }
  return result;
}

export function watchSockets() {
  wrap(WebSocket.prototype, "send", writing);
  // A closing handshake may take long, and the app hears no more.
  wrap(WebSocket.prototype, "close", (native, socket, args) => (sockets.get(socket)?.release?.(), apply(native, socket, args)));
  wrapClass("WebSocket", socketOpened);
}
