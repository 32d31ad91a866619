// Reports exceptions: those that nothing caught, those that a framework caught, and those that were logged.
"use strict";

const { before, currentUnit, throwingUnit } = require("./core/context.cjs");
const transport = require("./core/transport.cjs");
const { cut, dataProperty, describeError, isError } = require("./core/values.cjs");
const { caller, framesInText } = require("./stack/frames.cjs");

const MAX_IN_UNIT = 50;
const MAX_STACK_CHARACTERS = 50_000;
const BUGS = ["TypeError", "ReferenceError", "RangeError"];
const CANCELLATIONS = ["ABORT_ERR", "ERR_STREAM_PREMATURE_CLOSE"];
const STACK_IN_TEXT =
  /^ *(?:\[[^\]\n]*\] *)?(\w*(?:Error|Exception))(?: \[\w+\])?: ?(.*(?:\n(?!\s+at ).*){0,20})\n\s+at /m;

/** @typedef {InstanceType<typeof import("./core/units.cjs").Unit>} Unit */
/** @typedef {import("./stack/frames.cjs").Frame} Frame */
/** @typedef {{key: string, type: string, message: string, frames: Frame[]}} Raised */

/** @type {WeakMap<object, Raised>} As first seen, since a dev server may rewrite a stack later. */
const seen = new WeakMap();
/** @type {WeakMap<Unit, Raised[]>} */
const raisedIn = new WeakMap();
let keyCount = 0;

function install() {
  // A listener would change what Node does about an exception, so the events are only watched.
  before(process, "emit", (_process, [event, error]) => {
    if (event === "uncaughtExceptionMonitor" || event === "unhandledRejection") reportUncaught(error);
    else if (event === "exit") transport.flushAtExit();
  });
}

/** @param {any} error @returns {Raised} */
function raisedOf(error) {
  const known = seen.get(error);
  if (known) return known;
  const stack = isError(error) && typeof error.stack === "string" ? error.stack.slice(-MAX_STACK_CHARACTERS) : "";
  // Vite leaves the stack enumerable when it has mapped it.
  const frames = stack ? framesInText(stack, Object.prototype.propertyIsEnumerable.call(error, "stack")) : [];
  const raised = { key: `${process.pid}-${++keyCount}`, ...describeError(error), frames };
  if (Object(error) === error) seen.set(error, raised);
  return raised;
}

/**
 * Return the exception whose stack is in a text, as some frameworks and apps log `error.stack`.
 * @param {string} text
 * @param {Unit} unit
 * @param {boolean} isByFramework
 * @returns {Raised | undefined}
 */
function raisedInText(text, unit, isByFramework) {
  const bare = require("node:util").stripVTControlCharacters(cut(text, MAX_STACK_CHARACTERS));
  const match = STACK_IN_TEXT.exec(bare);
  if (!match) return undefined;
  const message = cut(match[2], 1000);
  const known = raisedIn.get(unit)?.find((raised) => raised.message === message);
  const frames = () => framesInText(bare.slice(match.index), isByFramework);
  return known ?? { key: `${process.pid}-${++keyCount}`, type: match[1], message, frames: frames() };
}

/**
 * Return whether something is thrown to redirect, to refuse a request or to cancel, and so is no fault.
 * @param {any} error
 */
function isControlFlow(error) {
  const status = dataProperty(error, "status") ?? dataProperty(error, "statusCode");
  const { type, message } = describeError(error);
  const code = dataProperty(error, "code");
  return (
    (status >= 300 && status < 500 && !dataProperty(error, "response")) || // With a response, it is another service's.
    /^(NEXT_|DYNAMIC_SERVER_USAGE|BAILOUT_TO)/.test(dataProperty(error, "digest")) ||
    ["Response", "AbortError", "ResponseAborted"].includes(type) ||
    CANCELLATIONS.includes(code) ||
    (code === "ECONNRESET" && message === "aborted")
  );
}

/** @param {Unit} unit @param {Raised} raised @returns {boolean} Whether the unit has room for it. */
function admit(unit, raised) {
  const earlier = raisedIn.get(unit) ?? [];
  if (earlier.length >= MAX_IN_UNIT) return false;
  raisedIn.set(unit, [...earlier, raised]);
  return true;
}

/** @param {Unit | undefined} unit @param {Raised} raised @param {"uncaught" | "logged"} how @param {Frame} [caughtAt] */
function send(unit, raised, how, caughtAt) {
  transport.send({ t: "raised", id: unit?.id ?? null, at: transport.timestamp(), how, ...raised, caughtAt });
}

/** @param {any} error */
function reportUncaught(error) {
  const unit = throwingUnit();
  if (!transport.findListeners() || isControlFlow(error)) return;
  send(unit, raisedOf(error), "uncaught");
  transport.flush();
}

/**
 * Report an exception that a framework gave to an error handler. Apps also refuse input that way, so it counts only
 * if the answer is a 5xx, or if it is a bug in the project's code and the answer does not refuse the request.
 * @param {any} error
 */
function reportHandled(error) {
  const unit = currentUnit();
  if (!unit || isControlFlow(error)) return;
  const raised = raisedOf(error);
  if (raisedIn.get(unit)?.includes(raised) || !admit(unit, raised)) return;
  const isBug = BUGS.includes(raised.type) && raised.frames.length > 0;
  const wasAnswered = unit.status !== undefined;
  unit.defer(() => {
    const status = unit.status ?? 0;
    if (status >= 500 || wasAnswered || (isBug && status < 400)) send(unit, raised, "uncaught");
  });
}

/**
 * Report the exceptions among what is being logged.
 * @param {any[]} values
 * @param {boolean} isAtErrorLevel
 * @param {Function} hook The tracer's outermost function on the stack.
 */
function reportLogged(values, isAtErrorLevel, hook) {
  const unit = currentUnit();
  const error = unit && values.find(isError);
  const text = values.find((value) => typeof value === "string" && value.includes("    at "));
  if (!unit || (!error && !text) || (error && isControlFlow(error))) return;
  const { kind, frame } = caller(hook, 30);
  const isByFramework = kind === "library"; // With `.catch(console.error)`, nobody is on the stack.
  if (isByFramework && !isAtErrorLevel) return;
  const raised = error ? raisedOf(error) : raisedInText(text, unit, isByFramework);
  // A library may make an exception within the project's call, only to print a warning with a stack.
  const isWarning = frame && String(raised?.frames[0]) === String(frame);
  if (!raised || isWarning || !admit(unit, raised)) return;
  if (!isByFramework) send(unit, raised, "logged", frame);
  unit.defer(() => {
    const status = unit.status ?? 0;
    const isRefusal = status >= 400 && status < 500;
    if (status >= 500 || (isByFramework && raised.frames.length && !isRefusal)) send(unit, raised, "uncaught");
  });
}

module.exports = { install, reportHandled, reportLogged };
