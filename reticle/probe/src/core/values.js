// Turns the app's values into bounded JSON and bounded text.

import { stringify } from "./natives.js";

/**
 * @param {string} text
 * @param {number} length
 */
export const clip = (text, length) => (text.length > length ? `${text.slice(0, length)}…` : text);

/** @param {string} text White space and nbsp collapse, accents are composed, and characters that take no room are dropped. */
export const tidy = (text) =>
  text
    .normalize()
    .replace(/[\0-\x08\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069]/g, "")
    .replace(/\s+/g, " ")
    .trim();

/**
 * @param {any} value
 * @param {number} depth
 * @param {number} [nodes]
 * @returns {{value: any, cut: boolean}}
 */
export function plain(value, depth, nodes = 5000) {
  const ancestors = new Set();
  let cut = false;

  function copy(item, left) {
    nodes--;
    if (typeof item === "string" && item.length > 20_000) return (cut = true), clip(item, 20_000);
    if (typeof item === "function") return "[function]";
    if (typeof item === "bigint" || typeof item === "symbol") return String(item);
    if (item === null || typeof item !== "object") return item ?? null;
    if (item instanceof Date) return isNaN(+item) ? null : item.toISOString();
    if (item instanceof Error) return `${item.name}: ${item.message}`;
    if (item instanceof Node) return `<${item.nodeName.toLowerCase()}>`;
    if (item.$$typeof) return "[element]";
    if (ancestors.has(item)) return "[circular]";
    const listed = Array.isArray(item) || item instanceof Set;
    const entries = listed ? [...item].entries() : item instanceof Map ? item : Object.entries(item);
    if (!left) return (cut = true), listed ? `[${item.length ?? item.size} items]` : "{…}";
    ancestors.add(item);
    const result = listed ? [] : {};
    for (const [key, inner] of entries) {
      if (nodes <= 0 && (cut = true)) break;
      if (listed || typeof inner !== "function") result[String(key)] = copy(inner, left - 1);
    }
    ancestors.delete(item);
    return result;
  }

  return { value: copy(value, depth), cut };
}

/** @param {any} value As a console shows it. */
export function shown(value) {
  if (typeof value === "string") return value;
  try {
    const copied = value === undefined ? "undefined" : plain(value, 4, 100).value;
    return typeof copied === "string" ? copied : stringify(copied);
  } catch {
    return "[unreadable]";
  }
}
