// The user's own tab has no view of the wire, so its documents and scripts are reported from the page's own timing entries.

import { causeNow, rootCause, stir } from "../core/cause.js";
import { listen, now, shielded } from "../core/natives.js";
import { beforeBatch, emit } from "../core/outbox.js";
import { hold } from "../core/pending.js";

const SCRIPT_MS = 10_000;
const REPORTED_ELSEWHERE = /^(fetch|xmlhttprequest|beacon)$/;

/** Bundlers load a chunk by adding an element. A bare import() leaves no trace until it has loaded. */
function awaitAddedScripts() {
  const added = (records) => {
    for (const element of records.flatMap((record) => [...record.addedNodes])) {
      if (!element.matches?.("script[src], link[rel=modulepreload], link[rel=stylesheet]")) continue;
      const release = hold(causeNow(), { kind: "task", what: "a script", until: now() + SCRIPT_MS });
      listen(element, ["load", "error"], () => (stir(), release()));
    }
  };
  new MutationObserver(shielded(added)).observe(document.head ?? document.documentElement, { childList: true });
}

export function watchLoads() {
  awaitAddedScripts();
  const [own] = performance.getEntriesByType("navigation");
  emit({ type: "loaded", via: "document", epoch: 0, url: location.href.split("#")[0], status: own?.responseStatus, redirected: own?.redirectCount > 0 });
  let action = { epoch: 0, at: 0 };
  listen(window, ["pointerdown", "keydown", "input"], () => rootCause().epoch !== action.epoch && (action = { epoch: rootCause().epoch, at: now() }));
  const report = (entries) => {
    for (const { name: url, initiatorType, responseStatus: status, startTime } of entries) {
      if (REPORTED_ELSEWHERE.test(initiatorType) || url.includes("/reticle/probe.js")) continue;
      emit({ type: "loaded", via: initiatorType === "script" ? "script" : "asset", epoch: startTime >= action.at ? action.epoch : -1, url, status });
    }
  };
  const observer = new PerformanceObserver((list) => report(list.getEntries()));
  observer.observe({ type: "resource" });
  beforeBatch(() => report(observer.takeRecords()));
}
