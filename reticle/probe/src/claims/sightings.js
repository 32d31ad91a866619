// Watches the page between readings, so that a toast that comes and goes is not missed.

import { causeNow, isOwn } from "../core/cause.js";
import { guarded, later, now, shielded } from "../core/natives.js";
import { emit } from "../core/outbox.js";
import { tidy } from "../core/values.js";
import { everyElement } from "../dom/find.js";
import { look } from "../dom/pass.js";
import { allEdgedTextOf, edgedTextOf, textOf } from "../dom/text.js";
import { shadowRoots } from "../dom/topmost.js";
import { contains } from "../dom/tree.js";
import { holdsWhole } from "../dom/words.js";
import { leaveTrace, noteDepartures } from "./traces.js";

const CHANGES = { subtree: true, childList: true, characterData: true, attributes: true };
const DIARY_MS = 5000;
const MAX_DIARY = 200;
// A look may take one part in this many of the page's time.
const DUTY = 10;
// What fades in shows with no change to the page's tree, so it is looked for again.
const FADE_STEP_MS = 40;
// Beyond this many elements, working out what is visible before every action would cost too much.
const SMALL_PAGE = 3000;

/** @type {Map<number, Map<number, () => object | false>>} For each claim that is being waited for, its parts that have yet to show. */
const watches = new Map();
/** @type {{before: string, changed: Map<Element, Element>, shown: import("./traces.js").Trace[], until: number} | null} */
let diary = null;
let changedAt = 0;
let nextLookAt = 0;
let lastLookMs = 0;
let lookPlanned = false;

/** @param {MutationRecord[]} records */
function takeChanges(records) {
  changedAt = now();
  noteDepartures();
  if (diary?.until > now() && isOwn(causeNow())) look(() => noteChanges(records));
  lookSoon();
  return true;
}

// To put the built-ins back costs too much for each change, so that is done only for a page that has broken them.
const observer = new MutationObserver((records) => guarded(takeChanges)(records) ?? shielded(takeChanges)(records));

const hasMoreToSee = () => Boolean([...watches.values()].some((unseen) => unseen.size) || (diary?.until > now() && diary.changed.size));

/** @param {number} ms */
function lookIn(ms) {
  lookPlanned = true;
  later(guarded(() => ((lookPlanned = false), lookSoon())), ms);
}

function lookSoon() {
  if (!hasMoreToSee()) return;
  if (now() < nextLookAt) return void (lookPlanned || lookIn(nextLookAt - now()));
  const start = now();
  look(() => {
    watches.forEach(lookFor);
    diary?.changed.forEach(writeDiary);
  });
  const lookMs = now() - start;
  // One slow look may only mean that the machine was busy.
  const cost = Math.min(lastLookMs, lookMs);
  lastLookMs = lookMs;
  if (cost > 2) nextLookAt = now() + DUTY * cost;
  if (!lookPlanned && hasMoreToSee() && document.getAnimations().length) lookIn(FADE_STEP_MS);
}

/**
 * @param {Map<number, () => object | false>} unseen
 * @param {number} watch
 */
function lookFor(unseen, watch) {
  unseen.forEach((sight, index) => {
    const sighting = sight();
    if (sighting && unseen.delete(index)) emit({ type: "seen", watch, index, ...sighting });
  });
}

/** Takes the look that was put off, if one was. */
export function lookAtOnce() {
  if (!lookPlanned) return;
  nextLookAt = 0;
  lookSoon();
}

/** @param {MutationRecord[]} records */
function noteChanges(records) {
  for (const { target, addedNodes, type } of records) {
    for (const node of type === "childList" ? addedNodes : [target]) {
      const element = node.nodeType === Node.ELEMENT_NODE ? node : node.parentElement;
      if (diary.shown.length + diary.changed.size >= MAX_DIARY || !element?.isConnected || element.textContent.length >= 500) continue;
      if (element.textContent.trim()) diary.changed.set(element, element === node ? target : element);
      if (diary.changed.has(element)) writeDiary(diary.changed.get(element), element);
    }
  }
}

/**
 * @param {Element} parent
 * @param {Element} element One that has changed. It is looked at again until it shows.
 */
function writeDiary(parent, element) {
  const text = element.isConnected && textOf(element);
  if (text !== "") diary.changed.delete(element);
  if (text && diary.shown.at(-1)?.text !== text) diary.shown.push({ ...leaveTrace(element, text), parent, edged: edgedTextOf(element) });
}

/**
 * @param {number} id
 * @param {Map<number, () => object | false>} unseen For each part of a claim, what there is to tell if it shows now.
 * @param {number} ms
 * @param {number[]} running The ids of all the claims that are being waited for.
 */
export function watchFor(id, unseen, ms, running) {
  for (const other of watches.keys()) if (!running.includes(other)) watches.delete(other);
  if (watches.has(id)) return;
  if (!watches.size) changedAt = now();
  watches.set(id, unseen);
  later(() => watches.delete(id) && !watches.size && observer.disconnect(), Math.max(ms, diary ? diary.until - now() : 0));
  observer.observe(document, CHANGES);
  for (const root of shadowRoots()) observer.observe(root, CHANGES);
}

/** @param {boolean} wanted After an action with no claim, any text may be asked about later. */
export function startDiary(wanted) {
  const before = wanted && (everyElement().length < SMALL_PAGE ? edgedTextOf : allEdgedTextOf)(document.documentElement);
  diary = wanted ? { before, changed: new Map(), shown: [], until: now() + DIARY_MS } : null;
}

/**
 * @param {string} needle
 * @param {Element[] | undefined} roots
 * @returns {boolean} Whether the last action newly showed these words.
 */
export function showedEarlier(needle, roots) {
  if (!diary || showedBefore(needle)) return false;
  return diary.shown.some(({ text, edged, parent }) => text.includes(needle) && holdsWhole(edged, needle) && (!roots || roots.some((root) => contains(root, parent))));
}

export const diaryEntries = () => diary?.shown ?? [];

/** @param {string} words */
export const showedBefore = (words) => Boolean(diary && holdsWhole(diary.before, words) && tidy(diary.before).replaceAll(" ", "").includes(words.replace(/\s+/g, "")));

export const quietMs = () => (watches.size ? Math.round(now() - changedAt) : 0);
