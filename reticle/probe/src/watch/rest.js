// Says for how long the page's code is certain not to run by itself. A claim that is not met then need not be waited for.

import { guarded, now, wrap, wrapClass, apply } from "../core/natives.js";
import { hasUnfinishedWork, mayWakeAnyTime } from "../core/pending.js";
import { descendants, matches, shadowOf } from "../dom/tree.js";
import { hasCallbacks, timers } from "./timers.js";

// Each of these can call the page back at a time that nothing here can tell. Sockets and streams say so themselves.
const WAKING_CLASSES = [
  ...["Worker", "SharedWorker", "BroadcastChannel", "RTCPeerConnection", "WebTransport", "WebSocketStream"],
  ...["Audio", "AudioContext", "OfflineAudioContext", "MediaRecorder", "VideoDecoder", "VideoEncoder", "Animation"],
  ...["SpeechSynthesisUtterance", "webkitSpeechRecognition", "Notification", "PaymentRequest"],
];
const SELF_DRIVEN =
  "iframe, frame, embed, object, video, audio, marquee, meta[http-equiv=refresh i], animate, animateMotion, animateTransform, set";
const FOR_EVER_MS = 1e9;

/** @param {Element[]} elements */
function isAnimating(elements) {
  const roots = [document, ...elements.flatMap((element) => shadowOf(element) ?? [])];
  return roots.some((root) => root.getAnimations().some((animation) => animation.playState === "running"));
}

/** @returns {number} The milliseconds until the first timer, or 0 if anything else could run the page's code. */
export function restMs() {
  if (hasUnfinishedWork() || hasCallbacks() || document.readyState !== "complete") return 0;
  if (guarded(() => navigator.serviceWorker.controller)()) return 0;
  const elements = descendants(document);
  if (elements.some((element) => matches(element, SELF_DRIVEN)) || isAnimating(elements)) return 0;
  let first = FOR_EVER_MS;
  for (const timer of timers.values()) if (!timer.parked) first = Math.min(first, timer.due - now());
  return first;
}

export function watchRest() {
  for (const name of WAKING_CLASSES) wrapClass(name, mayWakeAnyTime);
  for (const [owner, name] of /** @type {const} */ ([
    [window.ServiceWorkerContainer?.prototype, "register"],
    [HTMLMediaElement.prototype, "play"],
    [HTMLMediaElement.prototype, "load"],
  ])) {
    wrap(owner, name, (native, self, args) => {
      mayWakeAnyTime();
      return apply(native, self, args);
    });
  }
}
