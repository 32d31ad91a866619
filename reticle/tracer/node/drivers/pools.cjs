// Carries a unit, and the statement that it gave to a pool, through the pool's queue to the connection that runs it.
"use strict";

const { callObserved, currentUnit, safely } = require("../core/context.cjs");
const { wrap } = require("../core/patch.cjs");
const { Connection } = require("./statements.cjs");

/** @typedef {InstanceType<typeof import("./statements.cjs").Statement>} Statement */

/** @type {Statement | undefined} The one that a pool is handing on, during that call alone. */
let handedOn;

/** Return the statement that a pool is handing to this call of its connection, if it is. */
function takeFromPool() {
  const statement = handedOn;
  handedOn = undefined;
  return statement;
}

/** @param {Statement | undefined} statement @param {Function} original @param {any} self @param {any[]} args */
function callWith(statement, original, self, args) {
  handedOn = statement;
  try {
    return Reflect.apply(original, self, args);
  } finally {
    takeFromPool()?.abandon();
  }
}

/**
 * @param {any} prototype A pool's.
 * @param {string} acquire The method that waits for a connection.
 * @param {string[]} queries The methods that acquire one and run a statement on it.
 * @param {(args: any[]) => Statement | undefined} begin
 */
function patchPool(prototype, acquire, queries, begin) {
  for (const query of queries) {
    wrap(prototype, query, (original, self, args, wrapper) => {
      const statement = safely(() => begin(args))?.locate(wrapper);
      return callWith(statement, original, self, args);
    });
  }
  wrap(prototype, acquire, (original, self, args) => {
    const statement = takeFromPool();
    const release = currentUnit()?.work.hold("a connection");
    const [callback] = args;
    if (statement && typeof callback === "function") {
      args[0] = (/** @type {any[]} */ ...results) =>
        callWith(results[0] ? undefined : statement, callback, null, results);
    }
    return callObserved(original, self, args, (error) => {
      release?.();
      if (error) statement?.finish(new Connection(), false, { error });
    });
  });
}

module.exports = { patchPool, takeFromPool };
