// Reads what a claim asks about from this frame. It gathers facts; the daemon's judge weighs them.

import { usesReact } from "../app/react.js";
import { readStore } from "../app/stores.js";
import { coverAtCentre, coverForClick, isUsable } from "../audit/reach.js";
import { clip, tidy } from "../core/values.js";
import { STATES, hasValue, nameOf, sketch } from "../dom/aria.js";
import { best, candidates, likeness, nearTo, scopeRoots } from "../dom/find.js";
import { changeSinceListed, list } from "../dom/listed.js";
import { couldBeInRows } from "../dom/rows.js";
import { isSaidAnywhere, matchesIn, openingTextOf, plainMatchesIn } from "../dom/search.js";
import { sightOf } from "../dom/sight.js";
import { allEdgedTextOf, allTextOf, textOf } from "../dom/text.js";
import { contains, isGone, matches } from "../dom/tree.js";
import { isFlagged } from "../dom/validity.js";
import { virtualListsIn } from "../dom/virtual.js";
import { editorAround, isSeen } from "../dom/visible.js";
import { holdsWhole } from "../dom/words.js";
import { animationsSeen } from "../watch/animations.js";
import { seesLayoutShifts } from "../watch/perf.js";
import { countInSight, unreadableFor } from "./doubts.js";
import { readNumber } from "./numbers.js";
import { readStyle } from "./styles.js";
import { quietMs, showedEarlier } from "./sightings.js";

/** @typedef {{kind: string} & Record<string, any>} Question */

const LIVE_REGION = "[role=alert], [role=status], [role=log], [aria-live], output";

/** @param {Element} element */
const tagOf = (element) => sketch(element).replace(/> .*/, ">");

/**
 * @param {Element[]} roots
 * @param {(list: Element) => boolean} [couldHoldIt]
 * @returns {string | undefined} A description of the first virtual list in them.
 */
function virtualList(roots, couldHoldIt = () => true) {
  const list = roots.flatMap(virtualListsIn).find(couldHoldIt);
  return list && tagOf(list);
}

/**
 * @param {Element[]} fields
 * @returns {string | undefined} A description of the first editor among them whose whole value is not in the page.
 */
function partlyRendered(fields) {
  const editor = fields.map(editorAround).find(Boolean);
  return editor ? tagOf(editor) : virtualList(fields.filter((field) => field.isContentEditable));
}

/**
 * @param {string} needle
 * @param {string} text
 * @returns {string | undefined} The stretch of the text that is most like the needle.
 */
function closestWords(needle, text) {
  const words = text.slice(0, 50_000).split(" ");
  const length = needle.split(" ").length;
  const scores = words.map((_, at) => likeness(needle, words.slice(at, at + length).join(" ")));
  const top = scores.reduce((winner, score, at) => (score > scores[winner] ? at : winner), 0);
  return scores[top] > 0.4 ? clip(words.slice(Math.max(0, top - 2), top + length + 2).join(" "), 120) : undefined;
}

/**
 * @param {Question} question
 * @param {Detail} detail
 */
function readText({ contains: words, scope, visible }, detail) {
  const roots = scopeRoots(scope);
  if (!roots.length) return { scopeMissing: true };
  const needle = tidy(words);
  const isInTree = (root) => allTextOf(root).includes(needle) && holdsWhole(allEdgedTextOf(root), needle);
  if (sightOf(plainMatchesIn(roots, needle)).shows) return { count: 1 };
  const { shows: isInSight, concealed } = sightOf(matchesIn(roots, needle));
  if (isInSight) return { count: 1 };
  if (visible === false && (concealed || roots.some(isInTree))) return { count: 1, hiddenMatch: true };
  if (detail === "glance") return { count: 0, concealed };
  const missed = { count: 0, showedEarlier: showedEarlier(needle, scope && roots) };
  if (concealed) return { ...missed, concealed };
  const reading = { ...missed, virtual: virtualList(roots), ...unreadableFor(roots, { text: needle }) };
  if (detail !== "explain") return reading;
  const alerts = roots.flatMap((root) => [...root.querySelectorAll(LIVE_REGION)]).map(textOf).filter(Boolean);
  return { ...reading, hiddenMatch: isSaidAnywhere(roots, needle), near: closestWords(needle, openingTextOf(roots)) ?? (alerts[0] && clip(alerts[0], 120)) };
}

