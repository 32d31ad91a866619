// Remembers what each element was when the agent was last told of it. A list that reuses its rows gives a ref's element to someone else.

import { clip, tidy } from "../core/values.js";
import { describe, nameOf, roleOf } from "./aria.js";
import { Refusal, parentOf } from "./tree.js";

/** @typedef {{role: string, name: string, isByText: boolean}} Listing */

/** @type {WeakMap<Element, Listing>} */
const listings = new WeakMap();
/** @type {Element[]} What the last action was aimed at, and what holds that. */
let actedOn = [];

/**
 * @param {Element} element
 * @param {boolean} isByText
 * @returns {Listing}
 */
const listingOf = (element, isByText) => ({
  role: roleOf(element),
  name: isByText ? (element.textContent ?? "") : nameOf(element),
  isByText,
});

/**
 * @param {Element} element
 * @param {boolean} [isByText] Whether it is known by its text, as a row that can be clicked is.
 */
export function noteListed(element, isByText = false) {
  listings.set(element, listingOf(element, isByText));
}

/** @param {Element} element */
export function list(element) {
  noteListed(element);
  return describe(element);
}

/**
 * Note the target of a new action. What the last action did to its own target does not make a ref stale.
 * @param {Element | null} element
 */
export function noteAction(element) {
  for (const earlier of actedOn) {
    const listing = listings.get(earlier);
    if (listing && earlier.isConnected) noteListed(earlier, listing.isByText);
  }
  actedOn = [];
  for (let box = element; box; box = parentOf(box)) actedOn.push(box);
}

/**
 * @param {Element} element
 * @returns {string | undefined} What it was and what it is, if it is no longer what was listed.
 */
export function changeSinceListed(element) {
  const then = listings.get(element);
  if (!then || actedOn.includes(element)) return undefined;
  const now = listingOf(element, then.isByText);
  /** @param {Listing} listing */
  const worded = ({ role, name }) => `${role || element.localName} ${JSON.stringify(clip(tidy(name), 60))}`;
  return now.role === then.role && now.name === then.name
    ? undefined
    : `was ${worded(then)}, and is now ${worded(now)}`;
}

/**
 * Refuse a ref whose element is no longer what was listed.
 * @param {Element} element
 */
export function refuseIfChanged(element) {
  const change = changeSinceListed(element);
  if (change) throw new Refusal("changed_ref", change);
}
