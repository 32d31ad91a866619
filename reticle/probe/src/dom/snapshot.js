// The visible page as indented lines of roles and names. Plain boxes add no level, and a table's row takes one line.
// An element's id stands between two \x01, and a frame's follows a \x02: the daemon puts in refs and the frames' own lines.

import { isReactRoot } from "../app/react.js";
import { clip, tidy } from "../core/values.js";
import { iconTitleOf, isExposed, nameOf, notableStates, roleOf, shownValue, testIdOf } from "./aria.js";
import { scopeRoots } from "./find.js";
import { isFrame } from "./frames.js";
import { hearsOwnClicks } from "./handlers.js";
import { noteListed } from "./listed.js";
import { eachShownChild } from "./order.js";
import { isInline } from "./text.js";
import { openOnTop } from "./topmost.js";
import { contains, idOf, parentOf } from "./tree.js";
import { styleOf } from "./pass.js";
import { isDrawn, isFolded, isGone, isLegible, isVisible, standIn } from "./visible.js";

const words = (text) => new Set(text.split(" "));
const CONTROLS = words("button link textbox searchbox combobox checkbox radio switch slider spinbutton tab menuitem menuitemcheckbox menuitemradio option");
const PICTURES = words("img progressbar meter");
const REGIONS = words("dialog alertdialog form table grid treegrid tree treeitem listbox menu navigation main region tabpanel");
const LIVE = words("alert status log dialog alertdialog");
const CELLS = words("cell gridcell columnheader rowheader");
const SENTENCES = words("paragraph heading listitem");
const UNSPOKEN = words("rowgroup strong emphasis code deletion insertion subscript superscript time mark separator document term definition caption");
const ITEMS = words("listitem row article paragraph");
const OPAQUE = /^(textarea|canvas|video|audio|object|svg)$/;
const ICON_CLASS = /^(fa|bi|mdi|icon|glyphicon|lucide)-(?!(solid|regular|light|fw|lg|sm)$)/;
const HANDLING = /^(pointer|move|grab)$/;
const MAX_OPTIONS = 20;
const BREAK = { break: true };

/** @typedef {string | {break: true} | {token: string} | {lines: string[]}} Piece Text, the end of a block, a control, or finished lines. */

const quoted = (text) => JSON.stringify(clip(text, 150));
const refOf = (element, isByText) => (isForAgent && noteListed(element, isByText), `\x01${idOf(element)}\x01`);
let isForAgent = true;

/**
 * @param {Piece[]} pieces
 * @param {boolean} flowing Whether controls stay in the sentence around them.
 * @returns {string[]}
 */
function toLines(pieces, flowing) {
  const lines = [];
  let run = "";
  const endRun = () => {
    const line = run && run.replace(/\s+/g, " ").trim();
    if (line) lines.push(clip(line, 2000));
    run = "";
  };
  for (const piece of pieces) {
    if (typeof piece === "string") run += piece;
    else if (piece.token && flowing) run += ` ${piece.token} `;
    else {
      endRun();
      for (const line of piece.lines ?? (piece.token ? [piece.token] : [])) lines.push(line);
    }
  }
  endRun();
  return lines;
}

/** @param {Element} element For a control with no name: its test id, its id unless that looks generated, or its icon. */
function hintAt(element) {
  const parts = [element, ...element.querySelectorAll("i, span, svg")].slice(0, 4);
  const id = /^[a-z][a-z_-]*$/i.exec(element.getAttribute("id") ?? "") && `#${element.getAttribute("id")}`;
  const icon = parts.flatMap((part) => [...part.classList]).find((name) => ICON_CLASS.test(name));
  const hint = parts.map(testIdOf).find(Boolean) || id || icon;
  return hint && `(${clip(tidy(hint), 50)})`;
}

/** @param {Element} element */
const titleOf = (element) => isForAgent && iconTitleOf(element) && `(${clip(iconTitleOf(element), 50)})`;

