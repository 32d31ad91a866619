// Lets esbuild leave out ivya's selector engine, which is a fifth of what each new tab would have to parse.
// The code for roles and names reaches the engine's class for one option, which the probe never sets.

import { readFileSync } from "node:fs";

/** @type {[string, string][]} */
const EDITS = [
  [' && Ivya.options.browser !== "webkit"', ""],
  ["\n_defineProperty(Ivya,", "\n/* @__PURE__ */ _defineProperty(Ivya,"],
];

/** @param {string} path */
function trimmed(path) {
  let source = readFileSync(path, "utf8");
  for (const [theirs, ours] of EDITS) {
    if (!source.includes(theirs)) throw new Error(`ivya no longer has ${theirs.trim()}. Update scripts/trim-ivya.js.`);
    source = source.replaceAll(theirs, ours);
  }
  return source;
}

/** @type {import("esbuild").Plugin} */
export const trimIvya = {
  name: "trim-ivya",
  setup: (build) => build.onLoad({ filter: /ivya.dist.src-/ }, ({ path }) => ({ contents: trimmed(path) })),
};
