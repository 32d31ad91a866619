// What the three synchronous SQLite drivers share. Each has a database with `prepare` and `exec`, and statements.
"use strict";

const { before, safely } = require("../core/context.cjs");
const { wrap } = require("../core/patch.cjs");
const { beginStatement, connectionOf } = require("./statements.cjs");

const SEVERAL_STATEMENTS = /;\s*\S/;

/**
 * @typedef {object} Driver
 * @property {string} name
 * @property {(database: any) => boolean | undefined} inTransaction
 * @property {boolean} [statementsOutliveClose] A statement keeps the connection, and its locks, until it is collected.
 * @property {(database: any, prepare: Function) => any} [prepareOwn] Prepares `SELECT changes()`, if not as usual.
 */
/** @typedef {InstanceType<typeof import("./statements.cjs").Statement>} Statement */
/** @typedef {{database: any, sql: string, bound?: any[], isRunning: boolean}} Prepared libsql's `all` calls `iterate`. */

/** @type {WeakMap<object, Prepared>} */
const prepared = new WeakMap();
/** @type {WeakSet<object>} */
const patchedPrototypes = new WeakSet();
const CHANGES = "SELECT changes() AS changes";
let isAsking = false; // Whether the statement that is running is the tracer's own.

/**
 * Return the values of a call as one list, or one object if they are named.
 * @param {any[]} args
 */
function parametersOf(args) {
  const [first] = args;
  const isNamed = typeof first === "object" && first !== null && !Array.isArray(first) && !ArrayBuffer.isView(first);
  if (isNamed && args.length === 1) return first;
  return args.some(Array.isArray) ? args.flat() : args;
}

/**
 * @param {any} prototype A database's.
 * @param {Driver} driver
 */
function patchDatabase(prototype, driver) {
  const { prepare } = prototype;
  /** @type {WeakSet<object>} */
  const haveStatements = new WeakSet();

  /** @param {any} database */
  function countChanges(database) {
    if (driver.statementsOutliveClose && !haveStatements.has(database)) return null;
    isAsking = true;
    try {
      return Number((driver.prepareOwn?.(database, prepare) ?? prepare.call(database, CHANGES)).get().changes);
    } catch {
      return null; // The connection is busy.
    } finally {
      isAsking = false;
    }
  }

  /** @param {Statement} statement @param {any} database @param {any} error @param {() => number | null} [count] */
  function finish(statement, database, error, count) {
    const connection = connectionOf(database, driver.name);
    const isOpen = driver.inTransaction(database) ?? statement.leavesOpen(connection.isOpen, Boolean(error));
    const aborts = Boolean(error) && connection.isOpen && !isOpen;
    statement.finish(connection, isOpen, { error, aborts, rows: statement.changesRows ? count?.() : undefined });
  }

  /**
   * Make a call that runs a statement, and record it.
   * @param {Statement | undefined} statement
   * @param {any} database
   * @param {() => any} call
   * @param {(result: any) => number | null} count Gives the rows that it changed.
   */
  function run(statement, database, call, count) {
    let result;
    try {
      result = call();
    } catch (error) {
      if (statement) safely(() => finish(statement, database, error));
      throw error;
    }
    if (statement) safely(() => finish(statement, database, null, () => count(result)));
    return result;
  }

  /** @param {any} statementPrototype */
  function patchStatement(statementPrototype) {
    patchedPrototypes.add(statementPrototype);
    before(statementPrototype, "bind", (self, args) => Object.assign(prepared.get(self) ?? {}, { bound: args }));
    for (const method of ["run", "get", "all", "iterate"]) {
      wrap(statementPrototype, method, (original, self, args, wrapper) => {
        const source = prepared.get(self);
        if (!source || source.isRunning) return Reflect.apply(original, self, args);
        const { database, sql, bound } = source;
        const statement = safely(() => beginStatement(sql, parametersOf(bound ?? args)))?.locate(wrapper);
        /** @param {any} result */
        const count = (result) => {
          if (method === "iterate") return null; // It has not run yet.
          return method === "run" && !/\breturning\b/i.test(sql) ? Number(result.changes) : countChanges(database);
        };
        source.isRunning = true;
        try {
          return run(statement, database, () => Reflect.apply(original, self, args), count);
        } finally {
          source.isRunning = false;
        }
      });
    }
  }

  wrap(prototype, "prepare", (original, database, args, wrapper) => {
    let result;
    try {
      result = Reflect.apply(original, database, args);
    } catch (error) {
      const statement = safely(() => beginStatement(args[0], undefined))?.locate(wrapper);
      if (statement) safely(() => finish(statement, database, error));
      throw error;
    }
    safely(() => {
      connectionOf(database, driver.name);
      haveStatements.add(database);
      prepared.set(result, { database, sql: args[0], isRunning: false });
      if (!patchedPrototypes.has(Object.getPrototypeOf(result))) patchStatement(Object.getPrototypeOf(result));
    });
    return result;
  });
  wrap(prototype, "exec", (original, database, args, wrapper) => {
    safely(() => connectionOf(database, driver.name));
    const statement = safely(() => beginStatement(args[0], undefined))?.locate(wrapper);
    const count = () => (SEVERAL_STATEMENTS.test(args[0]) ? null : countChanges(database));
    return run(statement, database, () => Reflect.apply(original, database, args), count);
  });
  before(prototype, "close", (database, _args, wrapper) => connectionOf(database, driver.name).closeFrom(wrapper));
}

module.exports = { CHANGES, isTracersOwn: () => isAsking, patchDatabase };