/**
 * @param {Element} element
 * @param {string} role
 */
function control(element, role) {
  const [name, value] = [nameOf(element), shownValue(element)];
  const parts = [role, name && quoted(name), refOf(element), titleOf(element) || (!name && hintAt(element)), ...notableStates(element), value && `= ${quoted(value)}`];
  if (element.localName === "select") {
    const labels = [...element.options].slice(0, MAX_OPTIONS).map((option) => quoted(tidy(option.label)));
    parts.push(`(${labels.join(", ")}${element.length > MAX_OPTIONS ? `, ${element.length - MAX_OPTIONS} more` : ""})`);
  }
  return { token: parts.filter(Boolean).join(" ") };
}

/** @param {Element} element */
const hasHandler = (element) => Boolean(element.onclick) || hearsOwnClicks(element);

/** @param {Element} element One with no role that still answers to the pointer. */
function isClickable(element) {
  if (element.localName === "label") return false;
  if (hearsOwnClicks(element)) return true;
  if (element.onclick || element.getAttribute("draggable") === "true") return element !== document.body && !isReactRoot(element);
  const parent = parentOf(element);
  return HANDLING.test(styleOf(element).cursor) && parent && styleOf(parent).cursor !== styleOf(element).cursor;
}

class Walk {
  /**
   * @param {"full" | "interactive" | "status"} mode
   * @param {number} maxLines
   */
  constructor(mode, maxLines) {
    this.mode = mode;
    this.left = maxLines;
    this.liveDepth = 0;
    this.done = new Set();
  }

  get showsText() {
    return this.mode === "full" || this.liveDepth > 0;
  }

  /**
   * @param {Element} element
   * @param {Piece[]} pieces
   */
  children(element, pieces = []) {
    // A label's words are already its control's name.
    const speaks = () => this.showsText && isLegible(element) && !(element.localName === "label" && element.control && isVisible(element.control));
    eachShownChild(element, (child) => {
      if (child.nodeType === Node.ELEMENT_NODE) this.visit(child, pieces);
      else if (child.nodeType === Node.TEXT_NODE && speaks() && !isFolded(child)) pieces.push(child.data.replace(/[\0-\x08]/g, ""));
    });
    return pieces;
  }

  /**
   * @param {Element} element
   * @param {Piece[]} pieces
   */
  visit(element, pieces) {
    if (this.left <= 0 || this.done.has(element) || (isGone(element) && ![element, element.firstElementChild].some((each) => each && standIn(each)))) return;
    if (element.parentElement === document.body && !isExposed(element) && document.querySelector("[role=dialog], [role=menu], [role=listbox], dialog[open]")) return;
    const role = roleOf(element);
    if (isFrame(element)) return void (isVisible(element) && pieces.push({ lines: [`iframe ${quoted(nameOf(element))}\x02${idOf(element)}`] }));
    if (CONTROLS.has(role) && !(element.firstElementChild && element.querySelector("input, button, a[href]"))) return this.leaf(element, role, pieces, this.mode !== "status" || this.liveDepth > 0);
    if (PICTURES.has(role) && (element.localName !== "svg" || nameOf(element))) return this.leaf(element, role, pieces, this.showsText);
    if (OPAQUE.test(element.localName) && !element.querySelector("text, a, [role]")) return this.leaf(element, "clickable", pieces, this.mode !== "status" && hasHandler(element));
    if (ITEMS.has(role) && this.mode !== "status" && hasHandler(element)) return this.group(element, role, pieces, true);
    if (role && !UNSPOKEN.has(role)) return this.group(element, role, pieces);
    if (this.mode !== "status" && isClickable(element) && isVisible(element)) return this.group(element, "clickable", pieces);
    const gap = isInline(element) ? "" : BREAK;
    pieces.push(gap);
    this.children(element, pieces).push(gap);
    if (gap && element.firstChild?.nodeType === Node.TEXT_NODE && this.showsText) this.left -= 0.25;
  }

