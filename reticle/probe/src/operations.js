// Everything that the daemon can ask of a frame. Those that only read run in one look at the page.

import { aim, aimThrough, guardPress, strayPress } from "./act/aim.js";
import { answerChooser, offerFiles } from "./act/chooser.js";
import { blur, choose, dragAndDrop, isChecked, reveal, submit } from "./act/controls.js";
import { approachGoal, describeSpot, markGoal } from "./act/drags.js";
import { queryAndAim } from "./act/find.js";
import { fill, focus, focusPart, readParts, typedOutcome } from "./act/keyboard.js";
import { pasteInto } from "./act/paste.js";
import { aimAt } from "./act/position.js";
import { sendRequest } from "./act/request.js";
import { scrollPage } from "./act/scroll.js";
import { componentData } from "./app/components.js";
import { readDatabases } from "./app/databases.js";
import { authorsLine } from "./app/preamble.js";
import { locateSource } from "./app/sources.js";
import { sessionEntries, storageHolding } from "./app/storage.js";
import { readStore, storeNames } from "./app/stores.js";
import { audit } from "./audit/audit.js";
import { allShown, beginMatchDetails as beginPortraits, describeMatches as portray, noteSighting as sight } from "./claims/matchDetails.js";
import { hasLostItsScope, read } from "./claims/read.js";
import { lookAtOnce, startDiary, watchFor } from "./claims/sightings.js";
import { activityCount, beginEpoch } from "./core/cause.js";
import { tellOfMissingWatchers } from "./core/faults.js";
import { frame, guarded, turn } from "./core/natives.js";
import { documentId } from "./core/outbox.js";
import { canHurry, forgetPending, pendingWork, settle } from "./core/pending.js";
import { plain } from "./core/values.js";
import { testIdOf } from "./dom/aria.js";
import { everyElement } from "./dom/find.js";
import { inspect } from "./dom/inspect.js";
import { noteAction } from "./dom/listed.js";
import { outlineOf } from "./dom/outline.js";
import { look } from "./dom/pass.js";
import { anchor, query } from "./dom/query.js";
import { snapshot } from "./dom/snapshot.js";
import { elementOf, focused, isGone } from "./dom/tree.js";
import { looksUnfinished } from "./dom/unreadable.js";
import { markedFields } from "./dom/validity.js";
import { obstacles, withObstacles } from "./ready/obstacles.js";
import { forgetAnimations } from "./watch/animations.js";
import { dateOf, offsetTo, shiftDate } from "./watch/calendar.js";
import { advanceClock, freezeClock, resetClock } from "./watch/clock.js";
import { wantLines } from "./watch/console.js";
import { heardKnock } from "./watch/knocks.js";
import { awaitLaterTimers, runLateTimer } from "./watch/late.js";
import { hushLeaving } from "./watch/leaving.js";
import { restartMeasuring } from "./watch/perf.js";
import { allowPasskeys } from "./watch/prompts.js";
import { restMs } from "./watch/rest.js";
import { isSecretField, noteStandingSecrets } from "./watch/secrets.js";
import { awaitsServer, noteMessagesDone } from "./watch/sockets.js";
import { nextUnawaitedMs } from "./watch/timers.js";

/** @typedef {{id: number, ms: number, running: number[], questions: import("./claims/read.js").Question[]}} Claim */

/**
 * @param {Claim} claim
 * @param {boolean} shown Whether this frame is visible in its parent.
 */
function keepWatch(claim, shown) {
  // A server's debug page shows its source for a moment, and that may hold the very words.
  if (!shown || performance.getEntriesByType("navigation")[0]?.responseStatus >= 500) return;
  const { id, ms, running, questions } = claim;
  const fleeting = questions.flatMap((question, index) => (question.fleeting ? [[index, () => !hasLostItsScope(question) && read(question, "glance").count > 0 && sight(claim, index)]] : []));
  watchFor(id, new Map(fleeting), ms, running);
}

/**
 * Starts an action's epoch, and reads how things stand before it.
 * @param {{epoch: number, claim: Claim, guard?: {doc: string, id: number}, aimed?: {doc: string, id: number}, diary: boolean, shown: boolean}} request
 */
function begin({ epoch, claim, guard, aimed, diary, shown }) {
  noteAction(aimed ? (aimed.doc === documentId && !isGone(aimed) ? elementOf(aimed) : null) : focused());
  const readings = claim.questions.map((question) => read(question, "glance"));
  guardPress(guard);
  forgetPending();
  forgetAnimations();
  restartMeasuring();
  beginEpoch(epoch);
  tellOfMissingWatchers();
  beginPortraits(claim, readings);
  startDiary(diary);
  wantLines(claim.questions.flatMap((question) => (question.kind === "console" && question.contains ? [question.contains] : [])));
  keepWatch(claim, shown);
  return { readings, invalid: markedFields() };
}

