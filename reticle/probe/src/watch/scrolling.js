// Waits for a scroll that own code asks for. Its handlers run with the next frame, and a smooth one goes on for many.

import { causeNow, isAwaited } from "../core/cause.js";
import { apply, frame, listen, now, wrap } from "../core/natives.js";
import { hold } from "../core/pending.js";

const PATIENCE_MS = 2000;
// A smooth scroll is run by another process, which may be slow to begin. One with nowhere to go sends no event.
const TO_BEGIN = { frames: 4, ms: 400 };

/** @type {"asked" | "moving" | "ended"} */
let phase = "ended";

/** @param {ScrollOptions} [options] */
const isSmooth = (options) => options?.behavior === "smooth" || (options?.behavior !== "instant" && getComputedStyle(document.documentElement).scrollBehavior === "smooth");

/**
 * Routers send the window to its top on each navigation, wherever it is.
 * @param {unknown} scroller
 * @param {any[]} args
 */
function staysAtTop(scroller, [first, second]) {
  const [left, top] = typeof first === "object" ? [first?.left, first?.top] : [first, second];
  return !(scroller instanceof Element) && !(left || top || scrollX || scrollY);
}

/** @param {boolean} smooth */
async function awaitScroll(smooth) {
  const began = now();
  const release = hold(causeNow(), { kind: "linger", what: "scrolling", until: began + PATIENCE_MS });
  const mayYetBegin = (/** @type {number} */ frames) => phase === "asked" && (frames < TO_BEGIN.frames || now() - began < TO_BEGIN.ms);
  if (smooth) phase = "asked";
  await frame();
  for (let frames = 1; smooth && (phase === "moving" || mayYetBegin(frames)) && now() - began < PATIENCE_MS; frames++) await frame();
  release();
}

function scrolling(native, self, args) {
  if (isAwaited(causeNow())) awaitScroll(isSmooth(args[0]) && !staysAtTop(self, args));
  return apply(native, self, args);
}

export function watchScrolling() {
  for (const name of ["scroll", "scrollTo", "scrollBy", "scrollIntoView"]) {
    for (const owner of [window, Element.prototype]) wrap(owner, name, scrolling);
  }
  listen(window, ["scroll", "scrollend"], ({ type }) => (phase = type === "scroll" ? "moving" : "ended"));
}
