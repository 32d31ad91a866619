// Reports whether the app looked at the answer to a write. One that never did cannot have told a refusal from a success.

import { apply, defineProperty, getOwnPropertyDescriptor, wrap } from "../core/natives.js";
import { emit } from "../core/outbox.js";
import { wrapReplacement } from "./wrappers.js";

/** @typedef {"status" | "body" | "address"} Aspect */
/** @typedef {{id: number, withheld?: Set<Aspect>} & Partial<Record<Aspect, boolean>>} Looks */

/** @type {Record<Aspect, string[]>} */
const OF_A_RESPONSE = {
  status: ["ok", "status", "statusText"],
  body: ["body", "json", "text", "blob", "arrayBuffer", "bytes", "formData"],
  address: ["redirected", "url", "headers"],
};
/** @type {Record<Aspect, string[]>} */
const OF_AN_XHR = {
  status: ["status", "statusText"],
  body: ["response", "responseText", "responseXML"],
  address: ["responseURL", "getResponseHeader", "getAllResponseHeaders"],
};

/** @type {WeakMap<object, Looks>} */
const answers = new WeakMap();
let isOurOwnLook = false;

/**
 * @param {Response | XMLHttpRequest} answer
 * @param {number} id The request's.
 * @param {Set<Aspect>} [withheld] While a wrapper has the answer, and for the copies that it makes, looks are only noted here.
 */
export function reportLooksAt(answer, id, withheld) {
  answers.set(answer, { id, withheld });
}

/** @param {number} id A request whose answer is a library's own object. Looks at that cannot be seen. */
export function takeLooksForGranted(id) {
  for (const aspect of ["status", "body"]) emit({ type: "looked", id, aspect });
}

/** @param {object} answer */
export const withheldOf = (answer) => answers.get(answer)?.withheld;

/**
 * @param {XMLHttpRequest} xhr
 * @param {boolean} value Whether the listeners that run next are a monitor's.
 */
function withholdLooksAt(xhr, value) {
  const looks = answers.get(xhr);
  if (looks) looks.withheld = value ? new Set() : undefined;
}

/** @param {XMLHttpRequest} xhr One that is opened again. */
export function forgetLooksAt(xhr) {
  answers.delete(xhr);
}

/**
 * @template T
 * @param {() => T} work Reads an answer, and is not the app.
 * @returns {T}
 */
export function unreported(work) {
  const was = isOurOwnLook;
  isOurOwnLook = true;
  try {
    return work();
  } finally {
    isOurOwnLook = was;
  }
}

/**
 * @param {object} prototype
 * @param {string} name A getter's or a method's.
 * @param {Aspect} aspect
 */
function watchLooksThrough(prototype, name, aspect) {
  /** @type {(native: Function, self: object, args: unknown[]) => unknown} */
  const looking = (native, self, args) => {
    const looks = answers.get(self);
    if (looks?.withheld && !isOurOwnLook) looks.withheld.add(aspect);
    else if (looks && !looks[aspect] && !isOurOwnLook) {
      looks[aspect] = true;
      emit({ type: "looked", id: looks.id, aspect });
    }
    return apply(native, self, args);
  };
  const getter = getOwnPropertyDescriptor(prototype, name)?.get;
  if (getter) {
    defineProperty(prototype, name, { get: /** @type {() => unknown} */ (new Proxy(getter, { apply: looking })) });
  } else wrap(prototype, name, looking);
}

const nativeListen = EventTarget.prototype.addEventListener;

/**
 * A library may add a listener of its own as a request is opened or sent. Ours go before and after it.
 * @type {(theirs: Function, xhr: XMLHttpRequest, args: unknown[]) => unknown}
 */
function fencingListeners(theirs, xhr, args) {
  apply(nativeListen, xhr, ["readystatechange", () => withholdLooksAt(xhr, true)]);
  try {
    return apply(theirs, xhr, args);
  } finally {
    apply(nativeListen, xhr, ["readystatechange", () => withholdLooksAt(xhr, false)]);
  }
}

export function watchLooks() {
  const { prototype } = XMLHttpRequest;
  // Sentry listens from `open`, and zone.js from `send`. Under zone.js, Sentry's listener would run the app's too.
  wrapReplacement(
    () => prototype,
    "open",
    (theirs, xhr, args) => ("Zone" in window ? apply : fencingListeners)(theirs, xhr, args),
  );
  wrapReplacement(
    () => prototype,
    "send",
    (theirs, xhr, args) => ("Zone" in window ? fencingListeners : apply)(theirs, xhr, args),
  );
  for (const aspect of /** @type {Aspect[]} */ (Object.keys(OF_A_RESPONSE))) {
    for (const name of OF_A_RESPONSE[aspect]) watchLooksThrough(Response.prototype, name, aspect);
    for (const name of OF_AN_XHR[aspect]) watchLooksThrough(XMLHttpRequest.prototype, name, aspect);
  }
  wrap(Response.prototype, "clone", (native, self, args) => {
    const [copy, looks] = [apply(native, self, args), answers.get(self)];
    if (looks) answers.set(copy, looks);
    return copy;
  });
}
