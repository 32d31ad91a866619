// Finds a target and aims at it in one call, where no other frame could hold a match. That spares most actions a round trip.

import { documentId } from "../core/outbox.js";
import { hasFrames } from "../dom/frames.js";
import { look } from "../dom/pass.js";
import { query } from "../dom/query.js";
import { withObstacles } from "../ready/obstacles.js";
import { aim } from "./aim.js";

/** @typedef {{needs: string[], asField: boolean, leastGrade: number}} Aiming `leastGrade` is how well the name must fit. */

/**
 * @param {Parameters<typeof query>[0] & {aiming: Aiming}} request
 * @returns {Promise<object>} What `query` gives, and as `aimed` what `aim` gives.
 */
export async function queryAndAim(request) {
  const { needs, asField, leastGrade } = request.aiming;
  /** @type {[any, boolean]} */
  const [found, isAlone] = look(() => [query(request), window === window.top && !hasFrames()]);
  if (!isAlone || found.count !== 1 || found.grade < leastGrade) return found;
  return {
    ...found,
    aimed: await withObstacles(aim)({ handle: { doc: documentId, id: found.elements[0].id }, needs, asField }),
  };
}
