// What fetch, XHR and beacons have in common: a request's start, its answer and its bodies, as events.

import { isOwn } from "../core/cause.js";
import { requestCause } from "../core/loops.js";
import { shielded, then } from "../core/natives.js";
import { emit, isLeaving } from "../core/outbox.js";
import { hold } from "../core/pending.js";
import { causeOfCall } from "../dev/calls.js";

export const MAX_BODY = 256 * 1024;
const READS = /^(GET|HEAD|OPTIONS)$/;
// GraphQL and JSON-RPC send everything to one URL, and say in the body what it is.
const OPERATION = /"(?:operationName|method|query(?=":"(?:query|mutation|\{)))":"([^"(]{1,60})/;
const PARTING = /^(beforeunload|pagehide|unload|visibilitychange)$/;
const blobText = Blob.prototype.text;
let made = 0;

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

export class Exchange {
  /**
   * @param {"fetch" | "xhr" | "beacon"} via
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
    this.call = { route: `${method} ${url.origin}${url.pathname} ${operation}`, signature: `${url.href} ${sent?.slice(0, 500)}`, write: !READS.test(method) };
    this.cause = requestCause(causeOfCall(url), this.call, prepared);
    this.release = hold(this.cause, { kind: "request", what: `${method} ${url.href}` });
    const { epoch, loose, stack } = this.cause;
    const parting = PARTING.test(window.event?.type);
    emit({ type: "request", id: this.id, epoch, via, method, url: url.href, repeat: loose, keepalive, parting, stack: isOwn(this.cause) ? stack : undefined });
    if (sent !== null) this.body("sent", sent);
    else if (body instanceof Blob) then(blobText.call(body.slice(0, MAX_BODY + 1)), (text) => this.body("sent", text));
  }

  /** @type {(...args: ConstructorParameters<typeof Exchange>) => Exchange | undefined} Gives nothing for data:, blob: or a bad URL. */
  static open = shielded((via, method, address, body, more) => (/^(data|blob):/.test(address) ? undefined : new Exchange(via, method, address, body, more)));

  /**
   * @param {number} status 0 if the page may not know it.
   * @param {string} url Where any redirects led.
   */
  answered(status, url) {
    this.call.done = true;
    this.call.failed = status >= 400;
    emit({ type: "response", id: this.id, status, url: url && url !== this.url ? url : undefined });
  }

  /**
   * @param {string} error
   * @param {boolean} aborted Whether the app itself gave up on it.
   */
  failed(error, aborted) {
    this.call.done = this.call.failed = true;
    emit({ type: "response", id: this.id, error, aborted, left: isLeaving() });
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
