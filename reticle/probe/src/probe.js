// Installs the probe in a document, and answers the daemon's calls. Every reply carries the events that it has not yet had.

import { watchPresses } from "./act/aim.js";
import { keepFetch } from "./act/request.js";
import { watchReact } from "./app/react.js";
import { watchStores } from "./app/stores.js";
import { lendAxe } from "./audit/audit.js";
import { watchAnswers } from "./claims/matchDetails.js";
import { watchBequests } from "./core/bequest.js";
import { installWatchers } from "./core/faults.js";
import { defineProperty, guarded, keepListening, parse, rememberBuiltIns, stringify } from "./core/natives.js";
import { documentId, sendWith, eventsForReply } from "./core/outbox.js";
import { buildOverlay } from "./dev/overlay.js";
import { watchDevSockets } from "./dev/socket.js";
import { watchTyping } from "./dom/fields.js";
import { enclosing } from "./dom/find.js";
import { listFrames } from "./dom/frames.js";
import { watchHandlers } from "./dom/handlers.js";
import { look } from "./dom/pass.js";
import { outside } from "./dom/sight.js";
import { Refusal, elementOf, watchShadowRoots } from "./dom/tree.js";
import { watchValidity } from "./dom/validity.js";
import { OPERATIONS, describeValue } from "./operations.js";
import { watchScripts } from "./ready/scripts.js";
import { watchAnimations } from "./watch/animations.js";
import { watchBodies } from "./watch/bodies.js";
import { shiftDate } from "./watch/calendar.js";
import { watchCanvases } from "./watch/canvases.js";
import { freezeClock } from "./watch/clock.js";
import { watchConsole } from "./watch/console.js";
import { watchEntrances } from "./watch/entrances.js";
import { watchEventSources } from "./watch/eventsource.js";
import { watchFakeTimers } from "./watch/faketimers.js";
import { watchFakeXhr } from "./watch/fakexhr.js";
import { watchFetch } from "./watch/fetch.js";
import { watchKnocks } from "./watch/knocks.js";
import { watchLeaving } from "./watch/leaving.js";
import { watchLooks } from "./watch/looks.js";
import { watchMessages } from "./watch/messages.js";
import { watchNavigation } from "./watch/navigation.js";
import { watchObservers } from "./watch/observers.js";
import { watchPerformance } from "./watch/perf.js";
import { allowPasskeys, watchPrompts } from "./watch/prompts.js";
import { watchResources } from "./watch/resources.js";
import { watchRest } from "./watch/rest.js";
import { watchScrolling } from "./watch/scrolling.js";
import { watchSecrets } from "./watch/secrets.js";
import { watchSkippedTime } from "./watch/skipped.js";
import { watchSockets } from "./watch/sockets.js";
import { watchTasks } from "./watch/tasks.js";
import { watchTimers } from "./watch/timers.js";
import { watchWrappedFetch } from "./watch/wrappedfetch.js";
import { watchReplacements } from "./watch/wrappers.js";
import { watchXhr } from "./watch/xhr.js";
import { watchZones } from "./watch/zones.js";

const WATCHERS = [
  watchLeaving, watchScripts, watchDevSockets, watchCanvases,
  watchPresses, watchTimers, watchFetch, keepFetch, watchXhr, watchSockets, watchMessages, watchTasks, watchScrolling, watchObservers, watchResources,
  watchAnimations, watchPerformance, watchConsole, watchSecrets, watchNavigation, watchShadowRoots, watchReact, watchStores, watchBequests,
  watchEventSources, watchFakeTimers, watchZones, watchWrappedFetch, watchFakeXhr, watchReplacements, watchEntrances, watchSkippedTime,
  watchBodies, watchLooks, watchAnswers, watchHandlers, watchValidity, watchPrompts, watchKnocks, watchTyping, watchRest, keepListening,
];

/**
 * @typedef {object} Call
 * @property {string} op
 * @property {object} args
 * @property {Record<string, number>} had For the document that the daemon last heard from, the last event that it has.
 * @property {import("./dom/find.js").Scope[]} [scopes] Given when the daemon wants the list of frames too.
 * @property {string[]} inside The scopes that hold this whole frame.
 * @property {boolean} scriptless Whether the frame is sandboxed so that no callback runs in it.
 * @property {string} cover What lies over it there.
 * @property {boolean} shown Whether the frame is visible in its parent.
 */

/**
 * @param {string} text A Call, as JSON.
 * @returns {Promise<string>}
 */
export async function answer(text) {
  const { op, args, had, scopes, inside, scriptless, shown, cover } = parse(text);
  const replyWith = (outcome) => stringify({ doc: documentId, url: location.href, ...outcome, overlay: guarded(buildOverlay)(), events: eventsForReply(had[documentId] ?? 0) });
  try {
    enclosing.scopes = inside;
    outside.cover = cover;
    const result = await OPERATIONS[op]({ ...args, scriptless, shown });
    return look(() => replyWith({ result, frames: scopes ? listFrames(scopes) : undefined }));
  } catch (error) {
    return look(() => replyWith({ error: { code: error instanceof Refusal ? error.code : "page_error", message: String(error?.message ?? error) } }));
  }
}

/**
 * @param {(batch: string) => boolean | void} send
 * @returns {boolean} False if this document has a probe already.
 */
export function install(send) {
  if (window.__reticleProbe) return false;
  const frameWindow = (doc, id) => elementOf({ doc, id }).contentWindow;
  const describe = (value) => look(() => stringify(describeValue(value)));
  const sendThrough = (binding) => window[binding] && (sendWith(window[binding]), delete window[binding]);
  defineProperty(window, "__reticleProbe", { value: Object.freeze({ answer, frameWindow, freezeClock, shiftDate, allowPasskeys, describe, lendAxe, sendThrough }) });
  sendWith(send);
  installWatchers(WATCHERS);
  rememberBuiltIns();
  return true;
}
