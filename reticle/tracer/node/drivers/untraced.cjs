// Names the stores that write from native code or WebAssembly. Those that use a socket are found in `sockets.cjs`.
"use strict";

const { before } = require("../core/context.cjs");
const { onModule } = require("../core/modules.cjs");
const { addGap } = require("../core/transport.cjs");

const PACKAGES = [
  "sqlite3",
  "sql\\.js",
  "oracledb",
  "odbc",
  "duckdb",
  "@duckdb/node-api",
  "lmdb",
  "classic-level",
  "leveldown",
  "realm",
  "@electric-sql/pglite",
  "@tursodatabase/database",
];

function install() {
  onModule(new RegExp(`/node_modules/(${PACKAGES.join("|")})/(?!node_modules/)`), (_module, [, name]) => {
    addGap(`${name} is not traced`);
  });
  onModule(/\/node_modules\/libsql\/promise\.js$/, () => addGap("libsql/promise is not traced"));
  before(process, "dlopen", (_process, [, file]) => {
    if (/query_engine/.test(file)) addGap("Prisma's own query engine is not traced, only its driver adapters are");
  });
}

module.exports = { install };
