// Has V8 count which parts of the project's scripts run, and appends the counts to a file beside RETICLE_LINES_FILE.
// A dev server keeps its compiled scripts in memory or overwrites them, so each script's text and map go there too.
"use strict";

const { appendFileSync } = require("node:fs");
const { Session } = require("node:inspector");
const { setTimeout } = require("node:timers");
const { threadId } = require("node:worker_threads");

const { before, runIn, safely } = require("../core/context.cjs");
const { timestamp } = require("../core/transport.cjs");
const { onUnitEnd } = require("../core/units.cjs");
const { isProjectFile, mayHoldProjectCode, pathOf } = require("../stack/project.cjs");
const { readMap, sourceFile } = require("../stack/source_maps.cjs");
const { takeSkips, unmeasuredParts, watchThrows } = require("./throws.cjs");

const FILE = `${process.env.RETICLE_LINES_FILE}-node-${process.pid}-${threadId}`;
const MAX_FILE_BYTES = 256 * 2 ** 20;
const IDLE_MS = 1000; // How often work outside any unit is collected, while it runs new code.
const MAX_IDLE_MS = 8000;

/** @typedef {import("../stack/source_maps.cjs").ParsedScript} ParsedScript */

const session = new Session();
/** @type {Map<string, ParsedScript & {loadedAt: number}>} Scripts that have not been looked at, by their ids. */
const unread = new Map();
/** @type {Map<string, {text: string, written: Map<string, number>}>} Those that hold the project's code. */
const measured = new Map();
let bytesWritten = 0;

/**
 * Return the inspector's answer, which comes at once in its own thread.
 * @param {string} method
 * @param {object} [params]
 */
function ask(method, params) {
  /** @type {any} */
  let answer;
  session.post(method, params, (_error, result) => (answer = result));
  return answer;
}

function install() {
  session.connect();
  session.on("Debugger.scriptParsed", ({ params }) => {
    if (!mayHoldProjectCode(params.url)) return;
    // Each pause takes time, which a process that runs none of the project's code, such as npm, is spared.
    if (!unread.size && !measured.size) ask("Debugger.setPauseOnExceptions", { state: "all" });
    unread.set(params.scriptId, { ...params, loadedAt: timestamp() });
  });
  ask("Profiler.enable");
  ask("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
  ask("Debugger.enable");
  watchThrows(session, (scriptId) => unread.has(scriptId) || measured.has(scriptId));
  onUnitEnd((unit) => void (unit.isForAsset || collect()));
  before(process, "emit", (_process, [event]) => void (event === "exit" && collect()));
  collectWhenIdle(IDLE_MS);
}

/** @param {number} delay */
function collectWhenIdle(delay) {
  const tick = () => collectWhenIdle(safely(collect) ? IDLE_MS : Math.min(2 * delay, MAX_IDLE_MS));
  runIn(undefined, setTimeout, null, [tick, delay]).unref();
}

/**
 * Name a map's sources by their paths, and return whether any is the project's own.
 * @param {any} map
 * @param {string} url The script's.
 * @returns {boolean}
 */
function resolveSources(map, url) {
  if (map.sections) return map.sections.filter((/** @type {any} */ part) => resolveSources(part.map, url)).length > 0;
  const root = map.sourceRoot ? map.sourceRoot.replace(/\/?$/, "/") : "";
  map.sources = map.sources.map((/** @type {string} */ source) => sourceFile(root + source, url));
  map.sourceRoot = undefined;
  return map.sources.some(isProjectFile);
}

/**
 * Return the record of a script, if it holds any of the project's code.
 * @param {ParsedScript & {loadedAt: number}} script
 */
function describe({ scriptId, url, sourceMapURL, loadedAt }) {
  const mapText = readMap(url, sourceMapURL);
  const map = mapText ? JSON.parse(mapText) : undefined;
  const file = pathOf(url);
  if (map ? !resolveSources(map, url) : sourceMapURL || !file || !isProjectFile(file)) return undefined;
  const text = ask("Debugger.getScriptSource", { scriptId })?.scriptSource;
  return text && { script: scriptId, path: file ?? "", loadedAt, text, map };
}

/** Return the records of the scripts that have loaded since the last time. */
function newScripts() {
  const records = [];
  for (const script of unread.values()) {
    const record = safely(() => describe(script));
    if (!record) continue;
    measured.set(script.scriptId, { text: record.text, written: new Map() });
    records.push(record);
  }
  unread.clear();
  return records;
}

/** Return the records of the counts since the last time. Those that have been written before go by their number. */
function newCounts() {
  const records = [];
  const skips = takeSkips();
  for (const { scriptId, functions } of measured.size ? ask("Profiler.takePreciseCoverage").result : []) {
    const script = measured.get(scriptId);
    if (!script) continue;
    const skipped = skips.filter((skip) => skip.from.scriptId === scriptId);
    functions.push(...unmeasuredParts(skipped, functions, script.text));
    const summary = JSON.stringify(functions, (key, value) => (key === "count" ? Math.min(value, 1) : value));
    const isNew = !script.written.has(summary);
    if (isNew) script.written.set(summary, script.written.size);
    records.push({
      script: scriptId,
      at: timestamp(),
      number: script.written.get(summary),
      functions: isNew ? functions : undefined,
    });
  }
  return records;
}

/** Write what has run since the last time, and return whether any of it was new. */
function collect() {
  const records = [...newScripts(), ...newCounts()];
  const lines = records.map((record) => `${JSON.stringify(record)}\n`).join("");
  bytesWritten += lines.length;
  if (lines && bytesWritten <= MAX_FILE_BYTES) append(lines);
  return records.some((record) => "text" in record || record.functions);
}

/** @param {string} lines */
function append(lines) {
  try {
    runIn(undefined, appendFileSync, null, [FILE, lines, { mode: 0o600 }]);
  } catch {
    // The run's folder has been cleared away.
  }
}

module.exports = { install };
