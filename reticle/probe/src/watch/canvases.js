// Remembers the text that canvases draw, which shows but is in no element.

import { apply, guarded, wrap } from "../core/natives.js";

const MAX_TEXTS = 500;

/** @type {WeakMap<object, Set<string>>} The latest of each canvas. */
const drawn = new WeakMap();
/** @type {Set<string>} What was drawn off the screen, and may have been copied to any canvas. */
const offscreen = new Set();

const note = guarded((/** @type {HTMLCanvasElement} */ canvas, /** @type {unknown} */ text) => {
  if (typeof text !== "string" && typeof text !== "number") return;
  const texts = canvas.isConnected ? (drawn.get(canvas) ?? new Set()) : offscreen;
  if (canvas.isConnected) drawn.set(canvas, texts);
  texts.delete(`${text}`);
  texts.add(`${text}`);
  if (texts.size > MAX_TEXTS) texts.delete(texts.values().next().value ?? "");
});

/**
 * @param {Element} canvas
 * @param {string} words
 * @returns {boolean} Whether it may show these words. They may have been drawn in pieces, and wiped since.
 */
export const hasDrawn = (canvas, words) =>
  [drawn.get(canvas) ?? [], offscreen].some((texts) =>
    [...texts].join("").replace(/\s+/g, "").includes(words.replace(/\s+/g, "")),
  );

export function watchCanvases() {
  for (const prototype of [CanvasRenderingContext2D.prototype, window.OffscreenCanvasRenderingContext2D?.prototype]) {
    for (const name of ["fillText", "strokeText"]) {
      wrap(prototype, name, (native, context, args) => {
        const result = apply(native, context, args);
        note(context.canvas, args[0]);
        return result;
      });
    }
  }
}
