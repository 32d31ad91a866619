// Follows what a scroll or a hot update sets off: the timers and requests that were not pending before it.

import { rootCause } from "../core/cause.js";
import { now } from "../core/natives.js";
import { isLeaving } from "../core/outbox.js";
import { pendingWork } from "../core/pending.js";

// Time for an observer to fire, or for a message's handler to run, and for the browser to report an import() of theirs.
export const NOTICE_MS = 100;
export const FOLLOW_MS = 1500;

/** @type {{epoch: number, before: Set<import("../core/pending.js").Work>, quietAt: number, until: number} | null} */
let followed = null;

/**
 * Called just before something disturbs the page.
 * @returns {(mayImport: boolean) => void} Starts to follow it. An import() leaves no trace here, so it needs time to be noticed.
 */
export function disturb() {
  const before = followed && hasFollowUpWork() ? followed.before : new Set(pendingWork());
  return (mayImport) => {
    followed = {
      epoch: rootCause().epoch,
      before,
      quietAt: now() + (mayImport ? NOTICE_MS : 0),
      until: now() + FOLLOW_MS,
    };
  };
}

/** @returns {boolean} Whether the last disturbance still has work to do. */
export function hasFollowUpWork() {
  if (followed?.epoch !== rootCause().epoch || now() > followed.until) return false;
  const { before, quietAt } = followed;
  return now() < quietAt || isLeaving() || pendingWork().some((work) => work.kind !== "linger" && !before.has(work));
}
