// What all drivers share: a connection's state, and the records of its statements.
"use strict";

const { currentUnit, safely } = require("../core/context.cjs");
const transport = require("../core/transport.cjs");
const { isRecording } = require("../core/units.cjs");
const { cut, errorText, rowOf } = require("../core/values.cjs");
const { capture, framesOf } = require("../stack/frames.cjs");
const { framesOfStatement } = require("../stack/origins.cjs");

const MAX_SQL = 10_000;
const MAX_LISTED = 1000;
const MAX_SUMMED_TEXTS = 200;
const COMMENTS = /^(?:\s|\(|--[^\n]*\n|\/\*[^]*?\*\/)*/;
const CHANGES_ROWS = /^(?:insert|update|delete|replace|merge|with\b[^]*\b(?:insert|update|delete))\b/i;
const ONLY_READS = /^(?:select|with|show|pragma|explain|set|values|describe)\b/i;
const BEGINS = /^(?:begin|start\s+transaction)\b/i;
const ENDS = /^(?:commit|end|abort|rollback(?!\s+(?:\w+\s+)?to\b))\b/i;
const CONTROLS = /^(?:begin|start|commit|end|abort|rollback|savepoint|release)\b/i;

/** @typedef {InstanceType<typeof import("../core/units.cjs").Unit>} Unit */
/** @typedef {import("../stack/frames.cjs").Capture} Capture */
/** @typedef {import("../stack/frames.cjs").Frame} Frame */
/** @typedef {{error?: any, rows?: number | null, aborts?: boolean}} Outcome */
/** @typedef {{t: string, id: string | null, rows?: number | null, times?: number, [key: string]: unknown}} SqlRecord */

/** @type {WeakMap<object, Connection>} */
const connections = new WeakMap();
/** @type {WeakMap<Unit, Set<string>>} */
const summedTexts = new WeakMap();
/** @type {FinalizationRegistry<Connection>} */
const collected = new FinalizationRegistry((connection) => connection.close([]));
const { threadId } = require("node:worker_threads");
let connectionCount = 0;

class Connection {
  constructor() {
    this.id = `${threadId}-${++connectionCount}`;
    this.isOpen = false; // Whether a transaction is.
    /** @type {Unit | undefined} */
    this.lastUnit = undefined;
    /** @type {Map<string, SqlRecord>} */
    this.sums = new Map();
  }

  /** @param {Frame[]} frames */
  close(frames) {
    if (!this.isOpen) return;
    this.isOpen = false;
    this.sendSums();
    const id = this.lastUnit?.id ?? null;
    transport.send({ t: "rollback", id, at: transport.timestamp(), connection: this.id, frames, closed: true });
  }

  /** @param {Function} hook The wrapper of the driver's method that closes it. */
  closeFrom(hook) {
    if (this.isOpen) this.close(framesOf(capture(hook)));
  }

  /** @param {SqlRecord} record @param {Unit} unit */
  addToSums(record, unit) {
    const key = `${unit.id} ${record.open} ${record.error} ${record.sql}`;
    const sum = this.sums.get(key);
    if (!sum) {
      if (!this.sums.size) unit.defer(() => this.sendSums());
      this.sums.set(key, { ...record, times: 1 });
      return;
    }
    sum.times = (sum.times ?? 0) + 1;
    if (typeof sum.rows === "number") sum.rows = typeof record.rows === "number" ? sum.rows + record.rows : null;
  }

  sendSums() {
    for (const sum of this.sums.values()) transport.send(sum);
    this.sums.clear();
  }
}

class Statement {
  /** @param {Unit | undefined} unit */
  constructor(unit) {
    this.unit = unit;
    this.at = transport.timestamp();
    this.isSummed = unit !== undefined && ++unit.statementCount > MAX_LISTED;
    this.needsFrames = true; // One that is only added to a sum does not.
    this.isLocated = false;
    /** @type {Frame[]} */
    this.frames = [];
    this.sql = "";
    this.start = ""; // The text from its first word on.
    this.isCut = false;
    /** @type {ReturnType<typeof rowOf>} */
    this.row = undefined;
    this.isDropped = false;
    this.hasFinished = false;
    this.release = unit?.work.hold("a statement");
  }

  /**
   * Take the statement's text and values, which the app may change later.
   * @param {unknown} sql
   * @param {unknown} parameters
   */
  describe(sql, parameters) {
    const text = typeof sql === "string" ? sql : "";
    this.sql = cut(text, MAX_SQL);
    this.isCut = text.length > MAX_SQL;
    this.start = this.sql.replace(COMMENTS, "");
    // The order of BEGIN, COMMIT and their kin decides what is stored, so they cannot be summed.
    if (this.isSummed && this.unit && this.controlsTransaction) this.isSummed = ++this.unit.controlCount > MAX_LISTED;
    if (!this.isSummed) this.row = rowOf(parameters);
    this.needsFrames = !this.isSummed || this.isFirstOfItsText();
    return this;
  }

  /**
   * Find the project's frames that led to the statement. It never throws.
   * Call it straight from the wrapper: to pass the tracer's own frames can take longer than all the rest.
   * @param {Function} hook The wrapper of the driver's method.
   */
  locate(hook) {
    if (this.needsFrames && !this.isLocated) this.locateIn(capture(hook));
    return this;
  }

  /** @param {Capture} captured The stack of the call that gave the statement. */
  locateIn(captured) {
    this.isLocated = true;
    this.frames = safely(() => (this.unit ? framesOfStatement : framesOf)(captured)) ?? [];
    return this;
  }

  isFirstOfItsText() {
    const unit = /** @type {Unit} */ (this.unit);
    const texts = summedTexts.get(unit) ?? new Set();
    if (texts.has(this.sql)) return false;
    this.isDropped = texts.size >= MAX_SUMMED_TEXTS;
    if (!this.isDropped) summedTexts.set(unit, texts.add(this.sql));
    return !this.isDropped;
  }

  get changesRows() {
    return CHANGES_ROWS.test(this.start);
  }

  get controlsTransaction() {
    return CONTROLS.test(this.start);
  }

  get endsTransaction() {
    return ENDS.test(this.start);
  }

  /**
   * Return whether a transaction is open after this statement, for a driver that does not say.
   * @param {boolean} wasOpen
   * @param {boolean} hasFailed
   */
  leavesOpen(wasOpen, hasFailed) {
    return !this.endsTransaction && (wasOpen || (!hasFailed && BEGINS.test(this.start)));
  }

  /** Let go of a statement that did not run, or that ran as others. */
  abandon() {
    this.hasFinished = true;
    this.release?.();
  }

  /**
   * @param {Connection} connection
   * @param {boolean} isOpen Whether a transaction is open on it now.
   * @param {Outcome} outcome
   */
  finish(connection, isOpen, { error, rows, aborts }) {
    if (this.hasFinished) return;
    this.abandon();
    const { unit } = this;
    const wasOpen = connection.isOpen;
    connection.isOpen = isOpen;
    connection.lastUnit = unit;
    if (!unit && onlyReads(this.start)) return;
    /** @type {SqlRecord} */
    const record = {
      t: "sql",
      id: unit?.id ?? null,
      at: this.at,
      connection: connection.id,
      sql: this.sql,
      cut: this.isCut || undefined,
      values: this.row && [this.row.values],
      valuesCut: this.row?.isCut || this.isSummed || undefined,
      rows: !error && (this.changesRows || rows) ? (rows ?? null) : undefined,
      open: isOpen,
      frames: this.frames,
      error: error ? errorText(error) : undefined,
      aborts: aborts || undefined,
    };
    if (!unit || !this.isSummed) {
      if (connection.sums.size) connection.sendSums();
      transport.send(record);
    } else if (this.isDropped || this.controlsTransaction || wasOpen !== isOpen) {
      unit.gap("it ran too many different statements or transactions to list");
    } else {
      connection.addToSums(record, unit);
    }
  }
}

/** @param {string} start A statement from its first word on. */
function onlyReads(start) {
  return ONLY_READS.test(start) && !CHANGES_ROWS.test(start);
}

/**
 * Return the connection that a driver's object stands for.
 * @param {object} handle
 * @param {string} driver
 */
function connectionOf(handle, driver) {
  let connection = connections.get(handle);
  if (!connection) {
    connections.set(handle, (connection = new Connection()));
    collected.register(handle, connection);
    transport.addDatabase(driver);
  }
  return connection;
}

/**
 * Return a statement that is about to run, or nothing if it is not to be recorded. The caller is to `locate` it.
 * @param {unknown} sql
 * @param {unknown} parameters
 */
function beginStatement(sql, parameters) {
  const unit = currentUnit();
  if (!unit && (typeof sql !== "string" || onlyReads(cut(sql, MAX_SQL).replace(COMMENTS, "")) || !isRecording())) {
    return undefined;
  }
  return new Statement(unit).describe(sql, parameters);
}

module.exports = { Connection, Statement, beginStatement, connectionOf };
