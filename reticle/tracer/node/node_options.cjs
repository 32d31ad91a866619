// Keeps the tracer's place in NODE_OPTIONS from breaking a child process.
// Next 15 rewrites NODE_OPTIONS for its server, and joins the files of two `--require`s into one name.
"use strict";

const { ChildProcess } = require("node:child_process");
const path = require("node:path");

const { before } = require("./core/context.cjs");

const PRELOAD = path.join(__dirname, "preload.cjs");
const QUOTED_REQUIRE = /--require=("(?:[^"\\]|\\.)*")/g;

/** @param {string} option @param {string} quoted */
function splitJoinedFiles(option, quoted) {
  const others = JSON.parse(quoted).split(PRELOAD);
  if (others.length !== 2 || !others.join("")) return option;
  const files = [others[0].trim(), PRELOAD, others[1].trim()].filter(Boolean);
  return files.map((file) => `--require ${JSON.stringify(file)}`).join(" ");
}

function install() {
  before(ChildProcess.prototype, "spawn", (_child, [{ envPairs = [] }]) => {
    const at = envPairs.findIndex((/** @type {string} */ pair) => pair.startsWith("NODE_OPTIONS="));
    if (at >= 0) envPairs[at] = envPairs[at].replace(QUOTED_REQUIRE, splitJoinedFiles);
  });
}

module.exports = { install };
