// Watches the page between readings, so that a toast that comes and goes is not missed.

import { causeNow, isOwn } from "../core/cause.js";
import { cancel, guarded, later, now } from "../core/natives.js";
import { emit } from "../core/outbox.js";
import { everyElement } from "../dom/find.js";
import { look } from "../dom/pass.js";
import { allTextOf, textOf } from "../dom/text.js";
import { contains, shadowOf } from "../dom/tree.js";

const CHANGES = { subtree: true, childList: true, characterData: true, attributes: true };
const DIARY_MS = 5000;
const MAX_DIARY = 200;
// A look may take one part in this many of the page's time.
const DUTY = 10;

/** @type {{id: number, unseen: Map<number, () => boolean>, timer: number} | null} */
let watch = null;
/** @type {{before: string, shown: {text: string, parent: Element}[], until: number} | null} */
let diary = null;
let changedAt = 0;
let nextLookAt = 0;
let lookPlanned = false;

const observer = new MutationObserver(
  guarded((records) => {
    changedAt = now();
    if (diary?.until > now() && isOwn(causeNow())) look(() => writeDiary(records));
    lookSoon();
  }),
);

function lookSoon() {
  if (!watch?.unseen.size || lookPlanned) return;
  if (now() < nextLookAt) {
    lookPlanned = true;
    return void later(() => ((lookPlanned = false), lookSoon()), nextLookAt - now());
  }
  const start = now();
  look(() => watch.unseen.forEach((shows, index) => shows() && watch.unseen.delete(index) && emit({ type: "seen", watch: watch.id, index })));
  if (now() - start > 2) nextLookAt = now() + DUTY * (now() - start);
}

/** @param {MutationRecord[]} records */
function writeDiary(records) {
  for (const { target, addedNodes, type } of records) {
    for (const node of type === "childList" ? addedNodes : type === "characterData" ? [target] : []) {
      const element = node.nodeType === Node.ELEMENT_NODE ? node : node.parentElement;
      if (diary.shown.length < MAX_DIARY && element?.isConnected && element.textContent.length < 500) diary.shown.push({ text: textOf(element), parent: element === node ? target : element });
    }
  }
}

/**
 * @param {number} id
 * @param {Map<number, () => boolean>} unseen For each part of a claim, whether it shows now.
 * @param {number} ms
 */
export function watchFor(id, unseen, ms) {
  if (watch?.id === id) return;
  cancel(watch?.timer);
  watch = { id, unseen, timer: later(() => (observer.disconnect(), (watch = null)), Math.max(ms, diary ? diary.until - now() : 0)) };
  changedAt = now();
  observer.observe(document, CHANGES);
  for (const element of everyElement()) if (shadowOf(element)) observer.observe(shadowOf(element), CHANGES);
}

/** @param {boolean} wanted After an action with no claim, any text may be asked about later. */
export function startDiary(wanted) {
  diary = wanted ? { before: allTextOf(document.documentElement).replace(/\s+/g, ""), shown: [], until: now() + DIARY_MS } : null;
}

/**
 * @param {string} needle
 * @param {Element[] | undefined} roots
 * @returns {boolean} Whether the last action newly showed these words.
 */
export function showedEarlier(needle, roots) {
  if (!diary || diary.before.includes(needle.replace(/\s+/g, ""))) return false;
  return diary.shown.some(({ text, parent }) => text.includes(needle) && (!roots || roots.some((root) => contains(root, parent))));
}

export const quietMs = () => (watch ? Math.round(now() - changedAt) : 0);
