// Numbers this document's events and keeps them until the daemon has them. A gap in the numbers tells it of a loss.
// Events leave with replies and in batches of their own, and either may arrive first, so each repeats what it cannot be sure of.

import { later, now, pristine, stringify, then } from "./natives.js";

const MAX_KEPT = 5000;
const BATCH_MS = 100;
const IN_TRANSIT_MS = 5000;

export const documentId = Math.random().toString(36).slice(2, 10);

/** @type {{n: number}[]} */
let kept = [];
let emitted = 0;
let replied = { upTo: 0, at: -Infinity };
let batched = 0;
let send = (/** @type {string} */ _batch) => false;
let scheduled = false;
let leaving = false;
/** @type {(() => void)[]} */
const tallies = [];

/** @param {{type: string} & Record<string, any>} event */
export function emit(event) {
  event.n = ++emitted;
  kept[kept.length] = event;
  if (kept.length > 2 * MAX_KEPT) kept = pristine(() => kept.slice(-MAX_KEPT));
  schedule();
}

/** Sends what is waiting soon: in a batch, or at once if the document may be about to go. */
export function schedule() {
  if (leaving) then(new Promise((resolve) => resolve()), flush);
  else if (!scheduled) {
    scheduled = true;
    later(flushUnlessAsked, BATCH_MS);
  }
}

/** A daemon that is asking gets the events with its replies. */
function flushUnlessAsked() {
  scheduled = false;
  if (now() - replied.at > BATCH_MS) flush();
  else if (emitted > replied.upTo) schedule();
}

/** @param {() => void} tally Emits what its owner has only counted so far. Called before events leave. */
export function beforeBatch(tally) {
  tallies.push(tally);
}

/** @param {number} upTo */
function forget(upTo) {
  kept = kept.filter((event) => event.n > upTo);
}

/**
 * @param {number} had The last event that the daemon has.
 * @returns {object[]} The events that follow it.
 */
export function eventsForReply(had) {
  tallies.forEach((tally) => tally());
  forget(had);
  replied = { upTo: emitted, at: now() };
  return kept;
}

/** @returns {{type: string, n: number}[]} The events that the daemon is not known to have. */
export const unconfirmed = () => kept;

export function flush() {
  pristine(() => {
    tallies.forEach((tally) => tally());
    if (emitted <= Math.max(batched, replied.upTo)) return;
    const events = kept.filter((event) => event.n > batched);
    if (send(stringify({ doc: documentId, events })) === false) return;
    const upTo = (batched = emitted);
    later(() => pristine(() => forget(upTo)), IN_TRANSIT_MS);
  });
}

/** @param {(batch: string) => boolean | void} sender Returns false if the batch could not be sent. */
export function sendWith(sender) {
  send = sender;
  batched = 0;
}

/** @param {boolean} value Whether the browser is about to replace this document. */
export function setLeaving(value) {
  leaving = value;
  if (leaving) schedule();
}

export const isLeaving = () => leaving;
