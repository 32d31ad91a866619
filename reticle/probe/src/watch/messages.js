// Follows messages through ports and to workers and frames. React's scheduler is one of those ports.

import { BACKGROUND, activityCount, causeNow, isAwaited, ran, rootCause, stamp, stir } from "../core/cause.js";
import { Habits } from "../core/loops.js";
import { apply, guarded, listen, now, pristine, wrap, wrapClass } from "../core/natives.js";
import { emit } from "../core/outbox.js";
import { hold } from "../core/pending.js";
import { QUIET_MS } from "./sockets.js";

// A port that keeps posting to itself for this long is a render loop, not a render.
const MAX_RELAY_MS = 3000;
const MAX_QUIET_RENEWALS = 5;

/** @typedef {import("../core/cause.js").Cause} Cause */

/** @type {WeakMap<MessagePort, {peer: MessagePort, started: boolean, queue: {cause: Cause, activity: number}[]}>} */
const ports = new WeakMap();
/** @type {WeakMap<object, {cause: Cause, quiet: import("../core/pending.js").Work, renewals: number, release: () => void}>} */
const conversations = new WeakMap();

/** @param {{cause: Cause, activity: number}} posted */
function deliveredCause({ cause, activity }) {
  if (isAwaited(cause)) {
    const relaySince = cause.relaySince ?? now();
    return { ...cause, relaySince, loose: now() - relaySince > MAX_RELAY_MS };
  }
  // A scheduler serves all that is queued in one message, so own code that ran meanwhile may have added to it.
  return activity === activityCount() ? cause : { ...rootCause(), adopted: true };
}

/** @param {MessageEvent} event */
function received(event) {
  const posted = ports.get(event.target)?.queue.shift();
  const talk = conversations.get(event.target);
  if (!posted && talk?.quiet.until > now() && talk.renewals++ < MAX_QUIET_RENEWALS) talk.quiet.until = now() + QUIET_MS;
  const cause = posted ? deliveredCause(posted) : talk?.quiet.until > now() ? talk.cause : BACKGROUND;
  stamp(event, cause);
  ran(cause);
}

/**
 * The page cannot see a worker's timers, so one that was spoken to is own until it has been quiet for as long as an own timer may take.
 * @param {object} listener
 */
function spokeTo(listener) {
  const cause = causeNow();
  if (!isAwaited(cause)) return;
  const before = conversations.get(listener);
  const quiet = { kind: "linger", what: "a worker", until: now() + QUIET_MS + 50 };
  before?.release();
  conversations.set(listener, { cause, quiet, renewals: 0, release: hold(cause, quiet) });
  if (before?.cause.epoch !== cause.epoch) emit({ type: "worker", epoch: cause.epoch });
}

function posting(native, port, args) {
  const result = apply(native, port, args);
  const peer = ports.get(port)?.peer;
  const inbox = peer && ports.get(peer);
  if (!inbox || !(inbox.started || peer.onmessage)) return spokeTo(port), result;
  const cause = causeNow();
  if (isAwaited(cause)) stir();
  inbox.queue[inbox.queue.length] = { cause, activity: activityCount() };
  return result;
}

const chatter = new Habits();

/** @param {MessageEvent} event From another window. What kept arriving before the action is background. */
function heardFromWindow(event) {
  if (event.source === window) return stir();
  const key = pristine(() => {
    const { data } = event;
    const shape = data && typeof data === "object" ? (data.type ?? data.event ?? Object.keys(data)) : data;
    return `${event.origin} ${shape}`.replace(/\d+/g, "").slice(0, 100);
  });
  const cause = chatter.has(key) ? { ...rootCause(), adopted: true, loose: true } : rootCause();
  chatter.note(key);
  stamp(event, cause);
  ran(cause);
}

/**
 * A service worker that was not spoken to is passing on a request, as msw's does. That request is waited for if it is own.
 * @param {MessageEvent} event
 */
function heardFromServiceWorker(event) {
  if (!(conversations.get(event.source)?.quiet.until > now())) stamp(event, { ...rootCause(), adopted: true, loose: true });
}

export function watchMessages() {
  wrap(MessagePort.prototype, "postMessage", posting);
  wrap(MessagePort.prototype, "start", (native, port, args) => {
    if (ports.has(port)) ports.get(port).started = true;
    return apply(native, port, args);
  });
  for (const type of [window.Worker, window.ServiceWorker]) {
    wrap(type?.prototype, "postMessage", (native, worker, args) => (spokeTo(worker), apply(native, worker, args)));
  }
  wrap(window.Worker?.prototype, "terminate", (native, worker, args) => (conversations.get(worker)?.release(), apply(native, worker, args)));
  wrapClass("MessageChannel", ({ port1, port2 }) => {
    ports.set(port1, { peer: port2, started: false, queue: [] }).set(port2, { peer: port1, started: false, queue: [] });
    listen(port1, ["message"], received);
    listen(port2, ["message"], received);
  });
  wrapClass("Worker", (worker) => {
    listen(worker, ["message"], received);
    if (rootCause().epoch) spokeTo(worker);
  });
  wrapClass("SharedWorker", ({ port }) => listen(port, ["message"], received));
  listen(window, ["message"], heardFromWindow);
  if (guarded(() => navigator.serviceWorker)()) listen(navigator.serviceWorker, ["message"], heardFromServiceWorker);
}
