// Whether text that is drawn can be read. What cannot is out of sight: it neither shows nor is absent.

import { sketch } from "./aria.js";
import { blendsIn } from "./colours.js";
import { coverOver } from "./covers.js";
import { rectsOf } from "./outline.js";
import { styleOf } from "./pass.js";

/** @typedef {import("./search.js").Piece} Piece */
/** @typedef {{shows: boolean, concealed?: string}} Sight `concealed` says how what is drawn is kept out of sight. */

// Of many matches that are out of sight, only this many at each end are looked at.
export const SAMPLE = 50;
const LEADING = 0.2; // The share of a line's height, above and below, that may stick out from under a cover.

/** What lies over this whole frame, as its parent found it. */
export const outside = { cover: "" };

/** @param {Element} frame */
export function coverOnFrame(frame) {
  const cover = coverOver(frame, [frame.getBoundingClientRect()]);
  return cover ? sketch(cover) : outside.cover || undefined;
}

/**
 * @param {Piece} piece
 * @returns {string | undefined}
 */
function concealmentOf({ element, node, edge }) {
  if (outside.cover) return `under ${outside.cover}`;
  const lines = rectsOf(node ?? element)
    .filter(({ width, height }) => width && height)
    .map(({ left, top, right, bottom, height }) => ({
      left,
      right,
      top: top + LEADING * height,
      bottom: bottom - LEADING * height,
    }));
  if (blendsIn(element, edge ? getComputedStyle(element, edge) : styleOf(element), lines)) {
    return "in the colour of what is behind it";
  }
  // Generated text has no place that can be measured, and may be the cover's own.
  const cover = edge ? undefined : coverOver(element, lines);
  return cover && `under ${sketch(cover)}`;
}

/**
 * @param {Iterable<Piece[]>} matches
 * @returns {Sight} Whether all of any one match can be read.
 */
export function sightOf(matches) {
  /** @type {string | undefined} */
  let concealed;
  /** @param {Piece[]} match */
  const isInSight = (match) =>
    match.every((piece) => {
      const how = concealmentOf(piece);
      concealed ??= how;
      return !how;
    });
  const all = [];
  for (const match of matches) {
    all.push(match);
    if (all.length <= SAMPLE && isInSight(match)) return { shows: true };
  }
  return all.slice(SAMPLE).slice(-SAMPLE).some(isInSight) ? { shows: true } : { shows: false, concealed };
}
