// Roles, names and states. Snapshots, queries and claims all ask here, so a name that one prints, the others find.

import { clip, tidy } from "../core/values.js";
import { isSecretField } from "../watch/secrets.js";
import { choicesBeside } from "./fields.js";
import { afterLook, perLook, styleOf } from "./pass.js";
import { BEFORE_ALTERNATIVE } from "./text.js";
import { isInert } from "./topmost.js";
import { closest, focused, idOf, labelElements, matches } from "./tree.js";
import { isInvalid } from "./validity.js";
import { isInViewport, isSeen, isVisible } from "./visible.js";

const MASK = "[REDACTED]";
const PLAIN_ROLES = new Map([["div", ""], ["span", ""], ["a", "link"], ["tr", "row"], ["td", "cell"]]);
const ICON_GLYPHS = /\p{Private_Use}/gu;

// `require` leaves the library unevaluated until a frame is first asked about its elements.
const library = perLook(() => {
  const ivya = require("./ivya.js");
  ivya.beginAriaCaches();
  afterLook(ivya.endAriaCaches);
  return ivya;
});

/** @param {Element} element */
export const isEditorRoot = (element) => element.isContentEditable && !element.parentElement?.isContentEditable;

/**
 * @param {Element} element
 * @returns {string | undefined} The role of the elements that large pages are made of, where nothing could change it.
 */
function plainRole(element) {
  const role = PLAIN_ROLES.get(element.localName);
  if (role === undefined || element.hasAttribute("role")) return undefined;
  if (role === "link") return element.hasAttribute("href") ? role : undefined;
  return role && element.closest("table")?.hasAttribute("role") !== false ? undefined : role;
}

/** @type {(element: Element) => string} */
export const roleOf = perLook((element) => {
  const role = plainRole(element) ?? library().getAriaRole(element);
  if (role && !/^(generic|none|presentation)$/.test(role)) return role;
  if (element.localName === "summary") return "button";
  if (element.localName === "form") return "form";
  if (element.localName === "input" && element.type !== "hidden") return "textbox";
  return element.hasAttribute("contenteditable") && isEditorRoot(element) ? "textbox" : "";
});

/** @param {Element} element Whether assistive technology is told of it; the page behind a modal is not. */
export const isExposed = (element) => !closest(element, (each) => each.inert || each.getAttribute("aria-hidden") === "true");

const passwords = perLook(() => [...document.querySelectorAll("input")].filter((field) => isSecretField(field) && field.value));

/**
 * Most links and buttons hold plain words and nothing else. The full algorithm would read three styles for each, to add
 * at most a decoration from ::before or ::after.
 * @param {Element} element
 */
function isNamedByItsWords(element) {
  const { localName, firstChild } = element;
  const isPlain = (localName === "a" && element.hasAttribute("href")) || (localName === "button" && !labelElements(element).length);
  const hasOnlyWords = isPlain && firstChild?.nodeType === Node.TEXT_NODE && !firstChild.nextSibling && /[\p{L}\p{N}]/u.test(firstChild.data);
  return hasOnlyWords && !["role", "aria-label", "aria-labelledby", "aria-owns"].some((name) => element.hasAttribute(name));
}

/** @type {(element: Element) => string} */
export const nameOf = perLook((element) => {
  if (isNamedByItsWords(element)) return tidy(element.firstChild.data.replace(ICON_GLYPHS, ""));
  const { getElementAccessibleName } = library();
  let name = getElementAccessibleName(element, false);
  if (!name && !(isExposed(element) && isVisible(element))) name = getElementAccessibleName(element, true);
  if (!name && element.localName === "summary") name = element.textContent;
  // The library reads `content: "icon" / "alternative"` as one string.
  if (name.includes(BEFORE_ALTERNATIVE) && !element.outerHTML.includes(BEFORE_ALTERNATIVE)) name = name.replaceAll(BEFORE_ALTERNATIVE, " ");
  // A name made from content takes in the values of the fields inside it.
  for (const field of passwords()) if (field !== element && element.contains(field)) name = name.replaceAll(field.value, MASK);
  return tidy(name.replace(ICON_GLYPHS, ""));
});

/**
 * @param {Element} element
 * @returns {string} Its title, if it shows only an icon, and its name does not say the same.
 */
export function iconTitleOf(element) {
  const icon = element.firstElementChild;
  const title = tidy(element.getAttribute("title") ?? icon?.getAttribute("title") ?? "");
  if (!title || title === nameOf(element)) return "";
  const isLigature = /icon|symbol/i.test(styleOf(icon ?? element).fontFamily) && tidy((icon ?? element).textContent) === nameOf(element);
  return isLigature || !/\p{L}{2}|\p{N}|\p{Ideographic}/u.test(nameOf(element)) ? title : "";
}

/**
 * @param {Element} element
 * @returns {string[]}
 */
export function labelsOf(element) {
  const texts = labelElements(element).map((label) => labelText(label, element));
  if (element.hasAttribute("aria-labelledby") || texts.length) texts.push(nameOf(element));
  if (element.hasAttribute("aria-labelledby")) texts.push(...(library().getAriaLabelledByElements(element) ?? []).map((label) => label.textContent));
  return [...texts, element.getAttribute("aria-label") ?? ""].map(tidy).filter(Boolean);
}

/**
 * @param {Node} node
 * @param {Element} control
 */
const labelText = (node, control) => (node === control ? "" : node.nodeType === Node.TEXT_NODE ? node.data : [...node.childNodes].map((child) => labelText(child, control)).join(""));

