// Finds a library's class by its methods, as its first instance is made.
// So it makes no difference whether the library was required, imported or bundled, and no module loader is needed.
// It works for classes that extend EventEmitter or Promise, as Node tells of each new instance of those.
"use strict";

const EventEmitter = require("node:events");

const { safely } = require("./context.cjs");
const { wrap } = require("./patch.cjs");

/** @typedef {(instance: any, hook: Function) => void} OnInstance */
/** @typedef {{methods: string[], patch: (prototype: any) => void, onInstance?: OnInstance}} Shape */

/** @type {Shape[]} */
const shapes = [];
/** @type {WeakMap<object, Shape | null>} */
const known = new WeakMap();

/**
 * Patch each class that defines the first of these methods itself, and has the others.
 * @param {string[]} methods
 * @param {(prototype: any) => void} patch
 * @param {OnInstance} [onInstance] Sees each instance, before its class's constructor has filled it in.
 */
function onClass(methods, patch, onInstance) {
  if (!shapes.length) watchEmitters();
  shapes.push({ methods, patch, onInstance });
}

function watchEmitters() {
  wrap(EventEmitter, "init", (original, self, args, wrapper) => {
    recognise(self, wrapper);
    return Reflect.apply(original, self, args);
  });
}

/**
 * @param {object | null} prototype
 * @returns {Shape | null}
 */
function shapeOf(prototype) {
  if (!prototype) return null;
  const seen = known.get(prototype);
  if (seen !== undefined) return seen;
  const own = shapes.find(
    ({ methods }) => Object.hasOwn(prototype, methods[0]) && methods.every((method) => method in prototype),
  );
  // A subclass that overrides a method ends up in its parent's, which is patched.
  const inherited = shapeOf(Object.getPrototypeOf(prototype));
  known.set(prototype, inherited ?? own ?? null);
  if (!inherited) own?.patch(prototype);
  return inherited ?? own ?? null;
}

/**
 * @param {object} instance
 * @param {Function} hook The tracer's outermost function on the stack.
 */
function recognise(instance, hook) {
  safely(() => shapeOf(Object.getPrototypeOf(instance))?.onInstance?.(instance, hook));
}

module.exports = { onClass, recognise };
