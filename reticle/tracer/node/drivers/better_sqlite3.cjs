// better-sqlite3. Its addon is patched, as its transactions go straight there, and no bundler can inline it.
"use strict";

const { onModule } = require("../core/modules.cjs");
const { CHANGES, isTracersOwn, patchDatabase } = require("./sqlite.cjs");

const LOGGER_ARGUMENT = 6;

function install() {
  onModule(/better[-_]sqlite3.*\.node$/, ({ exports: addon }) => {
    patchDatabase(addon.Database.prototype, {
      name: "better-sqlite3",
      inTransaction: (database) => database.inTransaction,
      prepareOwn: (database, prepare) => prepare.call(database, CHANGES, {}, false, false),
    });
    addon.Database = new Proxy(addon.Database, { construct: withQuietLogger });
  });
}

/**
 * Open a database whose `verbose` function is not told of the tracer's own statement.
 * @param {any} Database
 * @param {any[]} args
 */
function withQuietLogger(Database, args) {
  const logger = args[LOGGER_ARGUMENT];
  if (typeof logger === "function") {
    args[LOGGER_ARGUMENT] = /** @this {any} @param {any[]} logged */ function (...logged) {
      return isTracersOwn() ? undefined : Reflect.apply(logger, this, logged);
    };
  }
  return new Database(...args);
}

module.exports = { install };
