// Puts the hooks in place. None of them records anything until a listener is there.
"use strict";

const { addGap } = require("./core/transport.cjs");

const SHARED = ["./node_options.cjs", "./servers/http.cjs", "./servers/ws.cjs"];
const TRACERS = [
  "./exceptions.cjs",
  "./loggers.cjs",
  "./servers/express.cjs",
  "./servers/fastify.cjs",
  "./drivers/better_sqlite3.cjs",
  "./drivers/libsql.cjs",
  "./drivers/mysql2.cjs",
  "./drivers/node_sqlite.cjs",
  "./drivers/pg.cjs",
  "./drivers/postgres_js.cjs",
  "./drivers/untraced.cjs",
  "./outbound/fetch.cjs",
  "./outbound/files.cjs",
  "./outbound/http.cjs",
  "./outbound/nodemailer.cjs",
  "./outbound/processes.cjs",
  "./outbound/sockets.cjs",
];

function install() {
  const { RETICLE_TRACE_DIR, RETICLE_LINES_FILE } = process.env;
  const parts = [
    ...(RETICLE_TRACE_DIR || RETICLE_LINES_FILE ? SHARED : []),
    ...(RETICLE_TRACE_DIR ? TRACERS : []),
    ...(RETICLE_LINES_FILE ? ["./coverage/counts.cjs"] : []),
  ];
  for (const part of parts) {
    try {
      require(part).install();
    } catch (error) {
      addGap(`the tracer's ${part} could not be loaded (${error})`);
    }
  }
}

module.exports = { install };
