// Finds words in the tree first, and only then asks how they are drawn, so that a large page costs few styles.

import { tidy } from "../core/values.js";
import { eachShownChild } from "./order.js";
import { perLook, styleOf } from "./pass.js";
import { MAX_DECORATED, NEVER_TEXT, caption, decoration, isInline, toucher, transformed } from "./text.js";
import { closest, contains, shadowOf } from "./tree.js";
import { isFolded, isGone, isLegible } from "./visible.js";
import { EDGE, holdsWhole, textBeside } from "./words.js";

/**
 * A stretch of text, or the start or the end of an element.
 * @typedef {object} Piece
 * @property {Element} element What it takes its style from.
 * @property {string} text
 * @property {string} letters Its text, folded.
 * @property {Text} [node]
 * @property {"::before" | "::after"} [edge] At an edge, the text is what CSS generates there.
 */

const MAX_OPENING = 10_000;
const MAX_PLAIN = 10;
const MESSAGE_SLACK = 40;
const TRAILING_GAP = new RegExp(`[\\s${EDGE}]+$`);
const BEYOND_ASCII = /[^ -~\n\t]/;

/**
 * Return a text without what CSS may change: spaces and case.
 * @param {string} text
 */
const fold = (text) =>
  (BEYOND_ASCII.test(text) ? tidy(text).toLowerCase().normalize("NFD") : text).replace(/\s+/g, "").toUpperCase();

/** @type {(root: Element) => Piece[]} Hidden ones too, and with no generated text. */
const piecesOf = perLook((root) => {
  /** @type {Piece[]} */
  const pieces = [];
  /** @param {Element} element */
  const visit = (element) => {
    if (NEVER_TEXT.test(element.localName)) return;
    const text = caption(element);
    pieces.push({ element, text: "", letters: "", edge: "::before" });
    if (text !== null) pieces.push({ element, text, letters: fold(text) });
    else {
      eachShownChild(element, (child) => {
        const node = /** @type {Text} */ (child);
        if (child.nodeType === Node.ELEMENT_NODE) visit(/** @type {Element} */ (child));
        else if (child.nodeType === Node.TEXT_NODE) {
          pieces.push({ element, text: node.data, letters: fold(node.data), node });
        }
      });
    }
    pieces.push({ element, text: "", letters: "", edge: "::after" });
  };
  visit(root);
  return pieces;
});

/** @type {(root: Element) => Piece[]} With generated text, which takes a style to find. Empty if there is none. */
const decoratedPiecesOf = perLook((root) => {
  const pieces = [...piecesOf(root)];
  let left = 2 * MAX_DECORATED;
  let found = false;
  // To know that an element is gone costs more than to ask it, so that is done first only where not all can be asked.
  const isLarge = pieces.length > left;
  for (let at = 0; at < pieces.length && left; at++) {
    const { element, edge } = pieces[at];
    if (!edge || (isLarge && isGone(element))) continue;
    left--;
    const text = decoration(element, edge);
    if (text && !isGone(element)) {
      pieces[at] = { element, text, letters: fold(text), edge };
      found = true;
    }
  }
  return found ? pieces : [];
});

/** @param {Piece} piece */
const isDrawnText = ({ element, node }) => isLegible(element) && !(node && isFolded(node));

/**
 * Any piece may turn out to be hidden, so this allows for skipping any.
 * @param {Piece[]} pieces
 * @param {string} wanted Folded.
 * @returns {{at: number, spelt: number}[]} The pieces that a match may start in, and how many of its letters each holds.
 */
function startsOf(pieces, wanted) {
  const starts = [];
  /** @type {Set<number>} The places in the words from which later pieces can spell the rest. */
  const resumable = new Set();
  for (let at = pieces.length - 1; at >= 0; at--) {
    const { letters } = pieces[at];
    if (!letters) continue;
    if (letters.includes(wanted)) starts.push({ at, spelt: wanted.length });
    for (const spelt of resumable) {
      if (letters.at(-1) === wanted[spelt - 1] && letters.endsWith(wanted.slice(0, spelt))) starts.push({ at, spelt });
    }
    for (let from = wanted.indexOf(letters[0], 1); from > 0; from = wanted.indexOf(letters[0], from + 1)) {
      if (
        letters.startsWith(wanted.slice(from)) ||
        (wanted.startsWith(letters, from) && resumable.has(from + letters.length))
      ) {
        resumable.add(from);
      }
    }
  }
  return starts.reverse();
}

