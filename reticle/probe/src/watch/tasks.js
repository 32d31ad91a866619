// Follows the browser's other ways of finishing later: input, storage, files and crypto.

import { causeNow, enter, ran, rootCause, stamp, stir } from "../core/cause.js";
import { apply, listen, now, then, turn, wrap } from "../core/natives.js";
import { beforeIdle, carry, hold, mayWakeAnyTime } from "../core/pending.js";
import { restartObserverRun } from "./observers.js";
import { noteTask } from "./perf.js";
import { OWN_MS } from "./timers.js";

// Some of these can wait for ever, on a permission or a lock.
const PATIENCE_MS = 3000;
const PROMISING = {
  Blob: ["text", "arrayBuffer", "bytes"],
  Cache: ["add", "addAll", "delete", "keys", "match", "put"],
  CacheStorage: ["delete", "has", "keys", "match", "open"],
  Clipboard: ["read", "readText", "write", "writeText"],
  CookieStore: ["delete", "get", "getAll", "set"],
  FileSystemDirectoryHandle: ["getDirectoryHandle", "getFileHandle", "removeEntry"],
  FileSystemFileHandle: ["createWritable", "getFile"],
  FileSystemWritableFileStream: ["close", "truncate", "write"],
  FontFace: ["load"],
  HTMLImageElement: ["decode"],
  LockManager: ["request"],
  OffscreenCanvas: ["convertToBlob"],
  Permissions: ["query"],
  Scheduler: ["postTask", "yield"],
  StorageManager: ["estimate", "getDirectory", "persisted"],
  SubtleCrypto: ["decrypt", "deriveBits", "deriveKey", "digest", "encrypt", "exportKey", "generateKey", "importKey", "sign", "verify"],
};

/** @param {string} what */
const task = (what) => ({ kind: "task", what, until: now() + PATIENCE_MS });

/** @param {string} what For a method whose work ends with its promise. */
const promising = (what) => (native, self, args) => carry(apply(native, self, args), task(what));

/**
 * For a method whose work ends with an event.
 * @param {string} what
 * @param {string[]} endings
 * @param {(self: any, result: any) => EventTarget} emitterOf
 */
const untilEvent = (what, endings, emitterOf) => (native, self, args) => {
  const result = apply(native, self, args);
  const emitter = emitterOf(self, result);
  const cause = causeNow();
  const release = hold(cause, task(what));
  stamp(emitter, cause);
  listen(emitter, endings, (event) => event.target === emitter && (ran(cause), release()));
  // A transaction's requests fire their own events, which pass through it on their way down.
  listen(emitter, ["success"], (event) => stamp(event, cause));
  return result;
};

/**
 * For a method whose work ends when it calls one of its first arguments.
 * @param {string} what
 * @param {number} callbacks
 */
const untilCallback = (what, callbacks) => (native, self, args) => {
  const cause = causeNow();
  const release = hold(cause, task(what));
  for (let i = 0; i < callbacks; i++) {
    const callback = args[i];
    if (i || typeof callback === "function") args[i] = (result) => (enter(cause), release(), callback?.(result));
  }
  return apply(native, self, args);
};

function watchPromisesAndEvents() {
  for (const [type, names] of Object.entries(PROMISING)) {
    for (const name of names) wrap(window[type]?.prototype, name, promising(`${type}.${name}`));
  }
  wrap(Object.getPrototypeOf(document.fonts), "load", promising("a font"));
  wrap(window, "createImageBitmap", promising("createImageBitmap"));
  for (const name of ["compile", "compileStreaming", "instantiate", "instantiateStreaming"]) wrap(window.WebAssembly, name, promising(`WebAssembly.${name}`));
  wrap(IDBFactory.prototype, "open", untilEvent("IndexedDB", ["success", "error"], (_, request) => request));
  wrap(IDBDatabase.prototype, "transaction", untilEvent("IndexedDB", ["complete", "abort"], (_, transaction) => transaction));
  for (const name of ["readAsText", "readAsDataURL", "readAsArrayBuffer", "readAsBinaryString"]) {
    wrap(FileReader.prototype, name, untilEvent("a file being read", ["loadend"], (reader) => reader));
  }
  wrap(HTMLCanvasElement.prototype, "toBlob", untilCallback("canvas.toBlob", 1));
  wrap(window.Geolocation?.prototype, "getCurrentPosition", untilCallback("geolocation", 2));
  wrap(AbortSignal, "timeout", (native, self, args) => {
    const signal = apply(native, self, args);
    if (args[0] <= OWN_MS) listen(signal, ["abort"], hold(causeNow(), { kind: "linger", what: `a ${args[0]} ms timer` }));
    mayWakeAnyTime();
    return signal;
  });
  wrap(Document.prototype, "startViewTransition", (native, self, args) => {
    const transition = apply(native, self, args);
    const release = hold(causeNow(), task("a view transition"));
    then(transition.finished, release, release);
    return transition;
  });
}

/** Handlers of input carry no label, so the input itself marks own work as going on, and its end as just now. */
function watchInput() {
  let startedAt = null;
  listen(window, ["pointerdown", "pointerup", "click", "keydown", "keyup", "input", "change", "submit", "focusout"], () => {
    ran(rootCause());
    restartObserverRun();
    if (startedAt !== null) return;
    startedAt = now();
    then(turn(), () => {
      stir();
      noteTask(rootCause(), now() - startedAt);
      startedAt = null;
    });
  });
}

export function watchTasks() {
  watchPromisesAndEvents();
  watchInput();
  // A dialog's `close` runs with the next frame.
  beforeIdle(() => Boolean(document.querySelector("dialog")));
}