/**
 * Waits a while for own work to end, then reads how things stand.
 * @param {{claim: Claim, settleMs: number, pace: "ask" | "hurry" | "wait", detail: import("./claims/read.js").Detail, acting: boolean, messagesDone: number[], doneMsAgo: number, isTraced: boolean, wantsRest: boolean, scriptless: boolean, shown: boolean}} request
 */
async function observe({ claim, settleMs, pace, detail, acting, messagesDone, doneMsAgo, isTraced, wantsRest, scriptless, shown }) {
  const { stray, isServersTurn, isAboutPerf } = look(() => {
    noteMessagesDone(messagesDone, doneMsAgo);
    keepWatch(claim, shown);
    return {
      stray: acting ? strayPress() : undefined,
      // It is the daemon that hears when a traced server is done with a message, so it does that waiting.
      isServersTurn: isTraced && awaitsServer(),
      isAboutPerf: claim.questions.some((question) => question.kind === "perf"),
    };
  });
  const idle = scriptless || (await settle(isServersTurn ? 0 : settleMs, pace));
  // A layout shift is known only once it has been drawn.
  if (!scriptless && isAboutPerf) await frame(), await frame(), await turn();
  return look(() => {
    // What this reading finds may be gone once an animation has been run to its end, so it must count as seen.
    if (canHurry()) lookAtOnce();
    noteStandingSecrets();
    const pending = scriptless ? [] : pendingWork().map(({ kind, what }) => ({ kind, what }));
    return {
      stray,
      pending: idle || pending.length ? pending.slice(0, 20) : [{ kind: "task", what: "a script" }],
      canHurry: canHurry(),
      activity: activityCount(),
      isServersTurn,
      laterMs: nextUnawaitedMs(),
      restMs: wantsRest ? restMs() : 0,
      invalid: markedFields(),
      throttled: document.hidden,
      readings: claim.questions.map((question) => (acting && hasLostItsScope(question) ? { scopeMissing: true } : read(question, detail))),
    };
  });
}

/** @param {{handle: {doc: string, id: number}}} request Where an element is in the whole document. */
function box({ handle }) {
  const { x, y, width, height } = outlineOf(elementOf(handle));
  return { x: x + scrollX, y: y + scrollY, width, height, viewX: x, viewY: y, border: elementOf(handle).clientLeft };
}

function about() {
  noteStandingSecrets();
  const [loaded] = performance.getEntriesByType("navigation");
  const { scrollWidth, scrollHeight } = document.documentElement ?? {};
  return { title: document.title, status: loaded?.responseStatus, width: innerWidth, height: innerHeight, scrollX, scrollY, scrollWidth, scrollHeight };
}

const READING = {
  about,
  allShown,
  anchor,
  begin,
  box,
  componentData,
  inspect,
  looksUnfinished,
  portray,
  query,
  snapshot,
  readStore,
  showsASecretField: () => everyElement().some((field) => isSecretField(field) && field.value && field.type !== "password"),
  obstacles: () => obstacles(null),
  read: (question) => read(question, "judge"),
  offers: () => ({ stores: storeNames(), testids: [...new Set(everyElement().map(testIdOf).filter(Boolean))].slice(0, 300) }),
};

/** @type {Record<string, (request: any) => any>} */
export const OPERATIONS = {
  ...Object.fromEntries(Object.entries(READING).map(([name, operation]) => [name, (request) => look(() => operation(request))])),
  ...{ observe, authorsLine, locateSource, aimThrough, blur, choose, dragAndDrop, fill, focus, isChecked, scrollPage, submit },
  ...{ focusPart, readParts, typedOutcome, markGoal, approachGoal, describeSpot },
  ...{ queryAndAim, aimAt, offerFiles, answerChooser, pasteInto, dateOf, offsetTo, heardKnock },
  aim: withObstacles(aim),
  reveal: withObstacles(reveal),
  freezeClock: ({ date }) => freezeClock(date),
  advanceClock: ({ ms }) => advanceClock(ms),
  resetClock,
  isDraggable: ({ handle }) => Boolean(elementOf(handle).closest("[draggable=true]")),
  shiftDate: ({ value }) => shiftDate(value),
  allowPasskeys: ({ value }) => allowPasskeys(value),
  nextFrame: () => frame().then(turn),
  hasServiceWorker: () => Boolean(guarded(() => navigator.serviceWorker.controller)()),
  knowsLocale: guarded(({ locale }) => Intl.DateTimeFormat.supportedLocalesOf(locale).length > 0),
  audit,
  awaitLaterTimers,
  runLateTimer,
  hushLeaving,
  sendRequest,
  readDatabases,
  sessionEntries,
  storageHolding,
};

/** @param {any} value The result of the agent's own expression. */
export const describeValue = (value) => look(() => plain(value, 10));
