// A library may put its own function in the place of a built-in that we watch. We then watch the app's calls of that one too.

import { listen } from "../core/natives.js";

// Anything that an action may start with.
const INPUT = ["pointerover", "pointerdown", "keydown", "focusin", "focusout", "click", "input", "change", "submit", "scroll", "drop"];

/** @type {(() => void)[]} */
const checks = [];

/**
 * Wraps a method again each time that something else has taken its place.
 * @param {() => any} ownerOf Gives nothing while the owner does not exist.
 * @param {string} name
 * @param {(theirs: Function, self: any, args: any[]) => any} call
 */
export function wrapReplacement(ownerOf, name, call) {
  const ours = new WeakSet();
  if (ownerOf()?.[name]) ours.add(ownerOf()[name]);
  checks.push(() => {
    const owner = ownerOf();
    if (typeof owner?.[name] !== "function" || ours.has(owner[name])) return;
    const wrapped = new Proxy(owner[name], { apply: call });
    ours.add(wrapped);
    Reflect.set(owner, name, wrapped);
  });
}

/** This waits for input, as a library that found accessors on the window, or our wrapper over its own, might not install itself. */
export function watchReplacements() {
  listen(window, INPUT, () => {
    for (let i = 0; i < checks.length; i++) checks[i]();
  });
}
