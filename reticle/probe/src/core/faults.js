// A watcher of ours that throws has missed something. The daemon is told of that as a gap, and the app of nothing.

import { causeNow } from "./cause.js";
import { guarded, onWatcherFault } from "./natives.js";
import { emit } from "./outbox.js";

let isMissingAWatcher = false;
let toldOf = -Infinity;

const tell = guarded(() => {
  const { epoch } = causeNow();
  if (epoch !== toldOf) emit({ type: "dropped", of: "", level: "", epoch });
  toldOf = epoch;
});

/** @param {(() => void)[]} watchers */
export function installWatchers(watchers) {
  onWatcherFault(tell);
  for (const watch of watchers) {
    try {
      watch();
    } catch {
      isMissingAWatcher = true;
    }
  }
}

/** Called as each action begins: a watcher that could not be installed misses all of them. */
export function tellOfMissingWatchers() {
  if (isMissingAWatcher) tell();
}
