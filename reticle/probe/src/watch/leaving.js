// Keeps a page from hearing that it is being closed, when what it would send then must not reach the server.

import { listen } from "../core/natives.js";

let isHushed = false;

export function hushLeaving() {
  isHushed = true;
}

/** Must come before every other listener of these events. */
export function watchLeaving() {
  listen(
    window,
    ["beforeunload", "pagehide", "visibilitychange", "freeze"],
    (event) => isHushed && event.stopImmediatePropagation(),
  );
}
