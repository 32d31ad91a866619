// Finds the code that exceptions skipped. V8 counts a block as it is entered, so it takes that code to have run.
// The debugger stops at each exception, and steps on until it is back in one of the project's frames or past them all.
"use strict";

const inspector = require("node:inspector");

const MAX_SKIPS = 10_000;
const LINE_END = /\r\n|[\n\r\u2028\u2029]/g;
const HANDLER = /\}\s*(?:catch|finally)\b/g;

/** @typedef {import("node:inspector").Debugger.CallFrame} CallFrame */
/** @typedef {import("node:inspector").Debugger.Location} Location */
/** @typedef {import("node:inspector").Profiler.FunctionCoverage} FunctionCoverage */
/** @typedef {{from: Location, to?: Location}} Skip Without `to`, the rest of the function was skipped. */

/** @type {Skip[]} */
let skips = [];
/** @type {CallFrame[]} The stack of the exception that is being followed, outermost first. */
let thrownFrom = [];

/**
 * @param {import("node:inspector").Session} session
 * @param {(scriptId: string) => boolean} isMeasured
 */
function watchThrows(session, isMeasured) {
  /** @param {CallFrame} frame */
  const isWanted = (frame) => isMeasured(frame.location.scriptId);

  session.on("Debugger.paused", ({ params: { reason, callFrames } }) => {
    const isException = reason === "exception" || reason === "promiseRejection";
    if (!isException && !thrownFrom.length && inspector.url()) return; // It is the user's own breakpoint.
    const stack = callFrames.reverse();
    noteUnwinding(stack, isWanted);
    if (isException) thrownFrom = stack;
    if (!thrownFrom.some(isWanted)) thrownFrom = [];
    session.post(!thrownFrom.length ? "Debugger.resume" : isException ? "Debugger.stepOver" : "Debugger.stepOut");
  });
}

/**
 * Note the frames that the exception has left by now, and the one in which it was caught.
 * @param {CallFrame[]} stack
 * @param {(frame: CallFrame) => boolean} isWanted
 */
function noteUnwinding(stack, isWanted) {
  let kept = 0;
  while (kept < thrownFrom.length && isSameFunction(thrownFrom[kept], stack[kept])) kept++;
  for (const frame of thrownFrom.splice(kept)) if (isWanted(frame)) addSkip({ from: frame.location });
  if (kept && kept === stack.length && isWanted(stack[kept - 1])) {
    addSkip({ from: thrownFrom[kept - 1].location, to: stack[kept - 1].location });
    thrownFrom = [];
  }
}

/** @param {CallFrame} frame @param {CallFrame | undefined} other */
function isSameFunction(frame, other) {
  return JSON.stringify(frame.functionLocation) === JSON.stringify(other?.functionLocation);
}

/** @param {Skip} skip */
function addSkip(skip) {
  if (skips.length < MAX_SKIPS) skips.push(skip);
}

/** Return what was skipped since the last call. */
function takeSkips() {
  const taken = skips;
  skips = [];
  return taken;
}

/**
 * Return each skip as offsets in the script's text.
 * @param {Skip[]} skipped
 * @param {string} text
 */
function spansOf(skipped, text) {
  const lineStarts = [0, ...Array.from(text.matchAll(LINE_END), (match) => match.index + match[0].length)];
  /** @param {Location} location */
  const offsetOf = ({ lineNumber, columnNumber = 0 }) => lineStarts[lineNumber] + columnNumber;
  const spans = skipped.map(({ from, to }) => {
    const start = offsetOf(from) + 1;
    if (!to) return { start, end: Infinity };
    // With no handler on the way, a library caught the exception, and the frame only went on.
    const handler = [...text.slice(start, offsetOf(to)).matchAll(HANDLER)].at(-1);
    return { start, end: start + (handler?.index ?? 0) };
  });
  return spans.filter(({ start, end }) => start < end);
}

/**
 * Return the parts of a script that were skipped each time that their block was entered, as functions whose blocks
 * were not counted. Those are read as unmeasured.
 * @param {Skip[]} skipped The script's.
 * @param {FunctionCoverage[]} functions
 * @param {string} text
 * @returns {FunctionCoverage[]}
 */
function unmeasuredParts(skipped, functions, text) {
  const spans = skipped.length ? spansOf(skipped, text) : [];
  const blocks = functions.flatMap((counted) => counted.ranges);
  const parts = [];
  for (const { start, end } of new Map(spans.map((span) => [span.start, span])).values()) {
    const around = blocks.filter((block) => block.startOffset < start && start <= block.endOffset);
    const [block] = around.sort(
      (first, second) => first.endOffset - first.startOffset - (second.endOffset - second.startOffset),
    );
    const exits = spans.filter((span) => span.start > block?.startOffset && span.start <= start && span.end >= start);
    if (!block || exits.length < block.count) continue;
    const ranges = [{ startOffset: start, endOffset: Math.min(end, block.endOffset), count: 1 }];
    parts.push({ functionName: "", isBlockCoverage: false, ranges });
  }
  return parts;
}

module.exports = { takeSkips, unmeasuredParts, watchThrows };
