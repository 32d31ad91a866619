// Reads a computed style, and puts what a claim expects of it into the same terms.

import { colourOf } from "../dom/colours.js";
import { best, candidates } from "../dom/find.js";
import { styleOf } from "../dom/pass.js";
import { isSeen } from "../dom/visible.js";

const MOST = 200;
const WEIGHTS = /** @type {Record<string, string>} */ ({ normal: "400", bold: "700" });

/** @param {string} css */
const isColour = (css) =>
  CSS.supports("color", css) && !/^(inherit|initial|unset|revert|currentcolor|var\()/i.test(css);

/**
 * @param {string} actual
 * @param {string} expected
 */
function isSameColour(actual, expected) {
  // With a space in front, each goes through the canvas, and is rounded alike.
  const [ours, theirs] = [actual, expected].map((css) => colourOf(` ${css}`));
  return (
    Math.abs(ours[3] - theirs[3]) < 0.01 &&
    [0, 1, 2].every((channel) => Math.abs(ours[channel] - theirs[channel]) * ours[3] <= 1)
  );
}

/**
 * @param {Element} element
 * @param {string} property
 * @param {string} expected
 */
function isSame(element, property, expected) {
  const actual = styleOf(element).getPropertyValue(property).trim();
  if (isColour(actual) && isColour(expected)) return isSameColour(actual, expected);
  const [, length, unit] = /^(-?[\d.]+)(px|rem|)$/.exec(expected) ?? [];
  const pixels = +length * (unit === "rem" ? parseFloat(styleOf(document.documentElement).fontSize) : 1);
  if (length && /^-?[\d.]+(px)?$/.test(actual)) {
    return Math.abs(parseFloat(actual) - pixels) < (actual.endsWith("px") ? 0.05 : 0.001);
  }
  const plain = (/** @type {string} */ css) =>
    css
      .replace(/["']/g, "")
      .replace(/\s*([,()/])\s*/g, "$1")
      .replace(/\s+/g, " ")
      .toLowerCase();
  return plain(actual) === plain((property === "font-weight" && WEIGHTS[expected]) || expected);
}

/** @param {import("./read.js").Question} question */
export function readStyle({ target, property, expected }) {
  const found = candidates(target);
  if (!found) return { scopeMissing: true };
  const seen = found.filter(({ element }) => isSeen(element));
  const { elements } = best(seen.length ? seen : found);
  const chosen =
    target.nth === undefined ? elements.slice(0, MOST) : elements.slice(target.nth, target.nth + 1 || undefined);
  return {
    isUnknown: !CSS.supports(property, "inherit"),
    values: chosen.map((element) => ({
      text: styleOf(element).getPropertyValue(property).trim(),
      isSame: expected !== undefined && isSame(element, property, expected),
    })),
  };
}
