// The CRC-32 of a socket's message, as zlib computes it. A tracer in the server names the message by it.

import { guarded } from "../core/natives.js";

const POLYNOMIAL = 0xedb88320;
const TABLE = new Uint32Array(256).map((_, byte) => {
  let remainder = byte;
  for (let bit = 0; bit < 8; bit++) remainder = remainder & 1 ? POLYNOMIAL ^ (remainder >>> 1) : remainder >>> 1;
  return remainder;
});

/**
 * @param {string | ArrayBuffer | ArrayBufferView} data
 * @returns {Uint8Array}
 */
function bytesOf(data) {
  if (typeof data === "string") return new TextEncoder().encode(data);
  return ArrayBuffer.isView(data)
    ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength)
    : new Uint8Array(data);
}

/** @type {(data: string | ArrayBuffer | ArrayBufferView | Blob) => number | undefined} A Blob cannot be read at once, and has none. */
export const checksumOf = guarded((data) => {
  if (data instanceof Blob) return undefined;
  const bytes = bytesOf(data);
  let crc = 0xffffffff;
  for (let at = 0; at < bytes.length; at++) crc = TABLE[(crc ^ bytes[at]) & 0xff] ^ (crc >>> 8);
  return (crc ^ 0xffffffff) >>> 0;
});
