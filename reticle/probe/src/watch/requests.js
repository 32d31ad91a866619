// What fetch, XHR and beacons have in common: a request's start, its answer and its bodies, as events.

import { isOwn } from "../core/cause.js";
import { requestCause } from "../core/loops.js";
import { now, pristine, shielded, then } from "../core/natives.js";
import { emit, isLeaving } from "../core/outbox.js";
import { hold } from "../core/pending.js";
import { stackHere } from "../core/stack.js";
import { causeOfCall } from "../dev/traffic.js";
import { digestIfRetried } from "./digests.js";
import { QUIET_MS } from "./sockets.js";

export const MAX_BODY = 256 * 1024;
const STREAMED_MS = 100;
const READS = /^(GET|HEAD|OPTIONS)$/;
// GraphQL and JSON-RPC send everything to one URL, and say in the body what it is.
const OPERATION = /"(?:operationName|method|query(?=":"(?:query|mutation|\{)))":"([^"(]{1,60})/;
const PARTING = /^(beforeunload|pagehide|unload|visibilitychange)$/;
const blobText = Blob.prototype.text;
// Headers that say which write this is, where the URL and the body do not.
const NAMING = /^(next-action|content-range|upload-offset|soapaction|x-amz-target|x-http-method-override)$/i;
// Headers by which a framework's own script is told to go elsewhere.
const FORWARDING = ["x-action-redirect", "x-remix-redirect", "x-inertia-location", "x-inertia-redirect", "hx-redirect", "hx-location"];
let made = 0;
let beforeAnswer = (/** @type {number} */ _id) => {};

/** @param {(id: number) => void} listener Told of each own write just before the app learns how it went. */
export function onAnswer(listener) {
  beforeAnswer = listener;
}

/** @param {FormData} form */
export const formText = (form) =>
  String(new URLSearchParams([...form].map(([name, value]) => [name, typeof value === "string" ? value : value.name])));

/** @returns {string | null} The text of a request's body, or null if it cannot be read at once. */
function bodyText(body) {
  if (body === null || body === undefined) return "";
  if (body instanceof FormData) return formText(body);
  if (body instanceof ArrayBuffer || ArrayBuffer.isView(body)) return body.byteLength > MAX_BODY ? null : new TextDecoder().decode(body);
  return body instanceof Blob || body instanceof ReadableStream ? null : String(body);
}

/** Whether the text that is reported of a body leaves something out. */
function isOpaque(body, text) {
  if (body instanceof FormData) return [...body.values()].some((value) => value instanceof Blob && value.size);
  return text === null || text.length > MAX_BODY || text.includes("\ufffd");
}

export class Exchange {
  /**
   * @param {"fetch" | "xhr" | "beacon" | "stream"} via
   * @param {string} method
   * @param {string} address
   * @param {any} body
   * @param {{prepared?: string[], keepalive?: boolean}} [more] The stack at which it was set up, if that was earlier; and whether it outlives the page.
   */
  constructor(via, method, address, body, { prepared = [], keepalive } = {}) {
    const url = new URL(address, document.baseURI);
    url.hash = "";
    method = method.toUpperCase();
    const sent = bodyText(body);
    this.id = ++made;
    this.url = url.href;
    const operation = OPERATION.exec(sent?.slice(0, 2000) ?? "")?.[1] ?? "";
    /** @type {import("../core/loops.js").Call} */
    this.call = { route: `${method} ${url.origin}${url.pathname} ${operation}`, signature: `${url.href} ${sent?.slice(0, 500)}`, write: !READS.test(method) };
    this.cause = requestCause(causeOfCall(url), this.call, prepared);
    this.release = hold(this.cause, { kind: "request", what: `${method} ${url.href}` });
    const { epoch, loose, stack } = this.cause;
    const isLate = this.call.write && epoch > 0 && !loose;
    const opaque = isOpaque(body, sent);
    /** @type {any} */
    this.opaqueBody = opaque && !(body instanceof ReadableStream) && body;
    this.contentType = "";
    this.isOver = false;
    const parting = PARTING.test(window.event?.type);
    emit({ type: "request", id: this.id, epoch, via, method, url: url.href, repeat: loose, keepalive, parting, opaque, stack: isOwn(this.cause) ? stack : isLate ? stackHere() : undefined });
    if (sent !== null) this.body("sent", sent);
    else if (body instanceof Blob) this.sentLater(Promise.resolve(body));
  }

