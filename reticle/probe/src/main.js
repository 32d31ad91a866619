// The bundle is one function. A driven browser calls it with a channel to the daemon; the user's own tab, with an address to dial.

import { install } from "./probe.js";
import { dial, sendToDaemon } from "./tab/dial.js";
import { watchDialogs } from "./tab/dialogs.js";
import { watchLoads } from "./tab/loads.js";
import { allowPasskeys } from "./watch/prompts.js";

/** @param {((batch: string) => void) | {url: string}} link */
export function start(link) {
  if (typeof link === "function") install(link);
  // A driven page that has the tag as well is driven, and a frame is not a tab.
  else if (window === top && install(sendToDaemon)) {
    allowPasskeys(true);
    watchDialogs();
    watchLoads();
    dial(link.url);
  }
}
