// Puts the page's clocks forward for a timer that is run early, as a debounce compares clocks.

import { MICROTASKS } from "./cause.js";
import { construct, defineProperty, getOwnPropertyDescriptor } from "./natives.js";

// The app may keep one of our functions, which then tells the true time.
let aheadMs = 0;

/**
 * @param {object} owner
 * @param {string} name
 * @param {unknown} value
 * @returns {() => void} Puts back what was there, unless the app has put something else there since.
 */
function replace(owner, name, value) {
  const own = getOwnPropertyDescriptor(owner, name);
  defineProperty(owner, name, { value, configurable: true, writable: true });
  return () =>
    void (
      Reflect.get(owner, name) === value &&
      (own ? defineProperty(owner, name, own) : Reflect.deleteProperty(owner, name))
    );
}

/** @returns {(() => void)[]} Makes `new Date()` go by `Date.now()`. A `Date` that is not the browser's sees to that itself. */
function replaceDate() {
  if (window.Date !== Date) return [];
  const ours = new Proxy(Date, {
    construct: (native, args, subclass) => construct(native, args.length ? args : [native.now()], subclass),
  });
  return [replace(window, "Date", ours), replace(Date.prototype, "constructor", ours)];
}

/**
 * @param {number} ms
 * @param {() => void} work Must not throw.
 * @param {() => void} dateWasRead
 */
export async function runAhead(ms, work, dateWasRead) {
  const [date, elapsed] = [Date.now.bind(Date), performance.now.bind(performance)];
  const dateNow = () => (aheadMs && dateWasRead(), date() + aheadMs);
  const restorers = [
    replace(Date, "now", dateNow),
    replace(performance, "now", () => elapsed() + aheadMs),
    ...replaceDate(),
  ];
  aheadMs = ms;
  work();
  // What follows an `await` of the timer must see the same time.
  for (let left = MICROTASKS; left; left--) await null;
  aheadMs = 0;
  restorers.forEach((restore) => restore());
}
