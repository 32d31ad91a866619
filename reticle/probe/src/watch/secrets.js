// Tells the daemon which values are secret, so that it can keep them out of whatever else mentions them.

import { guarded, listen } from "../core/natives.js";
import { beforeBatch, emit } from "../core/outbox.js";

const SECRET_HEADER = /authorization|token|api-?key|secret/i;
const SECRET_AUTOCOMPLETE = /password|one-time-code|cc-number|cc-csc/;

/** @type {WeakSet<Element>} A password field stays one when a "show" button changes its type. */
const secretFields = new WeakSet();
/** @type {Map<Element, string>} */
const typed = new Map();
const told = new Set();

/** @param {Element} element */
export function isSecretField(element) {
  if (element.localName === "input" && (element.type === "password" || SECRET_AUTOCOMPLETE.test(element.autocomplete))) secretFields.add(element);
  return secretFields.has(element);
}

/** @param {string} value */
function tell(value, carried) {
  if (!value || told.has(value)) return;
  if (told.size > 200) told.clear();
  told.add(value);
  emit({ type: "secret", value, carried: carried === true });
}

/** @type {(name: string, value: string) => void} */
export const noteHeader = guarded((name, value) => {
  if (SECRET_HEADER.test(name)) tell(String(value).replace(/^\w+ +/, ""), true);
});

/** Looks for secrets that were not typed: prefilled fields and cookies. */
export const noteStandingSecrets = guarded(() => {
  for (const field of document.querySelectorAll("input[type=password]")) if (isSecretField(field)) tell(field.value);
  for (const cookie of document.cookie.split("; ")) if (cookie.length - cookie.indexOf("=") > 8) tell(cookie.slice(cookie.indexOf("=") + 1), true);
});

export function watchSecrets() {
  listen(window, ["input"], (event) => {
    const [field] = event.composedPath();
    if (isSecretField(field) && field.value) typed.set(field, field.value);
  });
  beforeBatch(() => {
    typed.forEach(tell);
    typed.clear();
  });
}
