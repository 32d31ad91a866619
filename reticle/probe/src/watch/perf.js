// Reports long tasks and layout shifts. Where the browser has no long-task timing, the labelled tasks are timed instead.

import { onTaskEnd, rootCause } from "../core/cause.js";
import { now, shielded } from "../core/natives.js";
import { beforeBatch, emit } from "../core/outbox.js";

const LONG_MS = 50;
const supported = PerformanceObserver.supportedEntryTypes;
export const seesLayoutShifts = supported.includes("layout-shift");
const seesLongTasks = supported.includes("longtask");

/** @type {number[]} When the probe itself kept the page busy: those tasks are not the app's. */
let busyAt = [];
let actionBegan = 0;

/**
 * @param {import("../core/cause.js").Cause} cause
 * @param {number} ms
 */
export function noteTask(cause, ms) {
  if (!seesLongTasks && ms >= LONG_MS) emit({ type: "task", epoch: cause.epoch, value: Math.round(ms) });
}

/**
 * @template T
 * @param {() => T} work The probe's own.
 * @returns {T}
 */
export function offTheClock(work) {
  const start = now();
  try {
    return work();
  } finally {
    if (now() - start > LONG_MS / 2) busyAt = [...busyAt.slice(-50), (start + now()) / 2];
  }
}

export function restartMeasuring() {
  actionBegan = now();
}

/** @param {PerformanceEntry[]} entries */
function report(entries) {
  const { epoch } = rootCause();
  for (const { entryType, startTime, duration, value } of entries) {
    if (startTime + duration < actionBegan) continue;
    if (entryType === "layout-shift") emit({ type: "shift", epoch, value });
    else if (!busyAt.some((at) => at >= startTime && at <= startTime + duration)) emit({ type: "task", epoch, value: Math.round(duration) });
  }
}

export function watchPerformance() {
  onTaskEnd(noteTask);
  const observer = new PerformanceObserver(shielded((list) => report(list.getEntries())));
  if (seesLongTasks) observer.observe({ type: "longtask" });
  if (seesLayoutShifts) observer.observe({ type: "layout-shift" });
  beforeBatch(() => report(observer.takeRecords()));
}
