// libsql's synchronous API, which @libsql/client also uses for a local file.
"use strict";

const { onModule } = require("../core/modules.cjs");
const { patchDatabase } = require("./sqlite.cjs");

function install() {
  onModule(/\/node_modules\/libsql\/index\.js$/, ({ exports: Database }) => {
    // To ask a closed database ends the process.
    patchDatabase(Database.prototype, {
      name: "libsql",
      statementsOutliveClose: true,
      inTransaction: (database) => database.open && database.inTransaction,
    });
  });
}

module.exports = { install };
