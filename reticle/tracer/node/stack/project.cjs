// Says whether a file is the project's own. tests/sources/test_ownership.py holds `isLibrary` to the daemon's answers.
"use strict";

const { closeSync, existsSync, openSync, readSync } = require("node:fs");
const path = require("node:path");
const { fileURLToPath } = require("node:url");

const PROJECT = process.env.RETICLE_TRACE_PROJECT ?? process.env.RETICLE_LINES_OF ?? process.cwd();
// While lines are measured, a sibling package in the same repository counts too.
const ROOTS = [PROJECT, process.env.RETICLE_LINES_OF ?? PROJECT].map((folder) => path.join(folder, path.sep));
const TRACER = path.join(__dirname, "..", path.sep);
const INSTALLED =
  /node_modules|(^|\/)(site-packages|dist-packages|__pypackages__|\.?venv\/(bin|lib|lib64|Lib|Scripts))\//;
// Tools keep what they generate in hidden folders, such as .next and .svelte-kit. React Router's .server is the author's.
const TOOLS_FOLDER = /(^|\/)\.(?!server\/|client\/|well-known\/)[^/]+\//;
const HEAD_BYTES = 1000;
const GENERATED = /@generated\b|\bgenerated\b[^]*\bdo not edit\b/i;

/** @type {Map<string, boolean>} */
const isGenerated = new Map();

/**
 * Return a file's path from the project or its repository, if it is in there.
 * @param {string} file An absolute path.
 */
function innerPath(file) {
  const root = ROOTS.find((folder) => file.startsWith(folder));
  return root && !file.startsWith(TRACER) ? file.slice(root.length) : undefined;
}

/**
 * Return whether a package manager put the file there.
 * @param {string} file
 */
function isLibrary(file) {
  return INSTALLED.test(file);
}

/** @param {string} file An absolute path. */
function isProjectFile(file) {
  const inner = innerPath(file);
  return inner !== undefined && !isLibrary(inner) && !TOOLS_FOLDER.test(inner);
}

/**
 * Return whether a file is one that the author wrote. Some tools generate code beside it, as Prisma does its client.
 * @param {string} file An absolute path.
 */
function isAuthorsSource(file) {
  if (!isProjectFile(file)) return false;
  try {
    if (!isGenerated.has(file)) isGenerated.set(file, looksGenerated(file));
    return !isGenerated.get(file);
  } catch {
    return false; // A source map may name a file that is not here.
  }
}

/**
 * A bundle that has a source map counts as the author's, as the daemon reads the map.
 * @param {string} file
 */
function looksGenerated(file) {
  const head = headOf(file);
  const isMinified = head.length >= HEAD_BYTES && !head.includes("\n");
  return GENERATED.test(head.slice(0, 200)) || (isMinified && !existsSync(`${file}.map`));
}

/** @param {string} file */
function headOf(file) {
  const head = Buffer.alloc(HEAD_BYTES);
  const descriptor = openSync(file, "r");
  try {
    return head.toString("latin1", 0, readSync(descriptor, head));
  } finally {
    closeSync(descriptor);
  }
}

/**
 * Return whether a script may hold the project's code, as it is or compiled.
 * @param {string} name
 */
function mayHoldProjectCode(name) {
  const file = pathOf(name);
  if (!file) return /^[\w-]+:\/\//.test(name) && !isLibrary(name);
  const inner = innerPath(file);
  return inner !== undefined && !isLibrary(inner);
}

/**
 * Return the path that a script's name or a source map's source stands for, if it is a file.
 * @param {string} name
 */
function pathOf(name) {
  if (name.startsWith("file:///")) return fileURLToPath(name.replace(/%2f/gi, "/").replace(/%(?![\da-f]{2})/gi, "%25"));
  return name.startsWith("/") ? name.replace(/\?[^/]*$/, "") : undefined;
}

module.exports = { PROJECT, TRACER, isAuthorsSource, isLibrary, isProjectFile, mayHoldProjectCode, pathOf };
