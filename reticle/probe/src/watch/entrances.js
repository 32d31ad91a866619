// Waits for words that are about to fade or slide in. Until they have, they would be judged hidden.
// This goes for a page's own loading too, and for a long animation, neither of which is otherwise waited for.

import { rootCause, stir } from "../core/cause.js";
import { listen, now } from "../core/natives.js";
import { hold } from "../core/pending.js";
import { look } from "../dom/pass.js";
import { isVisible } from "../dom/visible.js";

const MAX_DELAY_MS = 1000;
const OPENING_MS = 300; // Of the animation's own time, which a busy machine does not use up.
const LOOK_AGAIN_MS = 30;
const PATIENCE_MS = 2000;

let waiting = { epoch: -1, since: 0 };

/** @param {Animation} animation */
function isAboutToShow({ playState, playbackRate, currentTime, effect }) {
  if (playState !== "running" || playbackRate <= 0 || !(effect instanceof KeyframeEffect) || effect.pseudoElement) {
    return false;
  }
  const { delay = 0, endTime } = effect.getComputedTiming();
  const age = Number(currentTime) - delay;
  if (endTime === Infinity || !(age >= -MAX_DELAY_MS && age < OPENING_MS)) return false;
  return effect.target !== null && Boolean(effect.target.textContent?.trim()) && !isVisible(effect.target);
}

/** @param {Animation[]} animations Those that are not waited for to their end, and are not an earlier action's. */
export function awaitEntrances(animations) {
  if (!animations.length || !look(() => animations.some(isAboutToShow))) return;
  const cause = rootCause();
  if (waiting.epoch !== cause.epoch) waiting = { epoch: cause.epoch, since: now() };
  if (now() - waiting.since < PATIENCE_MS) {
    hold(cause, { kind: "linger", what: "an animation", until: now() + LOOK_AGAIN_MS });
  }
}

/** Handlers of these carry no label, and may start one after the page seemed idle. */
export const watchEntrances = () => listen(window, ["DOMContentLoaded", "load"], stir);
