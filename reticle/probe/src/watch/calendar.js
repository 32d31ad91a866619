// Moves the date by a fixed amount. Time runs on from there, and timers are left alone.

import { construct } from "../core/natives.js";

const { now: realDateNow, parse } = Date;
let offset = 0;
let isInstalled = false;

/** @param {{date: string}} request A bare day begins at the page's midnight. */
export const dateOf = ({ date }) => parse(date.includes("T") ? date : `${date}T00:00`);

/** @param {{date: string}} request */
export const offsetTo = (request) => dateOf(request) - realDateNow();

/** @param {number | null} [ms] */
export function shiftDate(ms) {
  offset = ms ?? 0;
  if (isInstalled || !offset) return;
  isInstalled = true;
  const theirs = window.Date;
  const dateNow = () => theirs.now() + offset;
  /** @type {unknown} A library of fake timers may put its own in place. */
  let now = dateNow;
  window.Date = new Proxy(theirs, {
    construct: (native, args, subclass) => construct(native, args.length ? args : [dateNow()], subclass),
    apply: (native) => new native(dateNow()).toString(),
    get: (native, key) => (key === "now" ? now : Reflect.get(native, key)),
    set: (native, key, value) => (key === "now" ? Boolean((now = value)) : Reflect.set(native, key, value)),
  });
  // Libraries that copy or compare values know a date by this.
  theirs.prototype.constructor = window.Date;
}
