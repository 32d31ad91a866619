// node-postgres: its client and its pool.
"use strict";

const { onClass } = require("../core/classes.cjs");
const { before, callObserved, observedCallback, safely } = require("../core/context.cjs");
const { wrap } = require("../core/patch.cjs");
const { addGap } = require("../core/transport.cjs");
const { expectProtocol } = require("../outbound/sockets.cjs");
const { patchPool, takeFromPool } = require("./pools.cjs");
const { beginStatement, connectionOf } = require("./statements.cjs");

const WRITES = ["INSERT", "UPDATE", "DELETE", "MERGE"];

/** @typedef {InstanceType<typeof import("./statements.cjs").Statement>} Statement */

/** @type {WeakMap<object, string>} Each client's transaction status, as the server last gave it. I is for idle. */
const statuses = new WeakMap();

function install() {
  onClass(["_pulseQueryQueue", "query", "connect", "end"], patchClient);
  onClass(["_pulseQueue", "newClient", "connect", "query"], (pool) => patchPool(pool, "connect", ["query"], begin));
}

/** @param {any[]} args Those of `query`. */
function begin([config, values]) {
  const query = config?.cursor ?? config; // pg-query-stream wraps a cursor.
  return beginStatement(query?.text ?? query, Array.isArray(values) ? values : query?.values);
}

/** @param {any} prototype */
function patchClient(prototype) {
  expectProtocol("postgres");
  wrap(prototype, "connect", (original, client, args) => {
    safely(() => watch(client));
    return callObserved(original, client, args, () => {});
  });
  before(prototype, "end", (client, _args, wrapper) => connectionOf(client, "pg").closeFrom(wrapper));
  wrap(prototype, "query", (original, client, args, wrapper) => {
    const statement = takeFromPool() ?? safely(() => begin(args))?.locate(wrapper);
    /** @type {(error: any, result?: any) => void} */
    const observe = (error, result) => statement && finish(statement, client, error, result);
    const [config] = args;
    if (typeof config?.submit === "function") {
      safely(() => watchSubmittable(config, observe));
      const at = args.findIndex((argument) => typeof argument === "function");
      if (at > 0) args[at] = observedCallback(args[at], () => {});
      return Reflect.apply(original, client, args);
    }
    if (typeof config?.callback === "function" && !args.some((argument) => typeof argument === "function")) {
      const callback = { value: observedCallback(config.callback, observe), enumerable: true, writable: true };
      args[0] = Object.create(Object.getPrototypeOf(config), { ...Object.getOwnPropertyDescriptors(config), callback });
      return Reflect.apply(original, client, args);
    }
    return callObserved(original, client, args, observe);
  });
}

/** @param {any} client */
function watch(client) {
  const connection = connectionOf(client, "pg");
  if (!client.connection) return addGap("pg-native is not traced");
  before(client.connection, "emit", (_connection, [event, message]) => {
    if (event === "readyForQuery") statuses.set(client, message.status);
    else if (event === "end") connection.close([]);
  });
}

/**
 * Watch a cursor, a stream or a Query object, which the client calls as the answer comes.
 * @param {any} query
 * @param {(error: any, result?: any) => void} observe
 */
function watchSubmittable(query, observe) {
  /** @type {{command: string, rowCount: number}[]} */
  const results = [];
  before(query, "handleCommandComplete", (_query, [{ text }]) => {
    results.push({ command: text.split(" ")[0], rowCount: Number(text.split(" ").at(-1)) });
  });
  before(query, "handlePortalSuspended", () => observe(null, results));
  before(query, "handleReadyForQuery", () => observe(null, results));
  before(query, "handleError", (_query, [error]) => observe(error));
}

/** @param {Statement} statement @param {any} client @param {any} error @param {any} result */
function finish(statement, client, error, result) {
  const connection = connectionOf(client, "pg");
  const isOpen = (statuses.get(client) ?? "I") !== "I";
  if (error) {
    // The error comes before the new status. Only the server's errors have a severity.
    const staysOpen = statement.leavesOpen(isOpen, true);
    return statement.finish(connection, staysOpen, { error, aborts: isOpen && Boolean(error.severity) });
  }
  const writes = (Array.isArray(result) ? result : [result]).filter((part) => WRITES.includes(part?.command));
  const rows = writes.length ? writes.reduce((sum, part) => sum + part.rowCount, 0) : undefined;
  statement.finish(connection, isOpen, { rows });
}

module.exports = { WRITES, install };
