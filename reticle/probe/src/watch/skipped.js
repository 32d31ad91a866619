// Waits out the time that running work early has skipped, where the page could tell the difference.

import { rootCause } from "../core/cause.js";
import { takeTimeOwed } from "../core/early.js";
import { now } from "../core/natives.js";
import { beforeIdle, hold, pendingWork } from "../core/pending.js";
import { nextUnawaitedMs } from "./timers.js";

export function watchSkippedTime() {
  beforeIdle(() => {
    const ms = pendingWork().length ? 0 : takeTimeOwed(nextUnawaitedMs);
    if (ms) hold(rootCause(), { kind: "linger", what: "a library's timer", until: now() + ms + 1 });
  });
}
