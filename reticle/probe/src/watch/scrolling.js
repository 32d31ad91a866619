// Waits for a scroll that own code asks for. Its handlers run with the next frame, and a smooth one goes on for many.

import { causeNow, isAwaited } from "../core/cause.js";
import { apply, frame, listen, now, wrap } from "../core/natives.js";
import { hold } from "../core/pending.js";

const PATIENCE_MS = 2000;
const FRAMES_TO_BEGIN = 4;

let isMoving = false;

/** @param {ScrollOptions} [options] */
const isSmooth = (options) => options?.behavior === "smooth" || (options?.behavior !== "instant" && getComputedStyle(document.documentElement).scrollBehavior === "smooth");

/** @param {boolean} smooth */
async function awaitScroll(smooth) {
  const until = now() + PATIENCE_MS;
  const release = hold(causeNow(), { kind: "linger", what: "scrolling", until });
  isMoving = false;
  await frame();
  for (let frames = 1; smooth && (frames < FRAMES_TO_BEGIN || isMoving) && now() < until; frames++) await frame();
  release();
}

function scrolling(native, self, args) {
  if (isAwaited(causeNow())) awaitScroll(isSmooth(args[0]));
  return apply(native, self, args);
}

export function watchScrolling() {
  for (const name of ["scroll", "scrollTo", "scrollBy", "scrollIntoView"]) {
    for (const owner of [window, Element.prototype]) wrap(owner, name, scrolling);
  }
  listen(window, ["scroll", "scrollend"], ({ type }) => (isMoving = type === "scroll"));
}
