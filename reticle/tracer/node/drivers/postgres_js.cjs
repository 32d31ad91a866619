// postgres.js, whose queries are promises that run once they are awaited.
"use strict";

const { onClass } = require("../core/classes.cjs");
const { before, currentUnit } = require("../core/context.cjs");
const { expectProtocol } = require("../outbound/sockets.cjs");
const { capture } = require("../stack/frames.cjs");
const { WRITES } = require("./pg.cjs");
const { Connection, Statement, connectionOf } = require("./statements.cjs");

// What the driver itself asks as it connects.
const TYPE_LOOKUP = /^\s*select\b[^;]{0,500}\bfrom pg_catalog\.pg_type\b/;

/** @type {WeakMap<object, import("../stack/frames.cjs").Capture>} Where each query was written. */
const calls = new WeakMap();

function install() {
  onClass(["handle", "cursor", "describe", "simple", "execute"], patchQuery, (query, hook) => {
    calls.set(query, capture(hook));
  });
}

/** @param {any} prototype */
function patchQuery(prototype) {
  expectProtocol("postgres");
  before(prototype, "handle", (query) => {
    if (query.executed || query.onlyDescribe || TYPE_LOOKUP.test(query.strings[0])) return;
    if (query.parts) for (const part of query.parts) watch(part, query);
    else watch(query, query);
  });
}

/**
 * @param {any} query
 * @param {any} whole The batch that it is part of, or itself.
 */
function watch(query, whole) {
  const statement = new Statement(currentUnit()).locateIn(calls.get(query) ?? {});
  /** @param {any} result */
  const resultOf = (result) => (whole === query ? result : result[whole.parts.indexOf(query)]);
  before(whole, "resolve", (_query, [result]) => finish(statement, query, null, resultOf(result)));
  before(whole, "reject", (_query, [error]) => finish(statement, query, error, null));
}

/** @param {InstanceType<typeof Statement>} statement @param {any} query @param {any} error @param {any} result */
function finish(statement, query, error, result) {
  // Version 4 has `built`. A query that could not be built has only its template.
  const text = query.built?.text ?? query.string ?? query.strings.join("?");
  statement.describe(text, query.built?.values ?? (query.string ? query.parameters : query.args));
  const connection = query.state ? connectionOf(query.state, "postgres.js") : new Connection();
  const aborts = connection.isOpen && Boolean(error?.severity);
  const results = result?.command || !Array.isArray(result) ? [result] : result;
  const writes = results.filter((part) => WRITES.includes(part?.command));
  const rows = writes.length ? writes.reduce((sum, part) => sum + part.count, 0) : undefined;
  statement.finish(connection, statement.leavesOpen(connection.isOpen, Boolean(error)), { error, rows, aborts });
}

module.exports = { install };
