// The daemon sends a key that no keyboard has, to learn whether input gets through. The app never hears it.

import { listen } from "../core/natives.js";

let wasHeard = false;

export function heardKnock() {
  const answer = wasHeard;
  wasHeard = false;
  return answer;
}

/** @param {KeyboardEvent} event */
function overhearKnock(event) {
  if (event.key !== "F24" || event.code) return;
  wasHeard = true;
  event.stopImmediatePropagation();
}

export const watchKnocks = () => listen(window, ["keyup"], overhearKnock);
