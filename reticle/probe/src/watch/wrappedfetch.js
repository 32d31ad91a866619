// Follows the app's calls of a wrapper of fetch(): a monitor's, a mock's or its own. What the wrapper answers is what the app had.

import { activityCount, causeNow, enter } from "../core/cause.js";
import { apply, guarded, now, pristine, then } from "../core/natives.js";
import { emit } from "../core/outbox.js";
import { hold } from "../core/pending.js";
import { asCalledFrom, stackHere } from "../core/stack.js";
import { followBody } from "./bodies.js";
import { reportLooksAt, takeLooksForGranted, unreported, withheldOf } from "./looks.js";
import { Exchange } from "./requests.js";
import { wrapReplacement } from "./wrappers.js";

const PATIENCE_MS = 3000;

/** @type {Set<Call>} Those that the wrapper has not answered. */
const open = new Set();
/** @type {Call | undefined} The one that the wrapper is being given right now. */
let entering;

/**
 * @param {Response} response
 * @returns {string | undefined} Its media type, unless that is only the default for a body of text.
 */
function typeOf(response) {
  const type = unreported(() => response.headers?.get?.("content-type"));
  return type && type !== "text/plain;charset=UTF-8" ? type.split(";")[0].trim() : undefined;
}

class Call {
  /** @param {any[]} args */
  constructor([input, init]) {
    const request = input instanceof Request ? input : null;
    this.method = String(init?.method ?? request?.method ?? "GET");
    this.url = new URL(request?.url ?? String(input), document.baseURI).href;
    this.body = init?.body;
    this.signal = init?.signal ?? request?.signal;
    this.cause = causeNow();
    this.stack = pristine(stackHere);
    /** @type {Set<import("./looks.js").Aspect>} The wrapper's, at the network's answer. */
    this.looks = new Set();
    this.hasChanged = false;
    this.changes = new MutationObserver(() => (this.hasChanged = true));
    /** @type {Exchange | undefined} The request that the wrapper made for it. */
    this.exchange = undefined;
    this.mayHaveBeenSent = false;
  }

  /** @param {Response} response The network's, which the wrapper is about to get. */
  received(response) {
    if (this.exchange?.call.write) reportLooksAt(response, this.exchange.id, this.looks);
    this.status = unreported(() => response.status);
    this.type = typeOf(response);
    this.activity = activityCount();
    this.changes.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
  }

  /** Whether the wrapper has done something about the network's answer, and not only taken note of it as a monitor does. */
  get hasReacted() {
    return this.hasChanged || this.changes.takeRecords().length > 0 || this.activity !== activityCount();
  }

  /** What the wrapper looked at, the app did. */
  countLooks() {
    this.looks.forEach((aspect) => emit({ type: "looked", id: this.exchange?.id, aspect }));
  }

  /** The wrapper made no request, so this stands for the one that the app thinks was made. */
  standIn() {
    return asCalledFrom(this.stack, () => Exchange.open("fetch", this.method, this.url, this.body));
  }

  /** @param {Response} response Or whatever else the wrapper gave. */
  answered(response) {
    const status = unreported(() => response?.status);
    const isMadeUp = typeof status === "number" && (response.type ?? "default") === "default";
    const isAlike = () => status === this.status && (typeOf(response) ?? this.type) === this.type;
    const isPassedOn = isMadeUp ? isAlike() : withheldOf(response) === this.looks;
    if (!isPassedOn || this.hasReacted) this.countLooks();
    // A wrapper can hide that the server failed, but it cannot mend that.
    const isOwnAnswer = isMadeUp && !isPassedOn && !this.exchange?.call.failed;
    const exchange = isOwnAnswer ? (this.exchange ?? this.standIn()) : isPassedOn && this.exchange;
    if (!exchange) return;
    if (isOwnAnswer) this.report(exchange, response);
    if (!exchange.call.write) return;
    if (response instanceof Response) reportLooksAt(response, exchange.id);
    else takeLooksForGranted(exchange.id);
  }

  /**
   * @param {Exchange} exchange
   * @param {Response} response
   */
  report(exchange, response) {
    unreported(() => {
      emit({ type: "wrapped", id: exchange.id });
      exchange.answered(response.status, "", (name) => response.headers?.get?.(name) ?? null);
      then(
        followBody(exchange, response, () => Boolean(this.signal?.aborted)),
        undefined,
        () => exchange.release(),
      );
    });
  }

  /** @param {any} reason */
  failed(reason) {
    this.countLooks();
    if (!this.mayHaveBeenSent) {
      this.standIn()?.failed(
        String(reason?.message ?? reason),
        Boolean(this.signal?.aborted) || reason?.name === "AbortError",
      );
    }
  }
}

/**
 * @param {string} address Of a request that the browser is about to be given.
 * @returns {Call | undefined} The app's call that it is made for. A wrapper may wait for something first.
 */
export function wrappedCallFor(address) {
  if (!open.size) return undefined;
  open.forEach((call) => (call.mayHaveBeenSent = true));
  const isFor = (/** @type {Call} */ call) =>
    call === entering || call.url.split("?")[0] === new URL(address, document.baseURI).href.split("?")[0];
  return pristine(() => [entering, ...open].find((call) => call && !call.exchange && isFor(call)));
}

const describe = guarded((/** @type {any[]} */ args) => new Call(args));

/** @type {(theirs: Function, self: any, args: any[]) => any} */
function fetching(theirs, self, args) {
  // One wrapper may call another that was there before it.
  const call = !entering && causeNow().epoch > 0 && describe(args);
  if (!call) return apply(theirs, self, args);
  let answer;
  open.add((entering = call));
  try {
    answer = asCalledFrom(call.stack, () => apply(theirs, self, args));
  } finally {
    entering = undefined;
    if (typeof answer?.then !== "function") open.delete(call);
  }
  if (!open.has(call)) return answer;
  const release = hold(call.cause, { kind: "linger", what: "a wrapper of fetch", until: now() + PATIENCE_MS });
  const settle = (/** @type {() => void} */ tell) => {
    open.delete(call);
    if (!call.exchange) enter(call.cause);
    guarded(tell)();
    call.changes.disconnect();
    release();
  };
  // It may be the library's own kind of promise, and the app must get that kind back.
  const followed = answer.then(
    (/** @type {Response} */ response) => (settle(() => call.answered(response)), response),
    (/** @type {unknown} */ reason) => {
      settle(() => call.failed(reason));
      throw reason;
    },
  );
  // A wrapper may give its promise methods, such as `abort`.
  for (const key of Object.keys(answer)) if (typeof answer[key] === "function") followed[key] ??= answer[key];
  return followed;
}

export function watchWrappedFetch() {
  wrapReplacement(() => window, "fetch", fetching);
}