/** @param {Element} element */
export const isDisabled = (element) => matches(element, ":disabled") || Boolean(closest(element, (each) => each.getAttribute("aria-disabled") === "true"));

/**
 * @param {Element} element
 * @returns {boolean | "mixed" | null} Null if it is not something that can be checked.
 */
export function checkedState(element) {
  if (element.localName === "input" && /^(checkbox|radio)$/.test(element.type)) return element.indeterminate ? "mixed" : element.checked;
  const said = element.getAttribute("aria-checked") ?? element.getAttribute("aria-pressed");
  if (said === null) return /checkbox|radio$|^switch$/.test(roleOf(element)) ? false : null;
  return said === "mixed" ? said : said === "true";
}

/** @param {Element} element */
function isExpanded(element) {
  const details = element.localName === "summary" ? element.parentElement : element;
  return details.localName === "details" ? details.open : element.getAttribute("aria-expanded") === "true";
}

/** @type {Record<string, (element: Element) => boolean>} */
export const STATES = {
  present: () => true,
  visible: isSeen,
  hidden: (element) => !isSeen(element),
  inViewport: (element) => isSeen(element) && isInViewport(element),
  enabled: (element) => isSeen(element) && !isDisabled(element) && !isInert(element),
  disabled: (element) => isSeen(element) && isDisabled(element),
  checked: (element) => isSeen(element) && checkedState(element) === true,
  unchecked: (element) => isSeen(element) && checkedState(element) === false,
  expanded: (element) => isSeen(element) && isExpanded(element),
  focused: (element) => element === focused(),
  selected: (element) => (element.localName === "option" ? element.selected : isSeen(element) && element.getAttribute("aria-selected") === "true"),
  pressed: (element) => isSeen(element) && element.getAttribute("aria-pressed") === "true",
  invalid: (element) => isSeen(element) && isInvalid(element),
};

/**
 * @param {Element} element
 * @returns {string[]} What its value may be called: a list's choice has a label as well as a value.
 */
function valuesOf(element) {
  if (element.localName === "select") return [...element.selectedOptions].flatMap((option) => [option.label, option.value]);
  const choices = element.localName === "input" && roleOf(element) === "combobox" ? choicesBeside(element) : [];
  if (choices.length) return [choices.join(", "), ...choices];
  if (element.editContext) return [element.editContext.text];
  if (/^(input|textarea|output|progress|meter)$/.test(element.localName)) return [String(element.value)];
  const said = [element.getAttribute("aria-valuetext"), element.getAttribute("aria-valuenow")].filter((value) => value !== null);
  return said.length ? said : [tidy(element.innerText ?? element.textContent)];
}

/**
 * @param {Element} element
 * @param {string} value An editor lays out its lines as it likes, so there white space collapses.
 */
export const hasValue = (element, value) => valuesOf(element).includes(element.isContentEditable ? tidy(value) : value);

/**
 * @param {Element} element
 * @returns {string} Its value as it may be shown; empty for what has none.
 */
export function shownValue(element) {
  if (!/^(textbox|searchbox|combobox|spinbutton|slider|progressbar|meter)$/.test(roleOf(element))) return "";
  const [value = ""] = valuesOf(element);
  return value && isSecretField(element) ? MASK : clip(value, 200);
}

/**
 * @param {Element} element
 * @returns {string[]} The states worth a word.
 */
export function notableStates(element) {
  if (element.localName === "a" && !element.getAttributeNames().some((name) => name === "role" || name.startsWith("aria-"))) return [];
  const checked = checkedState(element);
  const states = {
    [checked === "mixed" ? checked : element.hasAttribute("aria-pressed") ? "pressed" : "checked"]: checked,
    selected: element.selected === true || element.getAttribute("aria-selected") === "true",
    expanded: isExpanded(element),
    collapsed: !isExpanded(element) && (element.localName === "summary" || element.getAttribute("aria-expanded") === "false"),
    disabled: element.disabled === true || element.getAttribute("aria-disabled") === "true" || (element.form && matches(element, ":disabled")),
    readonly: element.readOnly === true,
    invalid: element.getAttribute("aria-invalid") === "true",
  };
  return Object.keys(states).filter((state) => states[state]);
}

export const TEST_ID_ATTRIBUTES = ["data-testid", "data-test-id", "data-test", "data-cy"];

/** @param {Element} element */
export const testIdOf = (element) => TEST_ID_ATTRIBUTES.map((name) => element.getAttribute(name)).find(Boolean);

/**
 * @param {Element} element
 * @returns {object} What an agent needs to recognise it.
 */
export function describe(element) {
  const role = roleOf(element);
  const name = nameOf(element);
  const states = [...notableStates(element), ...(isSeen(element) ? [] : ["hidden"])];
  const text = name || shownValue(element) || element.localName === "textarea" ? "" : tidy(element.innerText ?? "");
  return {
    id: idOf(element),
    role: role || element.localName,
    name: clip(name, 150),
    text: clip(text, 100) || undefined,
    value: shownValue(element) || undefined,
    testid: testIdOf(element),
    states: states.length ? states : undefined,
  };
}

/** @param {Element} element As a developer would write it. */
export function sketch(element) {
  const marks = ["id", ...TEST_ID_ATTRIBUTES, "role", "class"].filter((name) => element.getAttribute(name));
  const attributes = marks.slice(0, 3).map((name) => ` ${name}="${clip(element.getAttribute(name), 60)}"`);
  const text = clip(tidy(element.innerText ?? ""), 60);
  return `<${element.localName}${attributes.join("")}>${text && ` ${JSON.stringify(text)}`}`;
}
