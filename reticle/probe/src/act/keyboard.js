// Gives a field the focus and its text, and says what came of that.

import { later, turn } from "../core/natives.js";
import { clip } from "../core/values.js";
import { nameOf, roleOf, sketch } from "../dom/aria.js";
import { partsOf } from "../dom/fields.js";
import { best, candidates } from "../dom/find.js";
import { look } from "../dom/pass.js";
import { Refusal, closest, contains, elementOf, focused, matches } from "../dom/tree.js";
import { editorAround } from "../dom/visible.js";
import { isSecretField } from "../watch/secrets.js";
import { fieldOf, isPartOfField } from "./aim.js";
import { PICKED_TYPES, paste, pick } from "./controls.js";

/** @typedef {{doc: string, id: number}} Handle */
/** @typedef {HTMLInputElement & {editContext?: {text: string}}} Field */

const FOCUSABLE = "a[href], button, input, select, textarea, summary, iframe, [tabindex], [contenteditable]";
const MASK_MS = 20; // A mask may place the caret in a timer.

/** @type {{field: Field, role: string, name: string} | undefined} The field that was last given the focus. */
let current;

/** @param {Handle} handle */
const fieldAt = (handle) => /** @type {Field} */ (look(() => fieldOf(elementOf(handle))));

/**
 * Return a text's letters and digits, which a mask leaves as they were.
 * @param {string} text
 */
const lettersAndDigits = (text) => text.replace(/[^\p{L}\p{N}]/gu, "").toLowerCase();

/** @param {Field} field */
const textIn = (field) =>
  field.editContext?.text ?? (matches(field, "input, textarea") ? field.value : field.innerText);

/**
 * What cannot have the focus gets keys as after a click on it: through what holds it, or the page.
 * @param {Field} field
 */
async function takeFocus(field) {
  const receiver = /** @type {HTMLElement | null} */ (
    look(() => partsOf(field)[0] ?? closest(field, (box) => matches(box, FOCUSABLE)))
  );
  if (!contains(field, focused()) || focused() === document.body) {
    if (receiver) receiver.focus();
    else /** @type {HTMLElement | null} */ (focused())?.blur();
    await turn();
  }
  look(() => {
    const holder = focused() ?? document.body;
    const isWidgets = matches(holder, "input, textarea") && isPartOfField(holder, field);
    if (field.isConnected && !contains(field, holder) && holder !== (receiver ?? document.body) && !isWidgets) {
      throw new Refusal(
        "no_focus",
        `${sketch(field)} did not take the focus, which is on ${sketch(holder)}, so no key was sent. Close what holds it, such as a dialog, or act on that.`,
      );
    }
    current = { field, role: roleOf(field), name: nameOf(field) };
  });
}

/** @param {Field} field */
function moveCaretToEnd(field) {
  if (field.isContentEditable) {
    getSelection()?.selectAllChildren(field);
    getSelection()?.collapseToEnd();
  } else if (typeof field.selectionStart === "number") field.setSelectionRange(field.value.length, field.value.length);
  else if (matches(field, "input") && !PICKED_TYPES.test(field.type)) {
    // setSelectionRange() throws on email and number fields.
    field.select();
    getSelection()?.modify("move", "forward", "documentboundary");
  }
}

/** @param {{handle: Handle, toEnd?: boolean}} request `toEnd` puts the caret after the text, if the field had no focus and does not place it itself. */
export async function focus({ handle, toEnd }) {
  const field = fieldAt(handle);
  const movesCaret =
    toEnd && field !== focused() && !look(() => field.editContext || editorAround(field) || partsOf(field).length);
  const hasCaret = typeof field.selectionStart === "number";
  if (movesCaret && hasCaret) moveCaretToEnd(field);
  await takeFocus(field);
  if (movesCaret && hasCaret && field.value) await new Promise((resolve) => later(resolve, MASK_MS));
  const hasSelectedAll = field.selectionStart === 0 && field.selectionEnd === field.value?.length;
  if (movesCaret && (!hasCaret || hasSelectedAll)) moveCaretToEnd(field);
}

/** @param {{handle: Handle, index: number}} request */
export async function focusPart({ handle, index }) {
  await takeFocus(/** @type {Field} */ (look(() => partsOf(fieldAt(handle))[index])));
}

/**
 * @param {{handle: Handle}} request
 * @returns {{most: number, text: string}[]} Each part of a date: its highest value, and what it shows.
 */
