// Reports where the page goes, and holds own work open across the gap before the browser says that it is loading.

import { causeNow, isOwn, rootCause, stir } from "../core/cause.js";
import { apply, later, listen, now, shielded, then, turn, wrap } from "../core/natives.js";
import { emit, flush, isLeaving, setLeaving } from "../core/outbox.js";
import { beforeIdle, hold } from "../core/pending.js";
import { stackHere } from "../core/stack.js";
import { clip, tidy } from "../core/values.js";
import { MAX_BODY, formText } from "./requests.js";

const GAP_MS = 1000;

let lastUrl = "";

function reportRoute() {
  if (location.href !== lastUrl) emit({ type: "route", epoch: causeNow().epoch, url: (lastUrl = location.href) });
}

/** The browser should announce a load, a popup or a download in a moment; or, if it `opensTab` for sure, once that has started. */
function expect(opensTab = false) {
  const cause = causeNow();
  if (isOwn(cause)) emit({ type: "expect", epoch: cause.epoch, opensTab });
}

/**
 * Calls back once the app's handlers have run, unless one of them took the event over.
 * @param {Event} event
 * @param {() => void} proceed
 */
function unlessPrevented(event, proceed) {
  const release = hold(rootCause(), { kind: "linger", what: "a navigation" });
  then(turn(), () => {
    release();
    if (!event.defaultPrevented) proceed();
  });
}

/** @param {HTMLAnchorElement} link */
function followed(link) {
  const withoutHash = (url) => url.split("#")[0];
  const staysHere = link.href.includes("#") && withoutHash(link.href) === withoutHash(location.href);
  if (link.hasAttribute("download") || (/^https?:/.test(link.href) && !staysHere && !isLeaving())) expect();
}

/** @type {(form: HTMLFormElement, submitter?: HTMLElement) => void} */
const submitted = shielded((form, submitter) => {
  const attribute = (name) => submitter?.getAttribute(`form${name}`) ?? form.getAttribute(name) ?? "";
  if (attribute("method").toLowerCase() === "dialog" || attribute("action").startsWith("javascript:")) return;
  emit({ type: "submit", epoch: causeNow().epoch, method: attribute("method").toUpperCase(), url: new URL(attribute("action"), document.baseURI).href });
  if (!isLeaving()) expect(form.isConnected && attribute("target").toLowerCase() === "_blank");
});

function watchLeaving() {
  listen(window, ["beforeunload"], () => {
    expect();
    setLeaving(true);
    // A download or a 204 leaves this document in place.
    later(() => setLeaving(false), 2 * GAP_MS);
  });
  listen(window, ["pagehide"], flush);
  listen(window, ["DOMContentLoaded"], () => (setLeaving(false), stir()));
  listen(window, ["click"], (event) => {
    const link = event.composedPath().find((node) => node.localName === "a" && node.href);
    if (link) unlessPrevented(event, () => followed(link));
  });
  wrap(HTMLElement.prototype, "click", (native, element, args) => {
    if (element.localName === "a" && !element.isConnected) followed(element);
    return apply(native, element, args);
  });
  wrap(window, "open", (native, self, args) => (expect(), apply(native, self, args)));
}

function watchForms() {
  listen(window, ["submit"], (event) => unlessPrevented(event, () => submitted(event.target, event.submitter)));
  wrap(HTMLFormElement.prototype, "submit", (native, form, args) => (submitted(form), apply(native, form, args)));
  listen(window, ["formdata"], (event) => {
    const text = formText(event.formData);
    emit({ type: "form", epoch: causeNow().epoch, text: text.slice(0, MAX_BODY), cut: text.length > MAX_BODY, stack: stackHere() });
  });
  listen(window, ["invalid"], ({ target }) => {
    const field = tidy(target.labels?.[0]?.textContent ?? target.getAttribute("aria-label") ?? target.name);
    emit({ type: "invalid", epoch: causeNow().epoch, text: clip(`${field}: ${target.validationMessage}`, 200) });
  });
}

function watchHistory() {
  for (const name of ["pushState", "replaceState"]) wrap(History.prototype, name, (native, self, args) => void (apply(native, self, args), reportRoute()));
  let arrived = () => {};
  for (const name of ["back", "forward", "go"]) {
    wrap(History.prototype, name, (native, self, args) => {
      arrived = hold(causeNow(), { kind: "linger", what: "a step in history", until: now() + GAP_MS });
      return apply(native, self, args);
    });
  }
  listen(window, ["popstate", "hashchange"], () => (reportRoute(), arrived()));
}

/** Asked each time, since a same-origin frame keeps its window, and so this probe, when its first real document comes. */
function awaitLoad() {
  if (document.readyState === "complete" || rootCause().epoch) return;
  const loaded = hold(rootCause(), { kind: document.readyState === "loading" ? "task" : "linger", what: "the page's loading" });
  listen(document, ["readystatechange"], loaded);
  listen(document, ["readystatechange"], stir);
}

export function watchNavigation() {
  watchLeaving();
  watchForms();
  watchHistory();
  beforeIdle(awaitLoad);
  lastUrl = location.href;
}
