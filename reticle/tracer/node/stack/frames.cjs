// Finds the project's own frames, on the stack and in an exception's text.
"use strict";

const path = require("node:path");

const { TRACER, isAuthorsSource, mayHoldProjectCode, pathOf } = require("./project.cjs");
const { authorsPlace } = require("./source_maps.cjs");

const MAX_FRAMES = 8;
const MAX_CACHED = 10_000;
const STACK_DEPTH = 20;
const FRAME_LINE = /^\s+at (?:async )?(?:.*? \()??((?:[\w-]+:\/\/|\/)(?:(?! \().)*?|[^\s(]+?):(\d+):(\d+)\)?(?: \{)?$/;

/** @typedef {import("./source_maps.cjs").Frame} Frame */
/** @typedef {{stack?: any, sites?: any[]}} Capture */

const NativeError = Error;
const { captureStackTrace, prepareStackTrace: nodesFormatter } = Error;
/** @type {(error: Error, sites: NodeJS.CallSite[]) => unknown} */
const keepSites = (_error, sites) => sites;
/** @type {Map<string, boolean>} */
const candidates = new Map();
/** @type {Map<string, {hash: string, places: Map<number, Frame | undefined>}>} By a script's name, and by position. */
const scripts = new Map();

/**
 * Capture the stack, or nothing if it is full or Error is frozen. Each frame costs the same, also one that is left out.
 * @param {Function} above This function's frame, and those that it called, are left out.
 * @param {number} [depth]
 * @returns {Capture}
 */
function capture(above, depth = STACK_DEPTH) {
  const holder = {};
  const limit = NativeError.stackTraceLimit;
  try {
    NativeError.stackTraceLimit = depth;
    captureStackTrace(holder, above);
  } catch {
    // The holder stays empty.
  }
  if (NativeError.stackTraceLimit !== limit) NativeError.stackTraceLimit = limit;
  return holder;
}

/**
 * @param {Capture} captured
 * @returns {any[]} V8's call sites.
 */
function sitesOf(captured) {
  const formatter = Error.prepareStackTrace;
  Error.prepareStackTrace = keepSites;
  try {
    const sites = captured.stack;
    return Array.isArray(sites) ? sites : [];
  } finally {
    Error.prepareStackTrace = formatter;
  }
}

/** @param {string} name */
function isCandidate(name) {
  let answer = candidates.get(name);
  if (answer === undefined) {
    if (candidates.size > MAX_CACHED) candidates.clear();
    answer = mayHoldProjectCode(name);
    candidates.set(name, answer);
  }
  return answer;
}

/**
 * Return the places that have been found in this version of a script.
 * @param {string} name
 * @param {string} hash
 */
function placesIn(name, hash) {
  let script = scripts.get(name);
  if (script?.hash !== hash) {
    if (scripts.size > MAX_CACHED) scripts.clear();
    scripts.set(name, (script = { hash, places: new Map() }));
  }
  return script.places;
}

/** @param {any} site */
function frameAt(site) {
  const name = site.getScriptNameOrSourceURL();
  if (!name || !isCandidate(name)) return undefined;
  const hash = site.getScriptHash?.(); // Node 18 has none.
  const places = hash ? placesIn(name, hash) : undefined;
  const position = site.getPosition();
  if (places?.has(position)) return places.get(position);
  const place = authorsPlace(name, site.getLineNumber(), site.getColumnNumber(), { hash, isEvaluated: site.isEval() });
  places?.set(position, place);
  return place;
}

/**
 * Return the project's frames in a captured stack, innermost first.
 * @param {Capture} captured
 * @returns {Frame[]}
 */
function framesOf(captured) {
  const frames = [];
  for (const site of sitesOf(captured)) {
    const frame = frameAt(site);
    if (frame) frames.push(frame);
    if (frames.length === MAX_FRAMES) break;
  }
  return frames;
}

/**
 * Return who made the current call, leaving out Node itself and those who only await its result.
 * @param {Function} above
 * @param {number} [depth]
 * @returns {{kind: "project" | "library for project" | "library" | "nobody", frame?: Frame}}
 */
function caller(above, depth) {
  let isThroughLibrary = false;
  for (const site of sitesOf(capture(above, depth))) {
    const name = site.getScriptNameOrSourceURL();
    if (site.isAsync()) break;
    if (!name || name.startsWith("node:") || name.startsWith(TRACER)) continue;
    const frame = frameAt(site);
    if (frame) return { kind: isThroughLibrary ? "library for project" : "project", frame };
    isThroughLibrary = true;
  }
  return { kind: isThroughLibrary ? "library" : "nobody" };
}

/**
 * Return the project's frames in the text of a stack.
 * @param {string} text
 * @param {boolean} isRewritten Whether a dev server is known to have mapped its positions.
 * @returns {Frame[]}
 */
function framesInText(text, isRewritten) {
  // Whoever replaces the formatter does so to map positions. A script that is named after its source gives no other sign.
  const isMapped =
    isRewritten || Error.prepareStackTrace !== nodesFormatter || Reflect.get(process, "sourceMapsEnabled");
  const frames = [];
  for (const row of text.split("\n", 200)) {
    const [, written, line, column] = (row.length < 2000 && FRAME_LINE.exec(row)) || [];
    const name = written && (/^(\/|[\w-]+:)/.test(written) ? written : path.resolve(written));
    if (!name || !isCandidate(name)) continue;
    const file = pathOf(name);
    const isSource = file && isAuthorsSource(file);
    /** @type {Frame | undefined} */
    const frame =
      isSource && isMapped
        ? [file, Number(line), Number(column)]
        : authorsPlace(name, Number(line), Number(column), { isEvaluated: isEvaluated(name) });
    if (frame) frames.push(frame);
    if (frames.length === MAX_FRAMES) break;
  }
  return frames;
}

/**
 * Return whether a script was evaluated by a dev server. Node names an ES module by its URL, and keeps the others.
 * @param {string} name
 */
function isEvaluated(name) {
  return !name.startsWith("file:") && !(name in require.cache);
}

module.exports = { caller, capture, framesInText, framesOf };