/** @param {Element} element */
const isEmptyLiveRegion = (element) => matches(element, LIVE_REGION) && !textOf(element) && !nameOf(element) && !element.querySelector("img, svg");

/**
 * @param {Question} question `floor` keeps a partial name from taking the place of an exact one that went away.
 * @param {Detail} detail
 */
function readElement({ target, state = "visible", value, floor, counted, absent }, detail) {
  const found = candidates(target);
  if (!found) return { scopeMissing: true };
  const changedRef = target.ref && found.length ? changeSinceListed(found[0].element) : undefined;
  if (changedRef) return { changedRef };
  const unseenToo = state === "present" || state === "hidden";
  let { elements, grade } = best(found.filter(({ element }) => (unseenToo || isSeen(element.localName === "option" && state === "selected" ? (element.closest("select") ?? element) : element)) && !isEmptyLiveRegion(element)), floor);
  if (target.nth !== undefined) elements = elements.slice(target.nth, target.nth + 1 || undefined);
  const fitting = elements.filter((element) => (state === "usable" ? isUsable : STATES[state])(element) && (value === undefined || hasValue(element, value)));
  const isAboutSight = state === "visible" || state === "inViewport";
  const reading = { ...(isAboutSight ? countInSight(fitting, target, absent) : { count: fitting.length }), grade: elements.length ? grade : 0 };
  if (state === "invalid") reading.unflagged = fitting.length > 0 && !fitting.some(isFlagged);
  if (detail === "glance") return reading;
  if (!found.length) Object.assign(reading, unreadableFor(scopeRoots(target.scope), target));
  if ((counted || !elements.length) && !target.ref) reading.virtual = virtualList(scopeRoots(target.scope), (list) => couldBeInRows(list, target, found.map(({ element }) => element)));
  else if (value !== undefined && !fitting.length) reading.virtual = partlyRendered(elements);
  if (detail !== "explain") return reading;
  const cover = state === "usable" && !fitting.length && elements.length && (coverAtCentre(elements[0]) ?? (isSeen(elements[0]) && coverForClick(elements[0])));
  if (cover) reading.cover = sketch(cover);
  const examples = (fitting.length ? fitting : elements.length ? elements : best(found).elements).slice(0, 3);
  return { ...reading, examples: examples.map(list), near: examples.length ? undefined : nearTo(target).slice(0, 3).map(({ element }) => list(element)) };
}

/** @param {Question} question */
function readStorage({ area, key }) {
  try {
    const cookies = () => new Map(document.cookie.split("; ").filter(Boolean).map((pair) => [pair.split("=", 1)[0], pair.slice(pair.indexOf("=") + 1)]));
    const entries = area === "cookie" ? cookies() : new Map(Object.entries(area === "session" ? sessionStorage : localStorage));
    return key === undefined ? { entries: Object.fromEntries(entries) } : { value: entries.get(key), keys: [...entries.keys()].slice(0, 20) };
  } catch {
    return { denied: true };
  }
}

/** @param {Question} question */
function readAnimations({ name, target }) {
  const boxes = target && best(candidates(target) ?? []).elements;
  const fitting = animationsSeen.filter((each) => (!name || each.name === name) && (!boxes || boxes.some((box) => contains(box, each.element))));
  return { count: fitting.length, completed: fitting.filter((each) => each.completed).length, names: [...new Set(animationsSeen.map((each) => each.name))].slice(0, 8) };
}

/** @param {Question} question */
export const hasLostItsScope = ({ scope, target }) => isGone(scope) || isGone(target?.scope);

/** @typedef {"glance" | "judge" | "explain"} Detail How much to find out about a miss. */

/** @type {Record<string, (question: Question, detail: Detail) => object>} */
const READERS = {
  text: readText,
  element: readElement,
  number: readNumber,
  style: readStyle,
  storage: readStorage,
  animation: readAnimations,
  state: ({ store, steps }) => readStore({ store, steps, depth: 20 }),
  perf: () => ({ seesLayoutShifts, seesRenders: usesReact() }),
  title: () => ({ title: document.title }),
  settled: () => ({ quietMs: quietMs() }),
};

/**
 * @param {Question} question
 * @param {Detail} detail
 * @returns {object}
 */
export const read = (question, detail) => READERS[question.kind]?.(question, detail) ?? {};
