// The parts of actions that no pointer or key can do, or not in the same way on every system.

import { frame, later } from "../core/natives.js";
import { tidy } from "../core/values.js";
import { checkedState, sketch } from "../dom/aria.js";
import { look } from "../dom/pass.js";
import { describeLock, lockAround, scrollTo, wheelTo } from "../dom/scrolling.js";
import { Refusal, closest, elementOf, parentOf } from "../dom/tree.js";
import { elementAt, fieldOf } from "./aim.js";

export const PICKED_TYPES = /^(date|time|datetime-local|month|week|color|range)$/;
const setInputValue = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set;

/** @typedef {{doc: string, id: number}} Handle */

/** @param {Handle} handle */
const field = (handle) => look(() => fieldOf(elementOf(handle)));

/** @param {Element} element */
function announceChange(element) {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
}

/** @param {{handle: Handle}} request */
export function blur({ handle }) {
  field(handle).blur();
}

/**
 * @param {HTMLInputElement} input
 * @param {string} value
 */
export function pick(input, value) {
  const trial = input.cloneNode();
  setInputValue.call(trial, value);
  if (trial.value.toLowerCase() !== value.toLowerCase() && input.type !== "datetime-local" || (value && !trial.value)) {
    throw new Refusal("bad_value", `an input of type ${input.type} does not take ${JSON.stringify(value)}. Use its own format, such as 2031-02-03, 14:30 or #ff8800.`);
  }
  setInputValue.call(input, value);
  announceChange(input);
}

/**
 * A rich-text or code editor keeps a model of its own. It takes a paste whole, where keys would set off its completion and indentation.
 * @param {Element} editor
 * @param {string} text
 * @returns {boolean} Whether it took the text.
 */
export function paste(editor, text) {
  const event = new ClipboardEvent("paste", { bubbles: true, cancelable: true, composed: true, clipboardData: new DataTransfer() });
  event.clipboardData.setData("text/plain", text);
  return !editor.dispatchEvent(event);
}

/** @param {{handle: Handle, values: string[]}} request For a native list. Each is an option's value, or else its label. */
export function choose({ handle, values }) {
  const list = field(handle);
  const options = [...list.options];
  const chosen = values.map((value) => {
    const option = options.find((each) => each.value === value) ?? options.find((each) => tidy(each.label) === tidy(value));
    if (option && !option.matches(":disabled")) return option;
    const offered = options.slice(0, 20).map((each) => JSON.stringify(tidy(each.label)));
    throw new Refusal(option ? "disabled" : "no_option", `the option ${JSON.stringify(value)} is ${option ? "disabled" : "not in the list"}. It offers ${offered.join(", ")}.`);
  });
  if (chosen.length > 1 && !list.multiple) throw new Refusal("bad_value", "this list takes one choice. Give one value.");
  list.focus();
  if (list.multiple) options.forEach((option) => (option.selected = chosen.includes(option)));
  else chosen[0].selected = true;
  announceChange(list);
}

/** @param {{handle: Handle}} request */
export function submit({ handle }) {
  const element = elementOf(handle);
  const form = element.form ?? closest(element, (each) => each.localName === "form");
  if (!form) throw new Refusal("no_form", `${look(() => sketch(element))} is not in a form. Click the button that sends it, or press Enter.`);
  const submitter = element.type === "submit" ? element : [...form.elements].find((each) => each.type === "submit");
  if (submitter?.disabled) throw new Refusal("disabled", "the form's submit button is disabled. Fill in what it needs first.");
  HTMLFormElement.prototype.requestSubmit.call(form, submitter);
}

/** @param {Element} element The button or the drop zone that a person sees is usually beside a hidden input. */
export function fileInputNear(element) {
  if (fieldOf(element).type === "file") return fieldOf(element);
  for (let box = element, up = 0; box && up < 3; box = parentOf(box), up++) {
    const inputs = box.querySelectorAll("input[type=file]");
    if (inputs.length) return inputs.length === 1 ? inputs[0] : null;
  }
  return null;
}

/** @param {{name: string, type: string, base64: string}[]} files */
export function transferOf(files) {
  const transfer = new DataTransfer();
  for (const { name, type, base64 } of files) {
    const text = atob(base64);
    const bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
    transfer.items.add(new File([bytes], name, { type }));
  }
  return transfer;
}

/**
 * @param {HTMLInputElement} input
 * @param {DataTransfer} transfer
 */
export function giveFiles(input, transfer) {
  if (input.disabled) throw new Refusal("disabled", "the file input is disabled. Enable it first.");
  if (transfer.files.length > 1 && !input.multiple) throw new Refusal("bad_value", "this input takes one file. Give one path.");
  input.files = transfer.files;
  announceChange(input);
}

/** @param {{handle: Handle, files: {name: string, type: string, base64: string}[]}} request */
export function upload({ handle, files }) {
  const element = elementOf(handle);
  const input = look(() => fileInputNear(element));
  if (input) giveFiles(input, transferOf(files));
  else if (!dropOn(element, transferOf(files))) {
    throw new Refusal("not_a_file_input", `${look(() => sketch(element))} is not a file input, opens no file chooser and takes no drop. Aim at the input, even if it is hidden.`);
  }
}

/**
 * @param {Element} element
 * @param {string} type
 * @param {DataTransfer} dataTransfer
 * @param {import("./aim.js").Point} [point]
 * @returns {boolean} Whether the app took the event over.
 */
function fireDrag(element, type, dataTransfer, point) {
  const { left, top, width, height } = element.getBoundingClientRect();
  const at = { clientX: point?.x ?? left + width / 2, clientY: point?.y ?? top + height / 2 };
  return !element.dispatchEvent(new DragEvent(type, { bubbles: true, cancelable: true, composed: true, dataTransfer, ...at }));
}

/**
 * As in a browser, only what accepts `dragover` gets the drop.
 * @param {Element} zone
 * @param {DataTransfer} transfer
 * @param {import("./aim.js").Point} [point]
 */
export function dropOn(zone, transfer, point) {
  fireDrag(zone, "dragenter", transfer, point);
  const accepted = fireDrag(zone, "dragover", transfer, point);
  fireDrag(zone, accepted ? "drop" : "dragleave", transfer, point);
  return accepted;
}

/** @param {{handle: Handle, to?: Handle, at?: import("./aim.js").Point}} request HTML drag and drop, which drivers' pointers do not start on every browser. */
export async function dragAndDrop({ handle, to, at }) {
  const source = elementOf(handle).closest("[draggable=true]");
  const zone = to ? elementOf(to) : (elementAt(at) ?? document.body);
  const transfer = new DataTransfer();
  if (fireDrag(source, "dragstart", transfer)) return;
  // A library marks the drag as begun in a timer, once the browser has taken its picture.
  await new Promise((resolve) => later(resolve, 20));
  await frame();
  dropOn(zone, transfer, at);
  fireDrag(source, "dragend", transfer, at);
}

/** @param {{handle: Handle}} request */
export async function reveal({ handle }) {
  const element = elementOf(handle);
  await wheelTo(element);
  scrollTo(element, "center");
  const lock = look(() => lockAround(element));
  if (lock) throw new Refusal("off_screen", look(() => `${sketch(element)} is kept out of reach by ${describeLock(lock)}.`));
  await frame();
}

/** @param {{handle: Handle}} request */
export const isChecked = ({ handle }) => look(() => checkedState(fieldOf(elementOf(handle))));
