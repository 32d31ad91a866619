// Waits for a stylesheet or a picture whose arrival own code is listening for.

import { reactIgnoresLoad } from "../app/react.js";
import { causeNow, isAwaited } from "../core/cause.js";
import { defineProperty, guarded, listen, now, overhear } from "../core/natives.js";
import { beforeIdle, hold } from "../core/pending.js";

const PATIENCE_MS = 3000;
const MAX_EXPECTED = 50;
const { get, set } = Reflect;

/** @type {Map<HTMLImageElement | HTMLLinkElement, import("../core/cause.js").Cause>} */
const expected = new Map();

/** @param {HTMLImageElement | HTMLLinkElement} element */
function isOnItsWay(element) {
  if (element.localName === "link") return element.isConnected && element.rel === "stylesheet" && element.href;
  return !element.complete && element.loading !== "lazy" && !reactIgnoresLoad(element);
}

/** @param {HTMLImageElement | HTMLLinkElement} element */
const expect = guarded((element) => {
  const cause = causeNow();
  if (!cause.epoch || !isAwaited(cause) || element.sheet || expected.size >= MAX_EXPECTED) return;
  expected.set(element, cause);
  listen(element, ["load", "error"], () => expected.delete(element));
});

function awaitExpected() {
  expected.forEach((cause, element) => {
    if (isOnItsWay(element)) listen(element, ["load", "error"], hold(cause, { kind: "linger", what: `a <${element.localName}>`, until: now() + PATIENCE_MS }));
  });
  expected.clear();
}

export function watchResources() {
  for (const { prototype } of [HTMLImageElement, HTMLLinkElement]) {
    overhear(prototype, "addEventListener", (element, [type]) => type === "load" && expect(element));
    defineProperty(prototype, "onload", {
      configurable: true,
      get() {
        return get(HTMLElement.prototype, "onload", this);
      },
      set(handler) {
        if (handler) expect(this);
        set(HTMLElement.prototype, "onload", handler, this);
      },
    });
  }
  beforeIdle(awaitExpected);
}