  leaf(element, role, pieces, wanted) {
    if (!wanted || !(isDrawn(element) || standIn(element))) return;
    pieces.push(control(element, role));
    this.left -= 0.25;
  }

  /** An element with a role of its own and content inside. */
  group(element, role, pieces, clickable = role === "clickable") {
    const speaks = LIVE.has(role) || role === "heading" || clickable;
    this.liveDepth += speaks;
    const inner = this.children(element);
    this.liveDepth -= speaks;
    if (CELLS.has(role)) return void pieces.push({ lines: toLines(inner, true), cell: true });
    const content = role === "clickable" ? inner.filter((piece) => piece !== BREAK && piece.trim?.() !== "") : [];
    if (content.length === 1 && content[0].token?.startsWith("button")) return void pieces.push(content[0]);
    const cells = role === "row" && inner.filter((piece) => piece.cell);
    const flat = cells?.length && cells.every((cell) => cell.lines.every((line) => !line.startsWith(" ") && !line.includes("\x02")));
    let lines = flat ? [cells.map((cell) => cell.lines.join(" ")).join(" | ")] : toLines(inner, SENTENCES.has(role));
    if (!this.showsText && !speaks && !REGIONS.has(role)) lines = toLines(inner, false);
    const bare = (role === "paragraph" && !clickable) || (!this.showsText && !speaks && (this.mode === "status" || !REGIONS.has(role)));
    pieces.push({ lines: bare ? lines : headed(element, role, lines, clickable, isForAgent && flat && cells.length > 1) });
    this.left -= 0.5;
  }
}

/**
 * @param {Element} element
 * @param {string} role
 * @param {string[]} lines
 * @param {boolean} clickable
 * @param {boolean} isPlainlyARow Whether the bars between its cells say so already.
 */
function headed(element, role, lines, clickable, isPlainlyARow) {
  const labelled = element.hasAttribute("aria-label") || element.hasAttribute("aria-labelledby") || /^(fieldset|table|select)$/.test(element.localName);
  const name = labelled ? nameOf(element) : "";
  const workable = REGIONS.has(role) || CONTROLS.has(role) || clickable;
  if (!lines.length && !name && role !== "clickable") return [];
  const plainText = lines.length === 1 && !/[\x01\x02]/.test(lines[0]);
  const title = name || (plainText && (role === "heading" || role === "clickable") ? lines.pop() : "");
  const head = [role, title && quoted(title), workable && refOf(element, clickable), clickable && titleOf(element), ...(element.hasAttributes() ? notableStates(element) : [])].filter(Boolean).join(" ");
  if (isPlainlyARow && head === role && !lines[0].startsWith(" ")) return lines;
  if (role === "listitem" && lines.length && lines.every((line) => /^[^ \x01\x02][^\x01\x02]{0,59}$/.test(line))) return [`${head}: ${lines.join(" | ")}`];
  if (lines.length === 1 && (!workable || ITEMS.has(role)) && !lines[0].includes("\x02")) return [`${head}: ${lines[0]}`];
  return [head, ...lines.map((line) => ` ${line}`)];
}

/**
 * @param {{scope?: import("./find.js").Scope, mode: "full" | "interactive" | "status", maxLines: number, isBaseline?: boolean}} request A baseline keeps the tree's order.
 * @returns {{lines: string[], cut: boolean} | null} Null if the scope is not in this frame.
 */
export function snapshot({ scope, mode, maxLines, isBaseline }) {
  isForAgent = !isBaseline;
  const roots = scopeRoots(scope);
  const walk = new Walk(mode, maxLines);
  const pieces = [];
  const onTop = isBaseline ? [] : openOnTop().filter((box) => isExposed(box) && roots.some((root) => contains(root, box)));
  [...onTop, ...roots].forEach((root) => (walk.visit(root, pieces), walk.done.add(root), pieces.push(BREAK)));
  return roots.length ? { lines: toLines(pieces, false), cut: walk.left <= 0 } : null;
}
