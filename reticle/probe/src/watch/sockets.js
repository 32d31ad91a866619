// Follows WebSockets. One that an action opens is own until it is open; one that it writes to, until it is quiet.

import { causeNow, isAwaited, ran, stamp } from "../core/cause.js";
import { apply, listen, now, then, turn, wrap, wrapClass } from "../core/natives.js";
import { askForFrameEarly, hold, mayWakeAnyTime } from "../core/pending.js";
import { isDevSocket } from "../dev/socket.js";
import { isTooling } from "../dev/traffic.js";
import { checksumOf } from "./checksum.js";
import { Ration } from "./ration.js";

export const QUIET_MS = 1000;
const LAST_WORDS_MS = 30; // What a handler said may leave the server just after it has returned.
const MAX_TEXT = 8000;
/** The state of each socket whose answer is being waited for. */
const awaited = new Set();
const ration = new Ration("message", 300);

/** @type {WeakMap<WebSocket, {cause: import("../core/cause.js").Cause, quiet?: import("../core/pending.js").Work, release?: () => void}>} */
const sockets = new WeakMap();

/**
 * @param {string} url
 * @param {"in" | "out"} direction
 * @param {any} data
 * @param {number} epoch
 * @param {{digest?: number, openedAt?: number}} [identity] What a tracer in the server knows it by.
 */
export function emitMessage(url, direction, data, epoch, identity) {
  if (!ration.allows("", epoch)) return;
  const readable = typeof data === "string" ? data : data instanceof Blob ? "" : new TextDecoder().decode(data);
  const cut = typeof data !== "string" || readable.length > MAX_TEXT;
  ration.emit({ epoch, url, direction, text: readable.slice(0, MAX_TEXT), cut, ...identity });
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
  if (isTooling(`${socket.url} ${protocols}`) || isDevSocket(socket)) return;
  const state = { cause: { ...holdUntilOpen(socket), loose: true } };
  sockets.set(socket, state);
  mayWakeAnyTime();
  listen(socket, ["open"], () => (state.openedAt = (performance.timeOrigin + now()) / 1000));
  listen(socket, ["close"], () => state.release?.());
  listen(socket, ["message"], (event) => {
    if (isDevSocket(socket)) return;
    const answering = state.quiet?.until > now();
    if (answering) (state.quiet.until = now() + (state.isDone ? LAST_WORDS_MS : QUIET_MS)), (state.answeredAt = now());
    else if (!state.cause.loose) state.cause = { ...state.cause, loose: true };
    stamp(event, state.cause);
    ran(state.cause);
    if (answering) then(turn(), askForFrameEarly);
    emitMessage(socket.url, "in", event.data, state.cause.epoch);
  });
}

function writing(native, socket, args) {
  const result = apply(native, socket, args);
  const state = sockets.get(socket);
  const cause = causeNow();
  // A socket that has closed drops what it is given, and says nothing.
  if (!state || socket.readyState !== WebSocket.OPEN) return result;
  const data = typeof args[0] === "object" ? args[0] : String(args[0]);
  const digest = checksumOf(data);
  emitMessage(socket.url, "out", data, cause.epoch, { digest, openedAt: state.openedAt });
  if (isAwaited(cause)) {
    state.release?.();
    state.cause = cause;
    state.quiet = { kind: "linger", what: `an answer on ${socket.url}`, until: now() + QUIET_MS, get isAnswered() { return state.isDone && state.answeredAt > 0; } };
    state.release = hold(cause, state.quiet);
    [state.isDone, state.answeredAt] = [false, 0];
    // A library's own short messages, such as a pong, reach no handler.
    if (typeof data !== "string" || data.length > 2) state.digest = digest;
    awaited.add(state);
  }
  return result;
}

/**
 * @param {number[]} digests Of the messages that a traced server has dealt with. Its silence then need not be waited out.
 * @param {number} msAgo When it had. That time counts as quiet only on a socket that has shown that its answers get through.
 */
export function noteMessagesDone(digests, msAgo) {
  for (const state of awaited) {
    if (state.quiet.until <= now()) awaited.delete(state);
    else if (!state.isDone && digests.includes(state.digest)) {
      state.isDone = true;
      const quietSince = state.answeredAt ? Math.max(state.answeredAt, now() - Math.max(msAgo, 0)) : now();
      state.quiet.until = Math.min(state.quiet.until, quietSince + LAST_WORDS_MS);
    }
  }
}

/** @returns {boolean} Whether an answer is waited for that no traced server has yet said it is done with. */
export const awaitsServer = () => [...awaited].some((state) => !state.isDone && state.quiet.until > now());

export function watchSockets() {
  wrap(WebSocket.prototype, "send", writing);
  // A closing handshake may take long, and the app hears no more.
  wrap(WebSocket.prototype, "close", (native, socket, args) => (sockets.get(socket)?.release?.(), apply(native, socket, args)));
  wrapClass("WebSocket", socketOpened);
}
