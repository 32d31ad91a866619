// Reports console lines, uncaught errors and unhandled rejections.

import { causeNow, culprit, isOwn } from "../core/cause.js";
import { Habits } from "../core/loops.js";
import { apply, listen, shielded, wrap } from "../core/natives.js";
import { beforeBatch, documentId, emit, schedule } from "../core/outbox.js";
import { rejecter, watchRuns } from "../core/rejections.js";
import { framesOf, stackHere } from "../core/stack.js";
import { shown } from "../core/values.js";
import { Ration } from "./ration.js";

const MAX_TEXT = 4000;
const MAX_WANTED = 20;
const LEVELS = { log: "log", info: "info", debug: "debug", warn: "warn", error: "error", assert: "error" };
const SDK_NOISE = /^\[reticle\]/i;

const ration = new Ration("console", 200);
const usualErrors = new Habits();
/** @type {WeakMap<object, import("../core/cause.js").Cause>} */
const rejectionCauses = new WeakMap();
/** @type {WeakMap<Promise<any>, string>} */
const rejections = new WeakMap();
let rejected = 0;
let wanted = { words: /** @type {string[]} */ ([]), left: 0 };
let previous = { level: "", text: "", epoch: 0, repeats: 0 };

/** @param {string[]} words A claim is about lines with these, so they get through a flood. */
export function wantLines(words) {
  wanted = { words, left: MAX_WANTED };
}

/**
 * @param {any} reason
 * @param {import("../core/cause.js").Cause} cause Whose work it is if nothing catches it.
 */
export function blameRejection(reason, cause) {
  if (reason && typeof reason === "object") rejectionCauses.set(reason, cause);
}

/** @param {any[]} args With %s and its kin filled in. */
function format(args) {
  let next = 0;
  const fill = (mark) => (mark === "%%" ? "%" : next >= args.length ? mark : mark === "%c" ? (next++, "") : shown(args[next++]));
  let text = typeof args[0] === "string" && args.length > 1 ? args[next++].replace(/%[sdifoOc%]/g, fill) : null;
  for (; next < args.length; next++) text = text === null ? shown(args[next]) : `${text} ${shown(args[next])}`;
  return text ?? "";
}

function reportRepeats() {
  const { level, text, epoch, repeats } = previous;
  if (repeats) emit({ type: "console", level, epoch, text, times: repeats });
  previous.repeats = 0;
}

/** @param {any[]} args */
function mentionsWanted(args) {
  for (let i = 0; wanted.left && i < wanted.words.length; i++) {
    if (format(args).includes(wanted.words[i])) return wanted.left-- > 0;
  }
  return false;
}

const record = shielded((level, cause, args) => {
  const text = format(args);
  if (SDK_NOISE.test(text)) return;
  const thrown = args.find((arg) => arg instanceof Error);
  const stack = level === "error" && isOwn(cause) ? [...framesOf(thrown?.stack), ...stackHere()] : undefined;
  reportRepeats();
  previous = { level, text: text.slice(0, MAX_TEXT), epoch: cause.epoch, repeats: 0 };
  ration.emit({ level, epoch: cause.epoch, text: previous.text, cut: text.length > MAX_TEXT, stack });
});

/** @param {string} method */
const logging = (method) => (native, self, all) => {
  if (method === "assert" && all[0]) return;
  const args = method === "assert" ? ["Assertion failed:", ...all.slice(1)] : all;
  const level = LEVELS[method];
  const cause = causeNow();
  if (args.length === 1 && args[0] === previous.text && level === previous.level && cause.epoch === previous.epoch) {
    if (!previous.repeats++) schedule();
    if (previous.repeats > ration.perPeriod) return;
  } else if (ration.allows(level, cause.epoch, () => mentionsWanted(args))) record(level, cause, args);
  // A driven browser spends half a millisecond on each line, so a flood stops here.
  else return;
  return apply(native, self, all);
};

/**
 * @param {string} text
 * @param {any} thrown
 * @param {string[]} place Where the browser says that it was thrown.
 * @param {string} [rejection] A name by which it can be taken back.
 */
export const uncaught = shielded((text, thrown, place, rejection) => {
  const frames = framesOf(thrown?.stack);
  const signature = rejection ? `${text.slice(0, MAX_TEXT)} ${frames}` : text;
  const familiar = usualErrors.has(signature);
  const known = thrown && typeof thrown === "object" && rejectionCauses.get(thrown);
  const cause = known || (rejection ? rejecter(signature, familiar) : culprit(familiar));
  usualErrors.note(signature);
  if (!ration.allows("uncaught", cause.epoch)) return;
  // A script from another origin throws "Script error." and tells no more.
  const foreign = /^Uncaught Script error\.?$/.test(text) && !thrown;
  const stack = frames.length ? frames : place.length ? place : (cause.stack ?? []);
  ration.emit({ level: "error", epoch: cause.epoch, text: text.slice(0, MAX_TEXT), uncaught: true, foreign, stack, rejection });
});

export function watchConsole() {
  for (const method of Object.keys(LEVELS)) wrap(console, method, logging(method));
  beforeBatch(reportRepeats);
  watchRuns();
  listen(window, ["error"], (event) => {
    // The browser raises "ResizeObserver loop" itself; no code threw it.
    if (!(event instanceof ErrorEvent) || (!event.error && event.message.startsWith("ResizeObserver loop"))) return;
    const place = event.filename ? [`${event.filename}:${event.lineno}:${event.colno}`] : [];
    uncaught(`Uncaught ${event.error ? shown(event.error) : event.message.replace(/^Uncaught /, "")}`, event.error, place);
  });
  listen(window, ["unhandledrejection"], ({ promise, reason }) => {
    rejections.set(promise, `${documentId} ${++rejected}`);
    uncaught(`Uncaught (in promise) ${shown(reason)}`, reason, [], rejections.get(promise));
  });
  // A promise that fails while the app awaits another is caught late, and the browser then takes its error back.
  listen(window, ["rejectionhandled"], ({ promise }) => rejections.has(promise) && emit({ type: "handled", rejection: rejections.get(promise) }));
}
