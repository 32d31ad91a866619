// How something on the screen is dressed: what it says, its classes and colour, and what it is part of. The judge reads them.

import { clip } from "../core/values.js";
import { colourOf } from "../dom/colours.js";
import { layoutOf, styleOf } from "../dom/pass.js";
import { BUTTON_OR_LINK } from "../dom/selectors.js";
import { textOf } from "../dom/text.js";
import { matches, parentOf } from "../dom/tree.js";

/**
 * @typedef {object} Appearance
 * @property {string} text The whole line or message.
 * @property {string} [marks] The words in the classes and the like of the boxes that hold this line alone.
 * @property {string} [outerMarks] Those of the boxes further out.
 * @property {"red" | "green"} [colour]
 * @property {boolean} [isListed] Its markup makes it a row or an item of a list.
 * @property {"alert" | "message" | "progress" | "control" | "item"} [place]
 */

const LINE = 300;
const NEAR = 6; // How many boxes out a toast or a row may be from its words.
const ITEM = "li, tr, dd, article, [role=listitem], [role=row], [role=option], [role=treeitem], [role=article]";
const MARKS = [
  "id",
  "class",
  "part",
  "color",
  "variant",
  "severity",
  "type",
  "data-testid",
  "data-type",
  "data-variant",
  "data-status",
  "data-severity",
];

/**
 * @param {Element} element
 * @returns {string} The words in its tag, classes and the like. A utility class with a condition may not apply, and is left out.
 */
function marksOf(element) {
  const names = [element.localName, ...MARKS.flatMap((mark) => element.getAttribute(mark)?.split(/\s+/) ?? [])];
  if (matches(element, "[aria-invalid=true]")) names.push("invalid");
  return names
    .filter((name) => !/[:[]/.test(name))
    .join(" ")
    .replace(/([a-z])([A-Z])|_/g, "$1 $2")
    .toLowerCase();
}

/**
 * @param {string} colour In any CSS notation.
 * @returns {Appearance["colour"]} Amber counts as red.
 */
function hueOf(colour) {
  const [red, green, blue, alpha] = colour ? colourOf(colour) : [0, 0, 0, 0];
  const spread = Math.max(red, green, blue) - Math.min(red, green, blue);
  if (alpha === 0 || spread < (Math.max(red, green, blue) > 230 ? 10 : 40)) return undefined;
  if (red > green && red > blue && green - blue < 0.75 * spread && blue - green < 0.45 * spread) return "red";
  return green > red && green > blue && red - blue < 0.6 * spread && blue - red < 0.75 * spread ? "green" : undefined;
}

/**
 * @param {Element[]} boxes From the element outwards.
 * @returns {Appearance["colour"]}
 */
function colourIn(boxes) {
  // A page's own colours, and those of its links and buttons, are its brand's.
  if (!boxes.length || boxes.some((box) => matches(box, BUTTON_OR_LINK))) return undefined;
  const [ink, pageInk] = [styleOf(boxes[0]).color, document.body && styleOf(document.body).color];
  const colours = [ink === pageInk ? "" : ink, ...boxes.map((box) => styleOf(box).backgroundColor)];
  return colours.map(hueOf).find(Boolean);
}

/** @param {Element} box */
function isFloatingNote(box) {
  if (layoutOf(box).position !== "fixed" || matches(box, "dialog, [role=dialog], nav, header, aside")) return false;
  return box.getBoundingClientRect().height < innerHeight / 3;
}

/**
 * Return whether a sibling has its tag and classes. Rows need not be marked up as a list.
 * @param {Element} box
 */
function hasTwin(box) {
  const marks = box.getAttribute("class");
  const isTwin = (/** @type {Element | null} */ other) =>
    other?.localName === box.localName && other.getAttribute("class") === marks;
  return Boolean(marks) && (isTwin(box.previousElementSibling) || isTwin(box.nextElementSibling));
}

/**
 * @param {Element[]} boxes From the element outwards.
 * @returns {Appearance["place"]}
 */
function placeOf(boxes) {
  const some = (/** @type {string} */ selector) => boxes.some((box) => matches(box, selector));
  if (some("progress, [role=progressbar]")) return "progress";
  if (some("[role=alert], [role=alertdialog], [aria-live=assertive]")) return "alert";
  if (some("[role=status], [role=tooltip], [popover]") || boxes.some(isFloatingNote)) return "message";
  if (some(BUTTON_OR_LINK)) return "control";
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
  for (let box = /** @type {Element | null} */ (element); box && box !== document.body && boxes.length < NEAR;) {
    boxes.push(box);
    box = parentOf(box) ?? (formerParent && !boxes.includes(formerParent) ? formerParent : null);
  }
  const isShort = (/** @type {Element} */ box) => (box.textContent ?? "").length <= LINE;
  // Further out, a class or a colour is about something else, such as a form that has an error in another field.
  const close = boxes.filter(
    (box, at) =>
      !at ||
      (isShort(box) &&
        !matches(box, "form, main, ul, ol, table, tbody") &&
        !box.querySelector("input, textarea, select")),
  );
  const line = close.find((box) => layoutOf(box).display !== "inline") ?? element;
  return {
    text: clip(textOf(line), LINE),
    marks: close.map(marksOf).join(" "),
    outerMarks: boxes
      .filter((box) => !close.includes(box))
      .map(marksOf)
      .join(" "),
    colour: colourIn(close),
    place: placeOf(boxes),
    isListed: boxes.some((box) => matches(box, ITEM)),
  };
}
