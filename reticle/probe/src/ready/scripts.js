// What a page can see of its own scripts' loading. A bare import() shows only once it has arrived.

import { apply, guarded, listen, now, wrap } from "../core/natives.js";
import { NOTICE_MS } from "./followUp.js";

const RUNNABLE = /^(|module|(text|application)\/(java|ecma)script)$/i;
const MODULE_URL = /\.([cm]?[jt]sx?|vue|svelte)(\?|$)/;

/** @type {WeakSet<Document>} A frame keeps its window, and so this probe, when its first real document comes. */
const parsed = new WeakSet();
/** @type {WeakMap<HTMLScriptElement, number>} When each was first seen waiting. */
const waiting = new WeakMap();
/** @type {WeakSet<EventTarget>} */
const finished = new WeakSet();
/** @type {WeakMap<HTMLScriptElement, boolean>} */
const importers = new WeakMap();
let parsedAt = Infinity;
let loadedAt = 0;
let lateScriptAt = -Infinity;
let observesViewport = false;

/** @returns {HTMLScriptElement[]} */
export const runnableScripts = () =>
  [...document.getElementsByTagName("script")].filter((script) => RUNNABLE.test(script.type) && !script.noModule);

/** Whether the document has been read, and its deferred scripts and modules have run. */
export const isParsed = () => document.readyState === "complete" || parsed.has(document);

/** When the page last showed that it was still starting. */
export const lastScriptAt = () => Math.max(loadedAt, lateScriptAt);

/** @param {HTMLScriptElement} script */
function isImporter(script) {
  if (!importers.has(script)) importers.set(script, script.type === "module" || /\bimport\s*\(/.test(script.text));
  return importers.get(script);
}

/** Whether scrolling may load a script that no element stands for. */
export const loadsLazily = () => observesViewport || runnableScripts().some(isImporter);

/** Whether code has only just run that may have asked for more. */
export const mayBeImporting = () =>
  now() - lateScriptAt < NOTICE_MS || (now() - loadedAt < NOTICE_MS && runnableScripts().some(isImporter));

/**
 * A script that code adds is `async`. One that came with `innerHTML`, and will never load, is not.
 * @returns {{url: string, since: number}[]}
 */
export function scriptsOnTheirWay() {
  const open = runnableScripts().filter((script) => script.async && script.src && !finished.has(script));
  for (const script of open) {
    if (performance.getEntriesByName(script.src).length) finished.add(script);
    else if (!waiting.has(script)) waiting.set(script, now());
  }
  return open
    .filter((script) => !finished.has(script))
    .map((script) => ({ url: script.src, since: waiting.get(script) ?? 0 }));
}

/** @param {PerformanceObserverEntryList} list */
function noteArrivals(list) {
  for (const entry of /** @type {PerformanceResourceTiming[]} */ (list.getEntries())) {
    const isScript =
      entry.initiatorType === "script" || (entry.initiatorType === "other" && MODULE_URL.test(entry.name));
    if (isScript && entry.responseEnd > parsedAt) lateScriptAt = now();
  }
}

export function watchScripts() {
  if (document.readyState !== "loading") parsed.add(document);
  listen(window, ["DOMContentLoaded"], () => {
    parsed.add(document);
    parsedAt = loadedAt = now();
  });
  listen(window, ["load"], () => (loadedAt = now()));
  // An element's `load` does not reach the window.
  listen(document, ["load", "error"], ({ target }) => target.localName === "script" && finished.add(target));
  new PerformanceObserver(guarded(noteArrivals)).observe({ type: "resource" });
  wrap(IntersectionObserver.prototype, "observe", (native, self, args) => {
    observesViewport = true;
    return apply(native, self, args);
  });
}
