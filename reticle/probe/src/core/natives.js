// The built-ins as they were before the app's first script, so that a page cannot change what the probe sees.
// Global names (Map, Promise, Node and so on) are bound early by the bundle's wrapper; methods are kept here.

export const { apply, construct, defineProperty, getOwnPropertyDescriptor } = Reflect;
export const { parse, stringify } = JSON;
export const now = performance.now.bind(performance);
export const later = window.setTimeout.bind(window);
export const cancel = window.clearTimeout.bind(window);
export const nextFrame = window.requestAnimationFrame.bind(window);
export const nativeFetch = window.fetch.bind(window);

const nativeThen = Promise.prototype.then;
const nativeListen = EventTarget.prototype.addEventListener;
const nativePost = MessagePort.prototype.postMessage;
/** @type {(() => void)[]} */
const windowListeners = [];

/**
 * @param {Promise<any>} promise
 * @param {(value: any) => any} [resolved]
 * @param {(reason: any) => any} [rejected]
 * @returns {Promise<any>}
 */
export const then = (promise, resolved, rejected) => apply(nativeThen, promise, [resolved, rejected]);

/**
 * Wraps a function so that our own mistakes never reach the app.
 * @template {Function} F
 * @param {F} work
 * @returns {F}
 */
export function guarded(work) {
  return function (...args) {
    try {
      return apply(work, this, args);
    } catch {
      return undefined;
    }
  };
}

let watcherFailed = () => {};

/** @param {() => void} listener Told when a watcher throws. */
export function onWatcherFault(listener) {
  watcherFailed = listener;
}

/**
 * Like `guarded`, for work that evidence rests on: its failure is a gap.
 * @template {Function} F
 * @param {F} work
 * @returns {F}
 */
export function watching(work) {
  return function (...args) {
    try {
      return apply(work, this, args);
    } catch {
      watcherFailed();
      return undefined;
    }
  };
}

/**
 * Listens ahead of the app's own listeners.
 * @param {EventTarget} target
 * @param {string[]} types
 * @param {(event: any) => void} listener
 * @param {boolean} [passive]
 */
export function listen(target, types, listener, passive = true) {
  const safe = watching(listener);
  const attach = () => {
    for (let i = 0; i < types.length; i++) apply(nativeListen, target, [types[i], safe, { capture: true, passive }]);
  };
  if (target === window) windowListeners[windowListeners.length] = attach;
  attach();
}

/** `document.open()`, which `write()` may imply, takes every listener off the window. */
export function keepListening() {
  for (const name of ["open", "write", "writeln"]) {
    wrap(Document.prototype, name, (native, self, args) => {
      const result = apply(native, self, args);
      for (let i = 0; i < windowListeners.length; i++) windowListeners[i]();
      return result;
    });
  }
}

/**
 * Replaces a method, if the browser has it, with one that keeps its name and length.
 * @param {object | undefined} owner
 * @param {string} name
 * @param {(native: Function, self: any, args: any[]) => any} call
 */
export function wrap(owner, name, call) {
  const native = owner?.[name];
  if (typeof native === "function") owner[name] = new Proxy(native, { apply: call });
}

/**
 * Reports calls of an inherited method. It is looked up at each call, since a library such as zone.js may replace it later.
 * @param {object} prototype
 * @param {string} name
 * @param {(self: any, args: any[]) => void} called
 */
export function overhear(prototype, name, called) {
  const [parent, report] = [Object.getPrototypeOf(prototype), guarded(called)];
  wrap(prototype, name, (_native, self, args) => (report(self, args), apply(parent[name], self, args)));
}

/**
 * Reports each instance of a global class, leaving `instanceof` and subclasses as they were.
 * @param {string} name
 * @param {(instance: any, args: any[]) => void} created
 */
export function wrapClass(name, created) {
  if (!window[name]) return;
  const report = watching(created);
  window[name] = new Proxy(window[name], {
    construct(native, args, subclass) {
      const instance = construct(native, args, subclass);
      report(instance, args);
      return instance;
    },
  });
}

const channel = new MessageChannel();
const turns = new Map();
let turnsAsked = 0;
channel.port1.onmessage = ({ data }) => {
  turns.get(data)();
  turns.delete(data);
};

/** @returns {Promise<void>} Settles in a task of its own, which no timer throttling delays. */
export const turn = () =>
  new Promise((resolve) => {
    turns.set(++turnsAsked, resolve);
    apply(nativePost, channel.port2, [turnsAsked]);
  });

/** @returns {Promise<void>} Settles after the next frame, or soon if this document draws none. */
export const frame = () =>
  new Promise((resolve) => {
    nextFrame(() => resolve());
    later(resolve, 100);
  });

/** @type {{owner: object, name: string, value: any}[]} */
const originals = [];

/** Remembers the methods that `pristine` restores. Called once, after the probe's own wrapping. */
export function rememberBuiltIns() {
  const classes = [Object, Array, String, Number, RegExp, Map, Set, WeakMap, WeakSet, Function, Node, Element, Document, Storage];
  for (const owner of [Object, Array, JSON, Math, ...classes.map((type) => type.prototype)]) {
    for (const name of Object.getOwnPropertyNames(owner)) {
      const { value, writable } = getOwnPropertyDescriptor(owner, name);
      if (writable && typeof value === "function") originals.push({ owner, name, value });
    }
  }
  originals.push({ owner: window, name: "getComputedStyle", value: getComputedStyle });
  for (const type of [Object, Array, String]) originals.push({ owner: type.prototype, name: "toJSON", value: undefined });
}

let restored = false;

/**
 * Runs synchronous work that calls none of the app's handlers, with any replaced built-in methods put back meanwhile.
 * @template T
 * @param {() => T} work
 * @returns {T}
 */
export function pristine(work) {
  if (restored) return work();
  const replaced = [];
  for (let i = 0; i < originals.length; i++) {
    const { owner, name, value } = originals[i];
    if (owner[name] === value) continue;
    replaced[replaced.length] = { owner, name, theirs: getOwnPropertyDescriptor(owner, name) };
    defineProperty(owner, name, { value, configurable: true, writable: true });
  }
  restored = true;
  try {
    return work();
  } finally {
    restored = false;
    for (let i = 0; i < replaced.length; i++) {
      const { owner, name, theirs } = replaced[i];
      if (theirs) defineProperty(owner, name, theirs);
      else delete owner[name];
    }
  }
}

/**
 * A function that always runs under `pristine`, and never throws into the app.
 * @template {Function} F
 * @param {F} work
 * @returns {F}
 */
export const shielded = (work) => watching((...args) => pristine(() => work(...args)));
