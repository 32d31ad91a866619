// Finds a number in a page's text, however it is grouped. 4 is not in "40", in "1.4" or in "-4".

import { clip } from "../core/values.js";
import { scopeRoots } from "../dom/find.js";
import { textOf } from "../dom/text.js";

const GROUPED_BY_SPACES = /(?<![\d.,])(?:(?<![\p{L}\d])[-−]\p{Sc}?)?\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?(?!\d)/gu;
const PLAIN = /(?:(?<![\p{L}\d])[-−]\p{Sc}?)?\d+(?:[.,]\d+)*/gu;
// With a decimal point, and with a decimal comma.
const NOTATIONS = [/^(\d+|\d{1,3}(?:,\d{2,3})*,\d{3})(?:\.(\d+))?$/, /^(\d+|\d{1,3}(?:\.\d{3})+)(?:,(\d+))?$/];

/**
 * @param {string} written
 * @param {number} number
 * @returns {boolean} With two decimals or more, it may have been rounded.
 */
function spells(written, number) {
  const [sign, digits] = [/^[-−]/.test(written) ? -1 : 1, written.replace(/[^\d.,]/g, "")];
  return NOTATIONS.some((notation) => {
    const [, whole, decimals = ""] = notation.exec(digits) ?? [];
    const slack = decimals.length < 2 ? 1e-9 : 0.500001 / 10 ** decimals.length;
    return whole !== undefined && Math.abs(sign * Number(`${whole.replace(/\D/g, "")}.${decimals}`) - number) <= slack;
  });
}

/** @param {import("./read.js").Question} question */
export function readNumber({ number, scope }) {
  const roots = scopeRoots(scope);
  if (!roots.length) return { scopeMissing: true };
  const text = roots.map(textOf).join(" | ");
  // Cells side by side also have only a space between them, so such a run is read both ways.
  const written = [...(text.match(GROUPED_BY_SPACES) ?? []), ...(text.match(PLAIN) ?? [])];
  return written.some((candidate) => spells(candidate, number))
    ? { count: 1 }
    : { count: 0, near: scope ? clip(text, 120) : "" };
}
