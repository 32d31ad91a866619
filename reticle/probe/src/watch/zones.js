// zone.js and Angular catch what the app does not, only to log it. The browser never hears of such an error, but it is uncaught.

import { apply, guarded, wrap } from "../core/natives.js";
import { documentId, emit } from "../core/outbox.js";
import { shown } from "../core/values.js";
import { uncaught } from "./console.js";
import { wrapReplacement } from "./wrappers.js";

const MAX_REMEMBERED = 100;

/** @type {Map<any, string>} By their reasons, the names by which rejections can be taken back. */
const names = new Map();
let reported = 0;

/**
 * @param {string} lead
 * @param {any} error It may be zone.js's wrapper of the reason.
 */
function report(lead, error) {
  const reason = error?.zone && "rejection" in error ? error.rejection : error;
  if (names.size > MAX_REMEMBERED) names.clear();
  names.set(reason, `${documentId} zone ${++reported}`);
  uncaught(`${lead} ${shown(reason)}`, reason, [], names.get(reason));
}

/**
 * @param {string} name One of the hooks that zone.js calls in place of the browser's events.
 * @param {(argument: any) => void} called
 */
function overhearHook(name, called) {
  const safe = guarded(called);
  wrapReplacement(
    () => Reflect.get(window, "Zone"),
    `__zone_symbol__${name}`,
    (theirs, self, args) => (safe(args[0]), apply(theirs, self, args)),
  );
}

/** @type {(args: any[]) => void} Told of each call of `console.error`, which is all that Angular's ErrorHandler does. */
const noteAngularError = guarded((args) => {
  if (args.length === 2 && args[0] === "ERROR" && document.querySelector("[ng-version]")) report("Uncaught", args[1]);
});

export function watchZones() {
  wrap(console, "error", (native, self, args) => (noteAngularError(args), apply(native, self, args)));
  overhearHook("unhandledPromiseRejectionHandler", (error) => report("Uncaught (in promise)", error));
  overhearHook(
    "rejectionHandledHandler",
    ({ rejection }) => names.has(rejection) && emit({ type: "handled", rejection: names.get(rejection) }),
  );
}
