// node:sqlite. Nothing tells when a built-in module is imported, so it is loaded here.
"use strict";

const { isBuiltin } = require("node:module");

const { before } = require("../core/context.cjs");
const { addGap } = require("../core/transport.cjs");
const { patchDatabase } = require("./sqlite.cjs");

const NAME = "node:sqlite";

/** Load the module, and return it with the warnings that Node gives only the first time. */
function loadQuietly() {
  const { emitWarning } = process;
  /** @type {any[][]} */
  const warnings = [];
  process.emitWarning = (/** @type {any[]} */ ...args) => void warnings.push(args);
  try {
    return { sqlite: require(NAME), warnings };
  } finally {
    process.emitWarning = emitWarning;
  }
}

function install() {
  if (!isBuiltin(NAME)) return;
  const { sqlite, warnings } = loadQuietly();
  const { prototype } = sqlite.DatabaseSync;
  patchDatabase(prototype, { name: NAME, inTransaction: (database) => database.isOpen && database.isTransaction });
  for (const method of warnings.length ? ["prepare", "exec"] : []) {
    before(prototype, method, () => {
      for (const args of warnings.splice(0)) Reflect.apply(process.emitWarning, process, args);
    });
  }
  for (const method of ["createTagStore", "applyChangeset"]) {
    before(prototype, method, () => addGap(`${NAME}'s ${method} is not traced`));
  }
}

module.exports = { install };
