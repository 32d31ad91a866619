// Maps places in served code back to their source. It runs in the page, which has the cookies and can reach the server.

import { nativeFetch, parse, pristine } from "../core/natives.js";
import { emit } from "../core/outbox.js";
import { isLibrary, mayBeLibrary } from "./ownership.js";

const MAX_FRAMES = 60;
const MINIFIED_COLUMN = 1000; // With no map, a place this far along a line is of no use to anyone.

/** @param {string} url */
export async function download(url) {
  if (!url.startsWith("data:")) emit({ type: "ours", url });
  const response = await nativeFetch(url, { signal: AbortSignal.timeout(3000) });
  if (!response.ok) throw new Error(`${response.status}`);
  return { text: await response.text(), header: response.headers.get("SourceMap") };
}

/**
 * Webpack's eval builds keep each module, with its map, in a string inside the bundle.
 * @param {string} url
 */
async function evaluatedModule(url) {
  for (const { src } of [...document.scripts].filter((script) => script.src.startsWith(location.origin))) {
    const { text } = await download(src);
    const end = text.indexOf(`sourceURL=${url}\\n`);
    if (end >= 0) return { text: `//# ${/sourceMappingURL=[^\\]+/.exec(text.slice(text.lastIndexOf("sourceMappingURL=data:", end), end))[0]}` };
  }
  throw new Error("not in any script");
}

/** @param {string} url A data: URL is decoded by hand, since a security policy may forbid fetching it. */
async function mapText(url) {
  if (!url.startsWith("data:")) return (await download(url)).text;
  const data = url.slice(url.indexOf(",") + 1);
  return url.includes(";base64,") ? new TextDecoder().decode(Uint8Array.from(atob(data), (letter) => letter.charCodeAt(0))) : decodeURIComponent(data);
}

/**
 * Nothing is kept between calls: maps change with every hot update.
 * @param {string} url
 * @returns {Promise<object | null>} Null if the script has no map.
 */
async function loadMap(url) {
  // An inline script's address is its page's, and asking for a page again may do something.
  if (url.split("#")[0] === location.href.split("#")[0] || !/\.[cm]?[jt]sx?\b|\.(vue|svelte|astro)\b/.test(url)) return null;
  return mapOf(url, await (url.startsWith("webpack-internal:") ? evaluatedModule(url) : download(url)));
}

/**
 * @param {string} url
 * @param {{text: string, header?: string | null}} script
 */
export async function mapOf(url, { text, header }) {
  const link = header ?? [...text.matchAll(/^\/\/[#@] sourceMappingURL=(\S+)/gm)].pop()?.[1];
  if (!link) return null;
  const address = link.startsWith("data:") ? link : new URL(link, url).href;
  const map = parse(await mapText(address));
  return pristine(() => new (require("./traceMapping.js").AnyMap)(map, address === link && link.startsWith("data:") ? url.split("?")[0] : address));
}

/**
 * @param {{stack: string[]}} request
 * @returns {Promise<{index: number, file: string, line: number} | null>} The first frame that is in the app's own code.
 */
export async function locateSource({ stack }) {
  const maps = new Map();
  for (let index = 0; index < Math.min(stack.length, MAX_FRAMES); index++) {
    const [, url, line, column] = /^(.*):(\d+):(\d+)$/.exec(stack[index]) ?? [];
    if (!url || isLibrary(url)) continue;
    if (!maps.has(url)) maps.set(url, await loadMap(url).catch(() => null));
    const place = pristine(() => original(maps.get(url), url, +line, +column));
    if (place && !mayBeLibrary(place.file.split("?")[0])) return { index, ...place };
  }
  return null;
}

export function original(map, url, line, column) {
  if (!map) return column > MINIFIED_COLUMN ? null : { file: url, line };
  const { originalPositionFor, isIgnored, LEAST_UPPER_BOUND } = require("./traceMapping.js");
  const needle = { line, column: Math.max(column - 1, 0) };
  let place = originalPositionFor(map, needle);
  if (!place.source) place = originalPositionFor(map, { ...needle, bias: LEAST_UPPER_BOUND });
  return place.source && !isIgnored(map, place.source) ? { file: place.source, line: place.line } : null;
}
