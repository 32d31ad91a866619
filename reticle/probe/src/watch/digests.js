// Tells whether a write repeats one that failed, where their bodies are too large or too binary to compare as text.
// Reading a file is costly, so nothing is read until a write has failed.

import { emit } from "../core/outbox.js";
import { hold } from "../core/pending.js";

/** @typedef {import("./requests.js").Exchange} Exchange */

const MAX_BYTES = 64 * 1024 * 1024;
const MAX_ROUTES = 200;
const { arrayBuffer } = Blob.prototype;

/** @type {Set<string>} */
const failedRoutes = new Set();

/**
 * @param {any} body
 * @returns {Promise<string | undefined>} Its size and its FNV-1a hash. Of a form, those of its files.
 */
async function digestOf(body) {
  const blob = new Blob(
    body instanceof FormData ? [...body.values()].filter((value) => value instanceof Blob) : [body],
  );
  if (blob.size > MAX_BYTES) return undefined;
  const bytes = new Uint8Array(await arrayBuffer.call(blob));
  let hash = 0x811c9dc5;
  for (let at = 0; at < bytes.length; at++) hash = Math.imul(hash ^ bytes[at], 0x01000193);
  return `${bytes.length}:${hash >>> 0}`;
}

/** @param {Exchange} exchange A write that has just been answered, or has failed. */
export async function digestIfRetried({ id, call, cause, opaqueBody }) {
  if (!opaqueBody || !(call.failed || failedRoutes.has(call.route))) return;
  if (failedRoutes.size > MAX_ROUTES) failedRoutes.clear();
  failedRoutes.add(call.route);
  const release = hold(cause, { kind: "task", what: "the reading of a request's body" });
  try {
    emit({ type: "digest", id, digest: await digestOf(await opaqueBody) });
  } catch {
    // A file that has changed on disk cannot be read, and so stays unknown.
  } finally {
    release();
  }
}
