// Shows `exceptions.cjs` what is given to the console, pino and winston. Most frameworks log what they catch.
"use strict";

const { subscribe } = require("node:diagnostics_channel");

const { onClass } = require("./core/classes.cjs");
const { before, currentUnit, safely } = require("./core/context.cjs");
const { dataProperty } = require("./core/values.cjs");
const { reportLogged } = require("./exceptions.cjs");

const PINO_ERROR_LEVEL = 50;

/**
 * Return what is logged, and what its usual fields for an exception hold.
 * @param {any[]} values
 */
function withFields(values) {
  return values.flatMap((value) => [value, dataProperty(value, "err"), dataProperty(value, "error")]);
}

/** @param {any} event */
function onPinoLine(event) {
  const [fields, message, level] = event.arguments;
  if (currentUnit()) safely(() => reportLogged(withFields([fields, message]), level >= PINO_ERROR_LEVEL, onPinoLine));
}

function install() {
  for (const method of ["error", "warn", "log", "info"]) {
    before(console, method, (_console, args, wrapper) => {
      if (currentUnit()) reportLogged(withFields(args), method === "error", wrapper);
    });
  }
  subscribe("tracing:pino_asJson:start", onPinoLine);
  onClass(["_transform", "log", "startTimer", "configure"], (winston) => {
    before(winston, "_transform", (_logger, [info], wrapper) => {
      const values = [info, ...(dataProperty(info, Symbol.for("splat")) ?? [])];
      if (currentUnit()) reportLogged(withFields(values), dataProperty(info, "level") === "error", wrapper);
    });
  });
}

module.exports = { install };
