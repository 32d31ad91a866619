// Lists this document's frames, so that the daemon can ask each of them the same question.

import { coverOnFrame } from "./sight.js";
import { untilChanged } from "./stillness.js";
import { contains, idOf, isGone } from "./tree.js";
import { everyElement, scopeRoots } from "./find.js";
import { isVisible } from "./visible.js";

/** @param {Element} element */
export const isFrame = (element) => element.localName === "iframe" || element.localName === "frame";

const frameElements = untilChanged(() => everyElement().filter(isFrame));

export const hasFrames = () => frameElements().length > 0;

/**
 * @param {import("./find.js").Scope[]} scopes
 * @returns {{id: number, visible: boolean, cover?: string, scriptless: boolean, src: string, within: string[]}[]} `within` has the scopes that hold the frame.
 */
export function listFrames(scopes) {
  return frameElements()
    .filter((element) => element.contentWindow)
    .map((frame) => ({
      id: idOf(frame),
      visible: isVisible(frame),
      cover: isVisible(frame) ? coverOnFrame(frame) : undefined,
      scriptless: frame.hasAttribute("sandbox") && !frame.sandbox.contains("allow-scripts"),
      src: frame.src.slice(0, 200),
      within: scopes.filter((scope) => !isGone(scope) && scopeRoots(scope).some((root) => contains(root, frame))).map((scope) => JSON.stringify(scope)),
    }));
}
