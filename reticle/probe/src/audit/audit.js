// Lists the flaws of this frame's layout, and those that axe-core finds. That is large, so the daemon sends it on first use.

import { later, now } from "../core/natives.js";
import { describe, sketch } from "../dom/aria.js";
import { best, candidates, scopeRoots } from "../dom/find.js";
import { look } from "../dom/pass.js";
import { descendants } from "../dom/tree.js";
import { layoutFlaws } from "./layout.js";

/** @typedef {import("./layout.js").Flaw} Flaw */
/** @typedef {typeof import("axe-core")} Axe */

const MAX_FLAWS = 500;
const PICTURES_MS = 1500;
// Frames are asked one by one, and nothing may be fetched.
const AXE_OPTIONS = {
  iframes: false,
  preload: false,
  elementRef: true,
  selectors: false,
  resultTypes: [/** @type {const} */ ("violations")],
};

/** @type {Axe | undefined} */
let axe;
/** @type {Promise<unknown>} It runs once at a time. */
let axeIsFree = Promise.resolve();

/** @param {(setTimeout: typeof later) => Axe} load The function in axe.js. */
export function lendAxe(load) {
  axe ??= load(later);
}

/**
 * @param {Axe} checker
 * @param {Element[]} roots
 * @returns {Promise<Flaw[]>}
 */
async function violations(checker, roots) {
  const whole = window === top ? document : document.body;
  const running = axeIsFree.then(() => checker.run(roots[0] === document.documentElement ? whole : roots, AXE_OPTIONS));
  axeIsFree = running.catch(() => {});
  return (await running).violations.flatMap(({ id, help, nodes }) =>
    nodes.flatMap(({ element, impact }) =>
      element ? [{ rule: id, element, problem: `fails "${help}"`, impact: impact ?? "minor" }] : [],
    ),
  );
}

/**
 * Wait a while for pictures. One is known to be broken only once it has been answered.
 * @param {Element[]} roots
 */
async function picturesLoaded(roots) {
  const isLoading = () =>
    roots.some((root) =>
      [...root.querySelectorAll("img")].some((picture) => !picture.complete && picture.loading !== "lazy"),
    );
  for (const end = now() + PICTURES_MS; isLoading() && now() < end;) await new Promise((wake) => later(wake, 30));
}

/**
 * @param {{kind: "layout" | "a11y", scope?: import("../dom/find.js").Scope, target?: import("../dom/find.js").Target, source?: string}} request
 * `source` is axe.js, for a page in which the daemon cannot run it.
 */
export async function audit({ kind, scope, target, source }) {
  const roots = /** @type {Element[]} */ (
    look(() => (target ? best(candidates({ scope, ...target }) ?? []).elements : scopeRoots(scope)))
  );
  if (!roots.length) return { scopeMissing: true };
  if (source) lendAxe(Function(`return ${source}`)());
  if (kind === "a11y" && !axe) return { needsAxe: true };
  if (kind === "layout") await picturesLoaded(roots);
  const flaws =
    axe && kind === "a11y"
      ? await violations(axe, roots)
      : look(() => layoutFlaws(roots.flatMap((root) => [root, ...descendants(root)])));
  return look(() => ({
    flaws: flaws.slice(0, MAX_FLAWS).map((/** @type {Flaw} */ { element, ...flaw }) => ({
      ...flaw,
      element: describe(element),
      tag: sketch(element),
    })),
    isCut: flaws.length > MAX_FLAWS,
  }));
}
