// The bundle is one function. A driven browser calls it with a channel to the daemon; the user's own tab, with an address to dial.

import { install } from "./probe.js";

/** @param {((batch: string) => void) | {url: string}} link */
export function start(link) {
  install(link);
}