export const readParts = ({ handle }) =>
  look(() =>
    partsOf(fieldAt(handle)).map((part) => ({
      most: Number(part.getAttribute("aria-valuemax")),
      text: part.textContent ?? "",
    })),
  );

/**
 * @param {string} value
 * @param {() => void} edit
 * @returns {Promise<boolean>} Whether the edit made the page show the value, as a field of tags does.
 */
async function showsElsewhere(value, edit) {
  /** @type {MutationRecord[]} */
  const changes = [];
  const observer = new MutationObserver((records) => changes.push(...records));
  observer.observe(document, { subtree: true, childList: true, characterData: true });
  edit();
  await turn();
  observer.disconnect();
  const changed = changes.flatMap(({ type, target, addedNodes }) =>
    type === "childList" ? [...addedNodes] : [target],
  );
  return lettersAndDigits(changed.map((node) => node.textContent).join("")).includes(lettersAndDigits(value));
}

/**
 * @param {Field} field
 * @param {string} value
 */
function insert(field, value) {
  const inputType = value ? "insertText" : "deleteContentBackward";
  const intent = new InputEvent("beforeinput", {
    bubbles: true,
    cancelable: true,
    composed: true,
    inputType,
    data: value || null,
  });
  if (field.dispatchEvent(intent)) document.execCommand(value ? "insertText" : "delete", false, value);
  // Older pages filter a list on `keyup`, which a person's last key would have raised.
  field.dispatchEvent(
    new KeyboardEvent("keyup", { key: [...value].pop() ?? "Backspace", bubbles: true, composed: true }),
  );
}

/**
 * Replaces a field's text through the browser's own editing, so that the app gets a trusted input event.
 * @param {{handle: Handle, value: string, isEditor?: boolean}} request An editor's content has been selected already.
 * @returns {Promise<{needsKeys?: boolean, rest?: string, outcome?: Outcome}>} `rest` is for the next field, which has the focus.
 */
export async function fill({ handle, value, isEditor }) {
  const field = fieldAt(handle);
  await takeFocus(field);
  if (field.localName === "input" && PICKED_TYPES.test(field.type)) {
    pick(field, value);
    return {};
  }
  if (field.type === "number" && isNaN(+value)) {
    throw new Refusal("bad_value", `a number field does not take ${JSON.stringify(value)}. Give it a number.`);
  }
  if (isEditor) {
    await turn();
    return {
      needsKeys: !paste(field, value) && !(!field.editContext && document.execCommand("insertText", false, value)),
    };
  }
  field.select();
  const isShown = await showsElsewhere(value, () => insert(field, value));
  if (isShown && !field.value) return {};
  const isCut = field.maxLength > 0 && value.length > field.maxLength;
  if (isCut && field !== focused() && matches(focused() ?? field, "input")) {
    return { rest: value.slice(field.maxLength) };
  }
  return {
    needsKeys: !isCut && field === focused() && lettersAndDigits(field.value) !== lettersAndDigits(value),
    outcome: typedOutcome({ value, isWhole: true }),
  };
}

/**
 * @typedef {object} Outcome
 * @property {string} [kept] What the field holds, if that is not what it was given.
 * @property {boolean} [isMissing] Whether letters or digits that it was given are not in it.
 * @property {number} [maxLength] The limit that cut the text.
 * @property {boolean} [wasRedrawn] Whether another element has taken its place, without the focus.
 */

/**
 * @param {{value: string, isWhole: boolean}} request `isWhole` says that the value was to replace the field's text.
 * @returns {Outcome} For the field that was last given the focus.
 */
export const typedOutcome = ({ value, isWhole }) =>
  look(() => {
    if (!current) return {};
    const { field, role, name } = current;
    if (!field.isConnected) {
      const twins = role ? best(candidates({ role, name }) ?? []).elements : [];
      return { wasRedrawn: twins.length > 0 && focused() === document.body };
    }
    // Where the app has moved the focus on, or draws the text itself, the field need not hold it.
    if (field !== focused() || field.editContext || editorAround(field)) return {};
    const text = textIn(field);
    const isMissing =
      !lettersAndDigits(text).includes(lettersAndDigits(value)) &&
      !lettersAndDigits(field.closest("form")?.innerText ?? document.body.innerText).includes(lettersAndDigits(value));
    const maxLength = field.maxLength > 0 && text.length >= field.maxLength && isMissing ? field.maxLength : undefined;
    const differs = isWhole ? text !== value : isMissing;
    return {
      kept: differs && !isSecretField(field) ? clip(text, 200) : undefined,
      isMissing: isMissing && !maxLength,
      maxLength,
    };
  });