  /** @param {Promise<Blob>} body */
  sentLater(body) {
    this.opaqueBody = body;
    then(body, async (blob) => this.body("sent", await blobText.call(blob.slice(0, MAX_BODY + 1)), blob.size > MAX_BODY), () => {});
  }

  /**
   * @param {string} name
   * @param {string} value
   */
  header(name, value) {
    if (NAMING.test(name)) emit({ type: "named", id: this.id, name: String(value) });
    if (/^authorization$/i.test(name)) emit({ type: "authorized", id: this.id });
  }

  /** @type {(...args: ConstructorParameters<typeof Exchange>) => Exchange | undefined} Gives nothing for data:, blob: or a bad URL. */
  static open = shielded((via, method, address, body, more) => (/^(data|blob):/.test(address) || !URL.canParse(address, document.baseURI) ? undefined : new Exchange(via, method, address, body, more)));

  /**
   * @param {number} status 0 if the page may not know it.
   * @param {string} url Where any redirects led.
   * @param {(name: string) => string | null} [header]
   */
  answered(status, url, header) {
    this.contentType = header?.("content-type") ?? "";
    this.ended(status >= 400);
    // An XHR logs an error if it is asked for a header that another origin has not exposed.
    const isReadable = header && (url || this.url).startsWith(`${location.origin}/`) && this.url.startsWith(`${location.origin}/`);
    const forwarded = isReadable && this.call.write ? pristine(() => FORWARDING.map(header).find(Boolean)) : undefined;
    const serverTiming = isReadable ? (header("server-timing") ?? "") : undefined;
    emit({ type: "response", id: this.id, status, url: url && url !== this.url ? url : undefined, contentType: this.contentType, forwarded, serverTiming });
    if (!header) return;
    this.answeredAt = now();
    if (this.isSubscription) this.release();
    else this.awaitBody();
  }

  /** @param {boolean} badly */
  ended(badly) {
    if (!this.call.done && this.call.write && isOwn(this.cause)) beforeAnswer(this.id);
    this.call.done = true;
    this.call.failed = badly;
    if (this.call.write) digestIfRetried(this);
  }

  get isEventStream() {
    return this.contentType.startsWith("text/event-stream");
  }

  get isRecordStream() {
    return /event-stream|ndjson|jsonl|text\/plain/.test(this.contentType);
  }

  /** An event stream that is only read may be meant never to end. */
  get isSubscription() {
    return this.isEventStream && !this.call.write;
  }

  /** @param {number} [until] */
  awaitBody(until) {
    const earlier = this.release;
    this.release = hold(this.cause, { kind: "stream", what: `the answer from ${this.url}`, until });
    earlier();
  }

  /** @param {string} text A piece of the body. */
  heard(text) {
    if (this.isSubscription && this.cause.epoch && /^[^:\s]/m.test(text)) this.awaitBody(now() + QUIET_MS);
    if (this.isRecordStream && this.call.write && isOwn(this.cause) && /error|^3:/m.test(text)) beforeAnswer(this.id);
  }

  /**
   * @param {string | null} text The body, if it is text.
   * @param {boolean} [cut]
   */
  finished(text, cut) {
    this.isOver = true;
    this.opaqueBody = null;
    if (text !== null) this.body("received", text, cut);
    if (now() - this.answeredAt > STREAMED_MS) emit({ type: "streamed", id: this.id });
    this.release();
  }

  /**
   * @param {string} error
   * @param {boolean} aborted Whether the app itself gave up on it.
   */
  failed(error, aborted) {
    if (!this.call.done) emit({ type: "response", id: this.id, error, aborted, left: isLeaving() });
    else if (!aborted && !isLeaving()) emit({ type: "broke", id: this.id, error });
    this.ended(true);
    this.isOver = true;
    this.opaqueBody = null;
    this.release();
  }

  /**
   * @param {"sent" | "received"} side
   * @param {string} text
   * @param {boolean} [cut]
   */
  body(side, text, cut = false) {
    emit({ type: "body", id: this.id, side, text: text.slice(0, MAX_BODY), cut: cut || text.length > MAX_BODY });
  }
}
