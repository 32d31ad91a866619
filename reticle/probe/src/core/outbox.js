// Numbers this document's events and keeps them until the daemon has them. A gap in the numbers tells it of a loss.

import { later, pristine, stringify, then } from "./natives.js";

const MAX_KEPT = 5000;
const BATCH_MS = 100;

export const documentId = Math.random().toString(36).slice(2, 10);

/** @type {object[]} */
let kept = [];
let emitted = 0;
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
    later(flush, BATCH_MS);
  }
}

/** @param {() => void} tally Emits what its owner has only counted so far. Called before each batch. */
export function beforeBatch(tally) {
  tallies.push(tally);
}

/**
 * @param {number} after The last event that the daemon has.
 * @returns {object[]} The events that follow it.
 */
export function unsent(after) {
  tallies.forEach((tally) => tally());
  kept = kept.filter((event) => event.n > after);
  return kept;
}

export function flush() {
  pristine(() => {
    const events = unsent(0);
    if (events.length && send(stringify({ doc: documentId, url: location.href, events })) !== false) kept = [];
  });
  scheduled = false;
}

/** @param {(batch: string) => boolean | void} sender Returns false if the batch could not be sent. */
export function sendWith(sender) {
  send = sender;
}

/** @param {boolean} value Whether the browser is about to replace this document. */
export function setLeaving(value) {
  leaving = value;
  if (leaving) flush();
}

export const isLeaving = () => leaving;
