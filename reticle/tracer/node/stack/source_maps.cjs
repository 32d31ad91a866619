// Takes a position in a running script back to the author's source.
"use strict";

const { readFileSync, statSync } = require("node:fs");
const Module = require("node:module");
const path = require("node:path");

const { PROJECT, isAuthorsSource, mayHoldProjectCode, pathOf } = require("./project.cjs");

const MAX_CACHED = 500;

/** @typedef {[file: string, line: number, column: number]} Frame */
/** @typedef {{scriptId: string, url: string, hash: string, sourceMapURL?: string}} ParsedScript */

/** @type {Map<string, import("node:module").SourceMap | null>} By a script's name and version. */
const maps = new Map();
/** @type {ParsedScript[]} */
let parsedScripts = [];

/** List the scripts that may hold the project's code. Only the inspector knows of those that a dev server evaluated. */
function listScripts() {
  const session = new (require("node:inspector").Session)();
  parsedScripts = [];
  session.connect();
  session.on("Debugger.scriptParsed", ({ params }) => {
    if (mayHoldProjectCode(params.url)) parsedScripts.push(params);
  });
  session.post("Debugger.enable");
  session.disconnect();
  parsedScripts.sort((first, second) => Number(second.scriptId) - Number(first.scriptId));
}

/**
 * Return the text of the source map that a script names.
 * @param {string} name The script's.
 * @param {string | undefined} mapUrl
 */
function readMap(name, mapUrl) {
  if (mapUrl?.startsWith("data:")) return Buffer.from(mapUrl.slice(mapUrl.indexOf(",") + 1), "base64").toString();
  const file = pathOf(name);
  if (!mapUrl || !file) return undefined;
  const mapFile = path.resolve(path.dirname(file), pathOf(mapUrl) ?? decodeURIComponent(mapUrl));
  return statSync(mapFile, { throwIfNoEntry: false }) ? readFileSync(mapFile, "utf8") : undefined;
}

/**
 * @param {string} name
 * @param {string | undefined} hash Of the script's text. Without it, the newest script of that name is taken.
 */
function mapFromInspector(name, hash) {
  if (!parsedScripts.some((script) => script.hash === hash)) listScripts();
  const namesakes = parsedScripts.filter(({ url }) => (pathOf(url) ?? url) === (pathOf(name) ?? name));
  const script = namesakes.find((candidate) => candidate.hash === hash) ?? namesakes[0];
  const text = readMap(name, script?.sourceMapURL);
  return text ? new Module.SourceMap(JSON.parse(text)) : null;
}

/**
 * @param {string} name
 * @param {string | undefined} hash
 * @param {boolean} isCompiled Whether what runs is known not to be the file on disk.
 */
function mapOf(name, hash, isCompiled) {
  const file = pathOf(name);
  const version = hash ?? (isCompiled && file ? statSync(file, { throwIfNoEntry: false })?.mtimeMs : "");
  const key = `${name} ${version} ${isCompiled}`;
  let map = maps.get(key);
  if (map === undefined) {
    if (maps.size >= MAX_CACHED) maps.clear();
    map = Module.findSourceMap(name) ?? (isCompiled ? mapFromInspector(name, hash) : null);
    maps.set(key, map);
  }
  return map;
}

/** @param {string} source A map's. @param {string} name The script's. */
function sourceFile(source, name) {
  const bundled = /^(?:webpack[\w-]*|turbopack):\/\/[^/]*\/(?:\[project\]\/|\([^)]*\)\/)?([^?]*)/.exec(source);
  if (bundled) return path.resolve(process.cwd(), bundled[1]);
  return pathOf(source) ?? path.resolve(path.dirname(pathOf(name) ?? path.join(PROJECT, "_")), source);
}

/**
 * Return the place in the project's own source for a position in a script, if it has one.
 * @param {string} name
 * @param {number} line
 * @param {number} column
 * @param {{hash?: string, isEvaluated: boolean}} script
 * @returns {Frame | undefined}
 */
function authorsPlace(name, line, column, { hash, isEvaluated }) {
  const file = pathOf(name);
  const map = mapOf(name, hash, isEvaluated || !file || !/\.[cm]?js$/.test(file));
  if (!map) return file && isAuthorsSource(file) ? [file, line, column] : undefined;
  const entry = /** @type {import("node:module").SourceMapping} */ (map.findEntry(line - 1, column - 1));
  if (!entry.originalSource) return undefined;
  const source = sourceFile(entry.originalSource, name);
  return isAuthorsSource(source) ? [source, entry.originalLine + 1, entry.originalColumn + 1] : undefined;
}

module.exports = { authorsPlace, readMap, sourceFile };