/**
 * @param {Piece[]} pieces
 * @param {number} start
 * @param {string} rest The letters that must follow that piece.
 * @returns {Piece[] | undefined} The pieces from there to the last of those letters, less any hidden text.
 */
function runFrom(pieces, start, rest) {
  if (!isDrawnText(pieces[start])) return undefined;
  const run = [pieces[start]];
  for (let at = start + 1; rest && at < pieces.length; at++) {
    const piece = pieces[at];
    if (piece.letters && !isDrawnText(piece)) continue;
    if (!rest.startsWith(piece.letters.slice(0, rest.length))) return undefined;
    run.push(piece);
    rest = rest.slice(piece.letters.length);
  }
  return rest ? undefined : run;
}

/**
 * @param {Piece[]} run
 * @param {boolean} styled Whether to give it in the case that CSS shows.
 * @param {(text: Text) => boolean} [touches] Closes the space between boxes whose text touches, as flex items do in a price.
 * @returns {string} With an EDGE where an element starts or ends.
 */
function spell(run, styled, touches) {
  let spelt = "";
  for (const { element, text, letters, node, edge } of run) {
    if (isGone(element)) continue;
    const gap = edge ? (isInline(element) ? EDGE : " ") : "";
    const shown = styled ? transformed(text, styleOf(element).textTransform) : text;
    if (node && letters && touches?.(node)) spelt = spelt.replace(TRAILING_GAP, EDGE);
    if (edge === "::before") spelt += gap + shown + EDGE;
    else if (edge === "::after") spelt += EDGE + shown + gap;
    else spelt += shown;
  }
  return spelt;
}

/**
 * @param {Piece[]} run
 * @param {string} spelt Its text.
 * @param {string} needle
 */
function runHolds(run, spelt, needle) {
  if (!tidy(spelt).includes(needle)) return false;
  return holdsWhole(
    textBeside(run[0].node, "previousSibling") + spelt + textBeside(run[run.length - 1].node, "nextSibling"),
    needle,
  );
}

/**
 * @param {Element[]} roots
 * @param {string} needle Tidy.
 * @returns {Generator<Piece[]>} For each place where the words are drawn, the pieces that hold them.
 */
export function* matchesIn(roots, needle) {
  const wanted = fold(needle);
  for (const { list, root } of [piecesOf, decoratedPiecesOf].flatMap((list) => roots.map((root) => ({ list, root })))) {
    const pieces = list(root);
    for (const { at, spelt } of startsOf(pieces, wanted)) {
      const run = runFrom(pieces, at, wanted.slice(spelt));
      if (!run || (list === decoratedPiecesOf && !run.some(({ edge, letters }) => edge && letters))) continue;
      const isMatch =
        runHolds(run, spell(run, false), needle) ||
        runHolds(run, spell(run, true), needle) ||
        runHolds(run, spell(run, false, toucher()), needle);
      if (isMatch) yield run.filter(({ letters }) => letters);
    }
  }
}

/** @typedef {(first: Text, needle: string) => Text[] | undefined} Holding The nodes from this one on that hold the words. */

/** @type {Holding} */
const alone = (node, needle) => (node.data.includes(needle) ? [node] : undefined);

/** @type {Holding} React gives each part of `{count} in cart` a node of its own. */
function withSiblings(first, needle) {
  const isFirstOfSeveral =
    first.nextSibling?.nodeType === Node.TEXT_NODE && first.previousSibling?.nodeType !== Node.TEXT_NODE;
  let start = isFirstOfSeveral ? first.wholeText.indexOf(needle) : -1;
  if (start < 0) return undefined;
  const nodes = [];
  for (
    let node = first;
    start + needle.length > 0;
    start -= node.length, node = /** @type {Text} */ (node.nextSibling)
  ) {
    if (start < node.length && node.data.trim()) nodes.push(node);
  }
  return nodes;
}

