// A library may put its own function in the place of a built-in that we watch. We then watch the app's calls of that one too.

import { construct, getOwnPropertyDescriptor, listen } from "../core/natives.js";

// Anything that an action may start with.
const INPUT = [
  "pointerover",
  "pointerdown",
  "keydown",
  "focusin",
  "focusout",
  "click",
  "input",
  "change",
  "submit",
  "scroll",
  "drop",
];

/** @type {(() => void)[]} */
const checks = [];

/**
 * Wraps a function again each time that something else has taken its place.
 * @param {() => any} ownerOf Gives nothing while the owner does not exist.
 * @param {string} name
 * @param {ProxyHandler<Function>} traps
 */
function keepWrapped(ownerOf, name, traps) {
  const ours = new WeakSet();
  if (ownerOf()?.[name]) ours.add(ownerOf()[name]);
  checks.push(() => {
    const owner = ownerOf();
    if (typeof owner?.[name] !== "function" || ours.has(owner[name])) return;
    // A setter may keep what it is given for its getter's function to call, which would then call itself.
    if (getOwnPropertyDescriptor(owner, name)?.set) return;
    const wrapped = new Proxy(owner[name], traps);
    ours.add(wrapped);
    Reflect.set(owner, name, wrapped);
  });
}

/** @type {(ownerOf: () => any, name: string, call: (theirs: Function, self: any, args: any[]) => any) => void} */
export const wrapReplacement = (ownerOf, name, call) => keepWrapped(ownerOf, name, { apply: call });

/**
 * @param {string} name A global class's.
 * @param {(instance: any) => void} created Told of each instance of whatever has taken its place.
 */
export function wrapReplacedClass(name, created) {
  keepWrapped(() => window, name, {
    construct(theirs, args, subclass) {
      const instance = construct(theirs, args, subclass);
      created(instance);
      return instance;
    },
  });
}

/** This waits for input, as a library that found accessors on the window, or our wrapper over its own, might not install itself. */
export function watchReplacements() {
  listen(window, INPUT, () => {
    for (let i = 0; i < checks.length; i++) checks[i]();
  });
}
