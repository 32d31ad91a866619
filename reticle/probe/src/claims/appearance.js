// How something on the screen is dressed: what it says, whether it is styled as an error or a success, and what it is part of.

import { clip } from "../core/values.js";
import { colourOf } from "../dom/colours.js";
import { layoutOf, styleOf } from "../dom/pass.js";
import { textOf } from "../dom/text.js";
import { matches, parentOf } from "../dom/tree.js";

/**
 * @typedef {object} Appearance
 * @property {string} text The whole line or message.
 * @property {"error" | "success"} [tone]
 * @property {"alert" | "message" | "progress" | "control" | "item"} [place]
 */

const LINE = 300;
const NEAR = 6; // How many boxes out a toast or a row may be from its words.
const TONES = /** @type {const} */ ([
  ["error", /\b(errors?|errorlist|errornote|err|danger|invalid|destructive|fail(ed|ure)?|negative|warn(ing)?|critical)\b/],
  ["success", /\b(success(ful)?|positive|saved)\b/],
]);
const MESSAGE = /\b(toasts?|toaster|toastify|snack(bar)?|flash(es)?|notifications?|notice|alert|banner|messagelist|sonner)\b/;
const PROGRESS = /\b(spinner|loader|loading|progress|skeleton)\b/;
const ITEM = "li, tr, dd, article, [role=listitem], [role=row], [role=option], [role=treeitem], [role=article]";
const CONTROL = "button, a[href], [role=button]";
const MARKS = ["id", "class", "part", "color", "variant", "severity", "type", "data-testid", "data-type", "data-variant", "data-status", "data-severity"];

/**
 * @param {Element} element
 * @returns {string} The words in its tag, classes and the like. A utility class with a condition may not apply, and is left out.
 */
function marksOf(element) {
  const names = [element.localName, ...MARKS.flatMap((mark) => element.getAttribute(mark)?.split(/\s+/) ?? [])];
  return names
    .filter((name) => !/[:[]/.test(name))
    .join(" ")
    .replace(/([a-z])([A-Z])|_/g, "$1 $2")
    .toLowerCase();
}

/**
 * @param {string} colour In any CSS notation.
 * @returns {Appearance["tone"]} Red and amber say error, and green success.
 */
function toneOfColour(colour) {
  const [red, green, blue, alpha] = colour ? colourOf(colour) : [0, 0, 0, 0];
  const spread = Math.max(red, green, blue) - Math.min(red, green, blue);
  if (alpha === 0 || spread < (Math.max(red, green, blue) > 230 ? 10 : 40)) return undefined;
  if (red > green && red > blue && green - blue < 0.75 * spread && blue - green < 0.45 * spread) return "error";
  return green > red && green > blue && red - blue < 0.6 * spread && blue - red < 0.75 * spread ? "success" : undefined;
}

/**
 * @param {Element[]} boxes From the element outwards.
 * @returns {Appearance["tone"]}
 */
function toneOf(boxes) {
  for (const box of boxes) {
    const marks = marksOf(box);
    const named = matches(box, "[aria-invalid=true]") ? "error" : TONES.find(([, words]) => words.test(marks))?.[0];
    if (named) return named;
  }
  // A page's own colours, and those of its links and buttons, are its brand's.
  if (!boxes.length || boxes.some((box) => matches(box, CONTROL))) return undefined;
  const [ink, pageInk] = [styleOf(boxes[0]).color, document.body && styleOf(document.body).color];
  const colours = [ink === pageInk ? "" : ink, ...boxes.map((box) => styleOf(box).backgroundColor)];
  return colours.map(toneOfColour).find(Boolean);
}

/** @param {Element} box */
function isFloatingNote(box) {
  if (layoutOf(box).position !== "fixed" || matches(box, "dialog, [role=dialog], nav, header, aside")) return false;
  return box.getBoundingClientRect().height < innerHeight / 3;
}

/** @param {Element} box Rows need not be marked up as a list. */
function hasTwin(box) {
  const marks = box.getAttribute("class");
  const isTwin = (/** @type {Element | null} */ other) => other?.localName === box.localName && other.getAttribute("class") === marks;
  return Boolean(marks) && (isTwin(box.previousElementSibling) || isTwin(box.nextElementSibling));
}

/**
 * @param {Element[]} boxes From the element outwards.
 * @returns {Appearance["place"]}
 */
function placeOf(boxes) {
  const some = (/** @type {string} */ selector) => boxes.some((box) => matches(box, selector));
  const marks = boxes.map(marksOf);
  if (some("progress, [role=progressbar]") || PROGRESS.test(marks[0] ?? "")) return "progress";
  if (some("[role=alert], [role=alertdialog], [aria-live=assertive]")) return "alert";
  if (some("[role=status], [role=tooltip], [popover]") || marks.some((each) => MESSAGE.test(each)) || boxes.some(isFloatingNote)) return "message";
  if (some(CONTROL)) return "control";
  if (some(ITEM) || boxes.slice(0, 3).some(hasTwin)) return "item";
  return some("[aria-live=polite]") ? "message" : undefined;
}

/**
 * @param {Element} element
 * @param {Element} [formerParent] What held it, in case it has left the page.
 * @returns {Appearance}
 */
export function appearanceOf(element, formerParent) {
  const boxes = [];
  for (let box = /** @type {Element | null} */ (element); box && box !== document.body && boxes.length < NEAR; ) {
    boxes.push(box);
    box = parentOf(box) ?? (formerParent && !boxes.includes(formerParent) ? formerParent : null);
  }
  const isShort = (/** @type {Element} */ box) => (box.textContent ?? "").length <= LINE;
  // Further out, a class or a colour is about something else, such as a form that has an error in another field.
  const close = boxes.filter((box, at) => !at || (isShort(box) && !matches(box, "form, main, ul, ol, table, tbody") && !box.querySelector("input, textarea, select")));
  const line = close.find((box) => layoutOf(box).display !== "inline") ?? element;
  return { text: clip(textOf(line), LINE), tone: toneOf(close), place: placeOf(boxes) };
}