/**
 * Return whether what is drawn may not be what is in the tree, as under a shadow root or a control.
 * @param {Element} box
 */
const drawsSomethingElse = (box) =>
  shadowOf(box) || box.localName === "slot" || NEVER_TEXT.test(box.localName) || caption(box) !== null;

/**
 * @param {Element} root
 * @param {string} needle
 * @returns {Generator<Text>} Its text nodes, from the end that is nearer to the words. None if it lacks them.
 */
function* textNodesToward(root, needle) {
  const text = root.textContent ?? "";
  const at = text.indexOf(needle);
  if (at < 0) return;
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  if (at < text.length / 2) while (walker.nextNode()) yield /** @type {Text} */ (walker.currentNode);
  else for (let node = walker.lastChild(); node; node = walker.previousNode()) yield /** @type {Text} */ (node);
}

/**
 * Most words lie in one element's own text, and those can be found without taking the page apart.
 * @param {Element[]} roots
 * @param {string} needle Tidy.
 * @returns {Generator<Piece[]>} Some of the matches.
 */
export function* plainMatchesIn(roots, needle) {
  let left = MAX_PLAIN;
  const searches = [alone, withSiblings].flatMap((holding) => roots.map((root) => ({ holding, root })));
  for (const { holding, root } of searches) {
    for (const first of textNodesToward(root, needle)) {
      if (!left) return;
      const nodes = holding(first, needle);
      const element = nodes && first.parentElement;
      if (!element) continue;
      left--;
      const pieces = nodes.map((node) => ({ element, node, text: node.data, letters: fold(node.data) }));
      if (!runHolds(pieces, nodes.map((node) => node.data).join(""), needle)) continue;
      if (!closest(element, drawsSomethingElse) && pieces.every(isDrawnText) && !isGone(element)) yield pieces;
    }
  }
}

/**
 * @param {Element[]} roots
 * @param {string} needle Tidy.
 * @returns {Element[]} For each place where the words are drawn, the innermost element that holds them.
 */
export function holdersOf(roots, needle) {
  return [...matchesIn(roots, needle)].flatMap(
    (match) => closest(match[0].element, (box) => contains(box, match[match.length - 1].element)) ?? [],
  );
}

/**
 * @param {Element[]} roots
 * @param {string} needle Tidy.
 * @returns {Element | undefined} The one element that has the words as its own text, or else the last of `holdersOf`.
 */
export function holderOf(roots, needle) {
  const [plain, another] = plainMatchesIn(roots, needle);
  return plain && !another ? plain[0].element : holdersOf(roots, needle).at(-1);
}

/**
 * @param {Element} root
 * @returns {Generator<Piece[]>} Each piece of text that is drawn in it, as a match of its own.
 */
export function* textsIn(root) {
  for (const piece of piecesOf(root)) if (piece.letters && isDrawnText(piece)) yield [piece];
}

/**
 * Return the text that the roots start with: enough for a hint, at a cost that does not grow with the page.
 * @param {Element[]} roots
 */
export function openingTextOf(roots) {
  const opening = roots.flatMap((root) => piecesOf(root)).slice(0, MAX_OPENING);
  return tidy(
    spell(
      opening.filter((piece) => !piece.letters || isDrawnText(piece)),
      false,
    ),
  );
}

/**
 * Words in a listing of source, or a few in a long passage, are not the message that was meant.
 * @param {Element[]} roots
 * @param {string} needle Tidy.
 * @returns {boolean} Whether some element says much the same as the words, hidden or not.
 */
export function isSaidAnywhere(roots, needle) {
  const wanted = fold(needle);
  return roots.flatMap(piecesOf).some(({ element, text, letters, node }) => {
    const isAboutIt = node && letters.includes(wanted) && letters.length <= 2 * wanted.length + MESSAGE_SLACK;
    return isAboutIt && !element.closest("pre, code, samp") && tidy(text).includes(needle) && holdsWhole(text, needle);
  });
}
