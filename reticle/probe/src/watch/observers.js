// Resize and intersection observers run with the next frame, and with no label, so they count as the newest action's.
// A page that renders bit by bit, or never keeps still, would keep that action going through them for ever.

import { enter, rootCause } from "../core/cause.js";
import { apply, construct, now } from "../core/natives.js";
import { beforeIdle } from "../core/pending.js";

const PAUSE_MS = 500;
const FOLLOW_MS = 1500;

let run = { epoch: 0, since: 0, last: -Infinity };

/** Starts the count again: what input sets off is always waited for. */
export function restartObserverRun() {
  run.last = -Infinity;
}

/** Observers that have kept firing without a pause are a loop, which is no longer waited for. */
function cutIfLooping() {
  const cause = rootCause();
  if (run.epoch !== cause.epoch || now() - run.last > PAUSE_MS) run = { epoch: cause.epoch, since: now(), last: 0 };
  run.last = now();
  if (run.last - run.since > FOLLOW_MS) enter({ ...cause, loose: true });
}

export function watchObservers() {
  let isObserved = false;
  const watched = (callback) => new Proxy(callback, { apply: (native, self, args) => (cutIfLooping(), apply(native, self, args)) });
  for (const name of ["ResizeObserver", "IntersectionObserver"]) {
    window[name] = new Proxy(window[name], {
      construct(native, args, subclass) {
        isObserved = true;
        return construct(native, typeof args[0] === "function" ? [watched(args[0]), args[1]] : args, subclass);
      },
    });
  }
  beforeIdle(() => isObserved);
}
