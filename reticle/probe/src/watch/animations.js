// Waits for the short animations that an action starts, as they change what is visible, and remembers those that ran.

import { rootCause } from "../core/cause.js";
import { animationShortcut } from "../core/early.js";
import { apply, listen, now, pristine, wrap } from "../core/natives.js";
import { beforeIdle, hold } from "../core/pending.js";
import { isEndHeard } from "../dom/handlers.js";
import { awaitEntrances } from "./entrances.js";
import { OWN_MS } from "./timers.js";

const MAX_REMEMBERED = 200;
// Nearly every button has a hover transition of these, and they move and hide nothing.
const PAINT_ONLY = /color|shadow|^(background|outline|fill|stroke|filter|text-decoration|border-.*radius)/;

const known = new WeakSet();
/** @type {{name: string, element: Element, completed: boolean}[]} Since the newest action. */
export let animationsSeen = [];
/** @type {Animation[]} Those that a script has started in a shadow root since then, which the document does not list. */
let inShadows = [];

/** @param {Animation} animation */
const remainingMs = ({ effect, currentTime, playbackRate }) => ((playbackRate < 0 ? 0 : effect?.getComputedTiming().endTime) - currentTime) / playbackRate;

/** @returns {Animation[]} The running animations that will end soon, and that can move or hide something. */
export const shortAnimations = (all = document.getAnimations()) =>
  all.filter((each) => each.playState === "running" && remainingMs(each) <= OWN_MS && !PAINT_ONLY.test(each.transitionProperty ?? ""));

/** Those running now were not started by the action that is about to begin. */
export function forgetAnimations() {
  document.getAnimations().forEach((animation) => known.add(animation));
  animationsSeen = [];
  inShadows = [];
}

function awaitNewAnimations() {
  const cause = rootCause();
  const fresh = [...document.getAnimations(), ...inShadows].filter((each) => !known.has(each));
  const short = cause.epoch ? shortAnimations(fresh) : [];
  awaitEntrances(fresh.filter((each) => !short.includes(each)));
  for (const animation of short) {
    known.add(animation);
    // A page that animates without pause would otherwise be waited for until the timeout.
    cause.animatingSince ??= now();
    if (now() - cause.animatingSince > 2 * OWN_MS) return;
    const release = hold(cause, { kind: "linger", what: "an animation", until: now() + remainingMs(animation) + 200, shortcut: animationShortcut(animation, remainingMs(animation), () => release(), () => pristine(() => isEndHeard(animation))) });
    listen(animation, ["finish", "cancel"], release);
  }
}

/**
 * @param {string} name
 * @param {Element} element
 */
function remember(name, element) {
  const entry = { name, element, completed: false };
  if (animationsSeen.length < MAX_REMEMBERED) animationsSeen[animationsSeen.length] = entry;
  return entry;
}

export function watchAnimations() {
  const nameOf = (event) => event.animationName ?? event.propertyName;
  listen(window, ["animationstart", "transitionrun"], (event) => remember(nameOf(event), event.target));
  listen(window, ["animationend", "transitionend"], (event) => {
    for (const entry of animationsSeen) entry.completed ||= entry.element === event.target && entry.name === nameOf(event);
  });
  wrap(Element.prototype, "animate", (native, element, args) => {
    const animation = apply(native, element, args);
    const entry = remember(animation.id, element);
    if (inShadows.length < MAX_REMEMBERED && element.isConnected && element.getRootNode() !== document) inShadows[inShadows.length] = animation;
    listen(animation, ["finish"], () => (entry.completed = true));
    return animation;
  });
  beforeIdle(awaitNewAnimations);
}
