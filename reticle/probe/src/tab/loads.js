// The user's own tab has no view of the wire, so its documents and scripts are reported from the page's own timing entries.

import { rootCause } from "../core/cause.js";
import { listen, now } from "../core/natives.js";
import { beforeBatch, emit } from "../core/outbox.js";

const REPORTED_ELSEWHERE = /^(fetch|xmlhttprequest|beacon)$/;

export function watchLoads() {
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
