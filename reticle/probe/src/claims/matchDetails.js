// Says how each part of a claim looks, and which answers it came before. It is asked only when a write did not go well,
// so what must be known of the past is noted as it happens, and the rest is worked out then.

import { causeNow } from "../core/cause.js";
import { shielded, stringify } from "../core/natives.js";
import { tidy } from "../core/values.js";
import { best, candidates, scopeRoots } from "../dom/find.js";
import { look } from "../dom/pass.js";
import { holderOf, holdersOf } from "../dom/search.js";
import { textOf } from "../dom/text.js";
import { descendants, matches } from "../dom/tree.js";
import { isSeen } from "../dom/visible.js";
import { onAnswer } from "../watch/requests.js";
import { appearanceOf } from "./appearance.js";
import { hasLostItsScope, read } from "./read.js";
import { diaryEntries, lookAtOnce, showedBefore } from "./sightings.js";
import { answered, forgetTraces, leaveTrace } from "./traces.js";

/** @typedef {import("./read.js").Question} Question */
/** @typedef {import("./traces.js").Trace} Trace */
/** @typedef {{id: number, questions: Question[]}} Claim */

const MAX_MATCHES = 5;
const MAX_NOTICES = 30;
const MAX_READINGS = 6;
const NOTICES = "h1, [role=alert], [aria-invalid=true], [class*=error i], [class*=danger i], [class*=invalid i]";

/** @type {{claim: Claim, before: string[], readingsAtAnswers: Map<number, string[]>}} The action's claim, and how it read as each answer came. */
let action = { claim: { id: 0, questions: [] }, before: [], readingsAtAnswers: new Map() };
/** @type {Map<string, Trace>} By claim and part. */
const sighted = new Map();

/** @param {Question} question */
const quickReading = (question) =>
  hasLostItsScope(question) ? "" : stringify(question.kind === "route" ? location.href : read(question, "glance"));

/**
 * @param {Question} question
 * @returns {Element[]} What shows of it.
 */
function elementsOf(question) {
  const { kind, contains, scope, target } = question;
  if (hasLostItsScope(question)) return [];
  if (kind === "text") return holdersOf(scopeRoots(scope), tidy(contains)).slice(-MAX_MATCHES);
  const found = kind === "element" ? candidates(target) : null;
  return best((found ?? []).filter(({ element }) => isSeen(element))).elements.slice(-MAX_MATCHES);
}

/**
 * @param {Claim} claim
 * @param {object[]} readings How its parts read before the action.
 */
export function beginMatchDetails(claim, readings) {
  const before = claim.questions.map((question, index) =>
    question.kind === "route" ? quickReading(question) : stringify(readings[index]),
  );
  action = { claim, before, readingsAtAnswers: new Map() };
  sighted.clear();
  forgetTraces();
}

/**
 * @param {Claim} claim
 * @param {number} index A part of it that shows for the first time.
 * @returns {{url: string, appearance?: import("./appearance.js").Appearance}} What the daemon needs, should this document go.
 */
export function noteSighting(claim, index) {
  const question = claim.questions[index];
  const { kind, scope, contains } = question;
  const element = kind === "text" ? holderOf(scopeRoots(scope), tidy(contains)) : elementsOf(question).at(-1);
  if (!element) return { url: location.href };
  const appearance = appearanceOf(element);
  sighted.set(`${claim.id} ${index}`, { ...leaveTrace(element, contains), appearance });
  return { url: location.href, appearance };
}

/** @param {number} id A write of the action's, whose answer the app is about to get. */
function noteAnswer(id) {
  lookAtOnce();
  answered.push(id);
  const { claim, readingsAtAnswers } = action;
  // What merely has to show is watched for all along. A tick, a value or an absence is not.
  if (readingsAtAnswers.size < MAX_READINGS) {
    readingsAtAnswers.set(
      id,
      look(() => claim.questions.map((question) => (question.fleeting ? "" : quickReading(question)))),
    );
  }
}

/**
 * @param {Trace} trace
 * @returns {object} How it looked, and what has become of it.
 */
function pastAppearance({ element, parent, text, appearance, fate }) {
  const then = appearance ?? { ...appearanceOf(element, parent), text };
  return { ...then, goneBy: fate.goneBy, successor: element.isConnected ? appearanceOf(element) : undefined };
}

/**
 * @param {Claim} claim
 * @param {Question} question
 * @param {number} index
 */
function describePart(claim, question, index) {
  const words = tidy(question.contains ?? question.target?.name ?? question.target?.text ?? "");
  const trace =
    (words && diaryEntries().find(({ text }) => text.includes(words))) || sighted.get(`${claim.id} ${index}`);
  const showing = elementsOf(question).map((element) => appearanceOf(element));
  const reading = claim.id === action.claim.id && !question.fleeting && quickReading(question);
  const unchangedSince = [...action.readingsAtAnswers].filter(
    ([, then]) => then[index] === reading && reading !== action.before[index],
  );
  return {
    appearances: showing.length || !trace ? showing : [pastAppearance(trace)],
    precedes: question.fleeting && trace ? answered.slice(trace.answers) : unchangedSince.map(([id]) => id),
    isOld: Boolean(words) && showedBefore(words),
  };
}

/** @returns {object[]} What an action with no claim has shown since a write was answered, or what a document that it loaded has to say. */
function notices() {
  if (!causeNow().epoch) {
    return descendants(document)
      .filter((element) => matches(element, NOTICES) && isSeen(element) && textOf(element))
      .slice(0, MAX_NOTICES)
      .map((element) => appearanceOf(element));
  }
  const since = diaryEntries().filter((entry) => (entry.answers || !answered.length) && !showedBefore(entry.text));
  return since.slice(-MAX_NOTICES).map(pastAppearance);
}

/** @param {{claim: Claim}} request */
export function describeMatches({ claim }) {
  return {
    parts: claim.questions.map((question, index) => describePart(claim, question, index)),
    news: claim.questions.length ? [] : notices(),
  };
}

/** @returns {string} The page's text, and all that the last action showed in passing. */
export const allShown = () => [textOf(document.documentElement), ...diaryEntries().map(({ text }) => text)].join("\n");

export function watchAnswers() {
  onAnswer(shielded(noteAnswer));
}
