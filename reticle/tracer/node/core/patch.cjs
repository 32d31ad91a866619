// Replaces a function with a wrapper that has its name, length and properties.
"use strict";

/** @typedef {(original: Function, self: any, args: any[], wrapper: Function) => any} Around */

const NOT_COPIED = ["prototype", "arguments", "caller"];

/**
 * Have `around` run in the place of `owner[name]`, if that is a function.
 * An inherited method is looked up at each call, so that a later patch of the parent still applies.
 * @param {any} owner
 * @param {string} name
 * @param {Around} around
 */
function wrap(owner, name, around) {
  const original = owner[name];
  if (typeof original !== "function") return;
  const own = Object.getOwnPropertyDescriptor(owner, name);
  const parent = Object.getPrototypeOf(owner);

  /** @this {any} @param {any[]} args */
  function wrapper(...args) {
    return around(own ? original : parent[name], this, args, wrapper);
  }

  for (const key of Reflect.ownKeys(original)) {
    const property = Object.getOwnPropertyDescriptor(original, key);
    if (property && !NOT_COPIED.includes(String(key))) Object.defineProperty(wrapper, key, property);
  }
  const enumerable = Boolean(own?.enumerable);
  Object.defineProperty(owner, name, { value: wrapper, writable: true, configurable: true, enumerable });
}

module.exports = { wrap };
