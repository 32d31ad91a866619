// A match does not begin in the middle of a word, nor begin or end inside a number.

/** Stands in a text where an element starts or ends. That is a word's edge too. */
export const EDGE = "\x01";

const UNSPACED_SCRIPTS = ["Han", "Hiragana", "Katakana", "Thai", "Lao", "Khmer", "Myanmar", "Tibetan"];
const WORD = `(?![${UNSPACED_SCRIPTS.map((script) => `\\p{scx=${script}}`).join("")}])[\\p{L}\\p{N}\\p{M}]`;
const STARTS_A_WORD = new RegExp(`^${WORD}`, "u");
const ENDS_A_WORD = new RegExp(`${WORD}$`, "u");
const UNSEEN = /[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069]/g;
const SPECIAL = /[\\^$.*+?()[\]{}|/]/;
const CONTEXT = 2; // Characters: enough to tell "1.5" from "1. 5".

let last = { needle: "", pattern: /(?:)/ };

/**
 * Return the pattern, which leaves the start of a word to its caller: WORD takes milliseconds to compile.
 * @param {string} needle
 */
function patternFor(needle) {
  const letters = [...needle.replaceAll(" ", "")].map((letter) => (SPECIAL.test(letter) ? `\\${letter}` : letter));
  const guards = [
    /^\d/.test(needle) && "(?<!\\d[.,])",
    /^[.,]\d/.test(needle) && "(?<!\\d)",
    letters.join(`[\\s${EDGE}]*`),
    /\d$/.test(needle) && "(?![.,]?\\d)",
    /\d[.,]$/.test(needle) && "(?!\\d)",
  ];
  return new RegExp(guards.filter(Boolean).join(""), "giu");
}

/**
 * It leaves case and spaces to its caller.
 * @param {string} text It may hold an EDGE anywhere.
 * @param {string} needle Tidy.
 * @returns {boolean} Whether the needle is in the text, and cuts no word or number there.
 */
export function holdsWhole(text, needle) {
  if (last.needle !== needle) last = { needle, pattern: patternFor(needle) };
  const [{ pattern }, plain, startsAWord] = [last, text.normalize().replace(UNSEEN, ""), STARTS_A_WORD.test(needle)];
  pattern.lastIndex = 0;
  for (let match; (match = pattern.exec(plain));) {
    if (!startsAWord || !ENDS_A_WORD.test(plain.slice(Math.max(0, match.index - 2), match.index))) return true;
    pattern.lastIndex = match.index + [...match[0]][0].length;
  }
  return false;
}

/**
 * @param {Node | undefined} node
 * @param {"previousSibling" | "nextSibling"} side
 * @returns {string} The characters on that side of a text node that run on from it, with no element between.
 */
export function textBeside(node, side) {
  let text = "";
  for (
    let next = node?.[side];
    next && next.nodeType !== Node.ELEMENT_NODE && text.length < CONTEXT;
    next = next[side]
  ) {
    const data = next.nodeType === Node.TEXT_NODE ? /** @type {Text} */ (next).data : "";
    text = side === "nextSibling" ? text + data : data + text;
  }
  return side === "nextSibling" ? text.slice(0, CONTEXT) : text.slice(-CONTEXT);
}
