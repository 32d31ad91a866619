// mysql2: its connection and its pool. Its promise API is built on them.
"use strict";

const { onClass } = require("../core/classes.cjs");
const { before, observedCallback, safely } = require("../core/context.cjs");
const { wrap } = require("../core/patch.cjs");
const { claimSocket } = require("../outbound/sockets.cjs");
const { patchPool, takeFromPool } = require("./pools.cjs");
const { beginStatement, connectionOf } = require("./statements.cjs");

const IN_TRANSACTION = 1; // A bit of the server's status.
const DEADLOCK = 1213; // The server has rolled the transaction back.

/** @typedef {InstanceType<typeof import("./statements.cjs").Statement>} Statement */

/** @type {Statement | undefined} The one for which `query` or `execute` is about to add a command. */
let awaitingCommand;
/** @type {WeakMap<object, unknown>} Why each connection's last PREPARE failed, which its EXECUTE is not told. */
const prepareErrors = new WeakMap();

function install() {
  onClass(["addCommand", "handlePacket", "query", "execute"], patchConnection);
  onClass(["releaseConnection", "getConnection", "_removeConnection", "execute"], (pool) => {
    patchPool(pool, "getConnection", ["query", "execute"], begin);
  });
}

/** @param {any[]} args Those of `query` or `execute`. */
function begin([query, values]) {
  const given = values === undefined || typeof values === "function" ? query?.values : values;
  return beginStatement(query?.sql ?? query, typeof given === "object" || given === undefined ? given : [given]);
}

/** @param {any} prototype */
function patchConnection(prototype) {
  for (const method of ["query", "execute"]) wrap(prototype, method, runStatement);
  for (const method of ["end", "close"]) {
    before(prototype, method, (client, _args, wrapper) => {
      const connection = connectionOf(client, "mysql2");
      // `end` waits for the commands before it, and one of them may commit.
      if (method === "close" || !client._command) connection.closeFrom(wrapper);
    });
  }
  before(prototype, "addCommand", (client, [command], wrapper) => {
    claimSocket(client.stream);
    connectionOf(client, "mysql2");
    if ("parameters" in command || "sql" in command) {
      const statement = awaitingCommand ?? beginStatement(command.statement?.query, command.parameters);
      awaitingCommand = undefined;
      watch(client, command, statement);
      statement?.locate(wrapper); // It has no frames yet if it was prepared, or if its values gave it a new text.
    } else if (command.onResult) {
      command.onResult = observedCallback(command.onResult, (error) => prepareErrors.set(client, error));
    }
  });
}

/** @type {import("../core/patch.cjs").Around} */
function runStatement(original, client, args, wrapper) {
  const statement = takeFromPool() ?? safely(() => begin(args))?.locate(wrapper);
  /** @type {unknown} */
  let error = "the connection is closed";
  awaitingCommand = statement;
  try {
    return Reflect.apply(original, client, args);
  } catch (thrown) {
    error = thrown;
    throw thrown;
  } finally {
    const unsent = awaitingCommand;
    awaitingCommand = undefined;
    const connection = connectionOf(client, "mysql2");
    safely(() => unsent?.finish(connection, connection.isOpen, { error }));
  }
}

/**
 * Return whether a statement's values are also its names or clauses, as in `INSERT INTO ?? SET ?`.
 * @param {Statement} statement
 * @param {any} values
 */
function isShapedByValues(statement, values) {
  /** @param {any} value */
  const expands = (value) => typeof value === "object" && value && !(value instanceof Date || Buffer.isBuffer(value));
  return statement.sql.includes("??") || (statement.sql.includes("?") && [values].flat().some(expands));
}

/** @param {any} client @param {any} command @param {Statement | undefined} statement */
function watch(client, command, statement) {
  const connection = connectionOf(client, "mysql2");
  /** @type {number | undefined} */
  let changed;
  /** @type {boolean | undefined} */
  let isOpen;

  /** @param {any} error */
  function finish(error) {
    const aborts = connection.isOpen && error?.errno === DEADLOCK;
    const returned = statement?.changesRows ? command._rows?.[0]?.length : undefined; // MariaDB's RETURNING.
    const staysOpen = !aborts && !error?.fatal && (isOpen ?? connection.isOpen);
    statement?.finish(connection, staysOpen, { error, aborts, rows: changed ?? returned });
  }

  if (command.onResult) command.onResult = observedCallback(command.onResult, (error) => error && finish(error));
  if (!statement) return;
  const isExecute = "parameters" in command;
  if (!isExecute && isShapedByValues(statement, command.values)) statement.describe(command.sql, undefined);
  before(command, "emit", (_command, [event, value]) => {
    if (event === "result" && value?.serverStatus !== undefined && "affectedRows" in value) {
      changed = (changed ?? 0) + value.affectedRows;
      isOpen = Boolean(value.serverStatus & IN_TRANSACTION);
    } else if (event === "error") {
      finish(value);
    } else if (event === "end") {
      finish(isExecute && !command.statement ? prepareErrors.get(client) : undefined);
    }
  });
}

module.exports = { install };
