// Says whether a file is the project's own.
"use strict";

const path = require("node:path");
const { fileURLToPath } = require("node:url");

const PROJECT = process.env.RETICLE_TRACE_PROJECT ?? process.env.RETICLE_LINES_OF ?? process.cwd();
const INSIDE = path.join(PROJECT, path.sep);
const TRACER = path.join(__dirname, "..", path.sep);
// Tools keep what they generate in hidden folders, such as .next and .svelte-kit. React Router's .server is the author's.
const NOT_THE_AUTHORS = /(^|\/)(node_modules|\.(?!server\/|client\/|well-known\/)[^/]+)\//;

/** @param {string} file An absolute path. */
function isProjectFile(file) {
  return file.startsWith(INSIDE) && !file.startsWith(TRACER) && !NOT_THE_AUTHORS.test(file.slice(INSIDE.length));
}

/**
 * Return whether a script may hold the project's code, as it is or compiled.
 * @param {string} name
 */
function mayHoldProjectCode(name) {
  const file = pathOf(name);
  if (!file) return /^[\w-]+:\/\//.test(name) && !name.includes("node_modules");
  return file.startsWith(INSIDE) && !file.startsWith(TRACER) && !file.includes("node_modules", INSIDE.length);
}

/**
 * Return the path that a script's name or a source map's source stands for, if it is a file.
 * @param {string} name
 */
function pathOf(name) {
  if (name.startsWith("file:///")) return fileURLToPath(name.replace(/%2f/gi, "/").replace(/%(?![\da-f]{2})/gi, "%25"));
  return name.startsWith("/") ? name.replace(/\?[^/]*$/, "") : undefined;
}

module.exports = { PROJECT, TRACER, isProjectFile, mayHoldProjectCode, pathOf };
