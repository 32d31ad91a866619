// Follows timers that are set through a library: one that passes them on to the browser, or a fake clock that keeps them to itself.

import { causeNow, enter, isAwaited } from "../core/cause.js";
import { timerCause } from "../core/loops.js";
import { apply, now, pristine } from "../core/natives.js";
import { hold } from "../core/pending.js";
import { asCalledFrom, stackHere } from "../core/stack.js";
import { OWN_MS, armings } from "./timers.js";
import { wrapReplacement } from "./wrappers.js";

// A fake clock may run slow, or stand still.
const LAG_MS = 200;

/** @type {Map<any, () => void>} By the fake clock's ids. */
const releases = new Map();

/**
 * @param {Function} theirs
 * @param {any} self
 * @param {any[]} args
 */
function arming(theirs, self, args) {
  const [callback, parent] = [args[0], causeNow()];
  if (typeof callback !== "function" || !isAwaited(parent)) return apply(theirs, self, args);
  const delay = +args[1] > 0 ? +args[1] : 0;
  /** @type {(import("../core/cause.js").Cause & {again?: boolean}) | undefined} Only if the browser was not given the timer. */
  let cause;
  args[0] = new Proxy(callback, {
    apply(run, receiver, given) {
      if (cause) {
        enter(cause);
        release(id);
        cause = { ...cause, loose: true }; // An interval is own for one tick.
      }
      return apply(run, receiver, given);
    },
  });
  // The library's frames are the same for every timer, which would make any two in a row look like a loop.
  const id = asCalledFrom(pristine(stackHere), () => {
    const before = armings.count;
    const given = apply(theirs, self, args);
    if (armings.count === before) cause = timerCause(parent, delay);
    return given;
  });
  if (cause && delay <= OWN_MS) {
    releases.set(
      id,
      hold(cause, {
        kind: cause.again ? "linger" : "timer",
        what: `a ${delay} ms timer`,
        until: now() + 2 * delay + LAG_MS,
      }),
    );
  }
  return id;
}

/** @param {any} id */
function release(id) {
  releases.get(id)?.();
  releases.delete(id);
}

export function watchFakeTimers() {
  for (const name of ["setTimeout", "setInterval", "requestAnimationFrame"]) {
    wrapReplacement(() => window, name, arming);
  }
  for (const name of ["clearTimeout", "clearInterval", "cancelAnimationFrame"]) {
    wrapReplacement(
      () => window,
      name,
      (theirs, self, args) => (release(args[0]), apply(theirs, self, args)),
    );
  }
}
