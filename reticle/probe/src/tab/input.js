// Synthetic input, with the default actions that a browser gives only to real input.

import { elementAt } from "../act/aim.js";
import { later, turn } from "../core/natives.js";
import { everyElement } from "../dom/find.js";
import { look } from "../dom/pass.js";
import { closest, contains, focused, parentOf } from "../dom/tree.js";
import { isSeen } from "../dom/visible.js";
import { wheel } from "./wheel.js";

const MODIFIERS = { Shift: "shiftKey", Control: "ctrlKey", Alt: "altKey", Meta: "metaKey" };
const KEY_CODES = { Backspace: 8, Tab: 9, Enter: 13, Escape: 27, " ": 32, ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40, Delete: 46 };
const BUTTON_BITS = [1, 4, 2];
const COMMON = { bubbles: true, cancelable: true, composed: true, view: window };
const PRESSABLE = "button, summary, input:is([type=button], [type=submit], [type=checkbox], [type=radio])";

const held = {};
/** @type {Element | null} */
let hovered = null;
/** @type {Element | null} */
let pressed = null;
let buttons = 0;
let clicks = 0;

/**
 * Fires a pointer event and its mouse twin.
 * @returns {boolean} Whether the mouse event's default action should follow.
 */
function point(element, name, init) {
  const all = { ...COMMON, ...held, buttons, pointerId: 1, pointerType: "mouse", isPrimary: true, ...init };
  element.dispatchEvent(new PointerEvent(`pointer${name}`, all));
  return element.dispatchEvent(new MouseEvent(`mouse${name}`, all));
}

function move(element, at) {
  if (element !== hovered) {
    if (hovered) point(hovered, "out", { ...at, relatedTarget: element });
    for (let box = hovered; box && !contains(box, element); box = parentOf(box)) point(box, "leave", { ...at, bubbles: false });
    point(element, "over", { ...at, relatedTarget: hovered });
    for (let box = element; box && !contains(box, hovered); box = parentOf(box)) point(box, "enter", { ...at, bubbles: false });
    hovered = element;
  }
  point(element, "move", at);
}

function down(element, at) {
  buttons = BUTTON_BITS[at.button];
  pressed = element;
  if (point(element, "down", { ...at, detail: ++clicks })) {
    const focusable = closest(element, (each) => each.tabIndex >= 0 || each.hasAttribute("tabindex") || each.isContentEditable);
    if (focusable) focusable.focus({ preventScroll: true });
    else focused()?.blur();
  }
  if (at.button === 2) element.dispatchEvent(new PointerEvent("contextmenu", { ...COMMON, ...held, ...at }));
}

function up(element, at) {
  buttons = 0;
  point(element, "up", { ...at, detail: clicks });
  const common = closest(element, (each) => contains(each, pressed));
  common?.dispatchEvent(new PointerEvent(at.button ? "auxclick" : "click", { ...COMMON, ...held, ...at, detail: clicks }));
  if (clicks === 2 && !at.button) common?.dispatchEvent(new MouseEvent("dblclick", { ...COMMON, ...held, ...at, detail: 2 }));
}

/** @param {Element} element */
function tabFrom(element) {
  const stops = look(() => everyElement().filter((each) => each.tabIndex >= 0 && !each.disabled && isSeen(each)));
  stops.at((stops.indexOf(element) + (held.shiftKey ? -1 : 1)) % stops.length)?.focus();
}

/** @param {Element} element */
function enter(element) {
  if (element.localName === "textarea" || element.isContentEditable) return document.execCommand(element.isContentEditable ? "insertParagraph" : "insertLineBreak");
  if (element.matches("a[href], button, summary, input:is([type=button], [type=submit])")) return element.click();
  const submitter = [...(element.form?.elements ?? [])].find((each) => each.type === "submit");
  element.dispatchEvent(new Event("change", { bubbles: true }));
  return submitter ? submitter.click() : element.form?.requestSubmit();
}

/**
 * @param {Element} element
 * @param {string} key
 */
function keyDefault(element, key) {
  if (held.ctrlKey || held.metaKey) return key === "a" && document.execCommand("selectAll");
  if (element.editContext && key === "Enter") return updateText(element.editContext, "\n");
  if (key === "Enter") return enter(element);
  if (key === "Tab") return tabFrom(element);
  if (key === "Escape") return document.querySelector("dialog:modal")?.requestClose?.();
  if (key === "Backspace" || key === "Delete") return document.execCommand(key === "Delete" ? "forwardDelete" : "delete");
  if (key === " " && element.matches(PRESSABLE)) return element.click();
  const allowed = () => element.dispatchEvent(new InputEvent("beforeinput", { ...COMMON, inputType: "insertText", data: key }));
  return [...key].length === 1 && allowed() && (element.editContext ? updateText(element.editContext, key) : document.execCommand("insertText", false, key));
}

/**
 * @param {EditContext} model
 * @param {string} text
 */
function updateText(model, text) {
  const [updateRangeStart, updateRangeEnd] = [model.selectionStart, model.selectionEnd].sort((a, b) => a - b);
  const caret = updateRangeStart + text.length;
  model.updateText(updateRangeStart, updateRangeEnd, text);
  model.updateSelection(caret, caret);
  model.dispatchEvent(new TextUpdateEvent("textupdate", { updateRangeStart, updateRangeEnd, text, selectionStart: caret, selectionEnd: caret }));
}

/**
 * @param {"keyDown" | "keyUp"} type
 * @param {string} key
 */
function press(type, key) {
  if (MODIFIERS[key]) held[MODIFIERS[key]] = type === "keyDown";
  const element = focused() ?? document.body;
  const types = [...key].length === 1;
  const keyCode = KEY_CODES[key] ?? (types ? key.toUpperCase().charCodeAt(0) : 0);
  const code = /^[a-z]$/i.test(key) ? `Key${key.toUpperCase()}` : key === " " ? "Space" : key;
  const fire = (name, more) => element.dispatchEvent(new KeyboardEvent(name, { ...COMMON, ...held, key, code, keyCode, which: keyCode, ...more }));
  if (!fire(type.toLowerCase()) || type === "keyUp") return;
  if (!(types || key === "Enter") || fire("keypress", { charCode: types ? key.charCodeAt(0) : keyCode })) keyDefault(element, key);
}

/** @param {{type: string, point: [number, number], number: number, key: string, delta: [number, number]}[]} strokes */
export async function perform(strokes) {
  clicks = 0;
  for (let index = 0; index < strokes.length; index++) {
    const { type, point: [x, y], number, key, delta } = strokes[index];
    if (type === "pause") await new Promise((resolve) => later(resolve, number));
    else if (type === "wheel") wheel(elementAt({ x, y }) ?? document.documentElement, { ...COMMON, ...held, clientX: x, clientY: y }, delta);
    else if (key) press(type, key);
    else ({ move, down, up })[type](elementAt({ x, y }) ?? document.documentElement, { clientX: x, clientY: y, button: number });
    await turn();
  }
}
