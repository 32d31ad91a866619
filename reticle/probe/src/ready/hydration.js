// Tells markup that a server rendered, and that its framework has yet to bring to life.

import { fiberOf, isReactRoot } from "../app/react.js";
import { closest, matches } from "../dom/tree.js";
import { runnableScripts } from "./scripts.js";

/** @typedef {{by: string, isSure: boolean}} Markup `isSure` if the page says that it will hydrate, and does not only look so. */

const HOST_ROOT = 3;
const REACT_GLOBALS = ["__next_f", "__NEXT_DATA__", "__remixContext", "__reactRouterContext", "___chunkMapping"];
const MAX_SIBLINGS = 200;

/**
 * React ties a fiber to its element while it hydrates, but handles the element's events only once that has been committed.
 * @param {any} fiber
 */
function isCommitted(fiber) {
  const path = [];
  for (; fiber.return; fiber = fiber.return) path.push(fiber);
  if (fiber.tag !== HOST_ROOT) return true;
  let current = fiber.stateNode.current;
  for (const step of path.reverse()) {
    current = current.child;
    while (current && current !== step && current !== step.alternate) current = current.sibling;
    if (!current) return false;
  }
  return true;
}

/**
 * Servers mark the parts that hydrate with a pair of comments.
 * @param {Node} node
 * @param {RegExp} opens
 * @param {string} closes
 * @returns {Comment | null} The comment among its siblings that opens the part which holds it.
 */
function openingComment(node, opens, closes) {
  let depth = 0;
  for (
    let sibling = node.previousSibling, left = MAX_SIBLINGS;
    sibling && left;
    sibling = sibling.previousSibling, left--
  ) {
    if (sibling.nodeType !== Node.COMMENT_NODE) continue;
    const comment = /** @type {Comment} */ (sibling);
    if (comment.data === closes) depth++;
    else if (opens.test(comment.data) && !depth--) return comment;
  }
  return null;
}

/**
 * Return whether it is in a Suspense boundary that will hydrate. One that is not `$` shows only its fallback.
 * @param {Node} node
 */
const isInSuspense = (node) => openingComment(node, /^\$[?!~]?$/, "/$")?.data === "$";

/** @param {any} node */
function isDehydratedRoot(node) {
  const key = Object.keys(node).find((name) => name.startsWith("__reactContainer$"));
  return Boolean(key && node[key]?.stateNode.current.memoizedState?.isDehydrated);
}

/**
 * @param {Element} element
 * @returns {Markup | false | undefined} False if React has it in hand.
 */
function react(element) {
  const owner = closest(element, (/** @type {Element} */ box) => fiberOf(box) || isReactRoot(box));
  const inSuspense = () =>
    closest(element, (/** @type {Element} */ box) => box === owner || isInSuspense(box)) !== owner;
  const root = owner ?? (isReactRoot(/** @type {any} */ (document)) ? document : null);
  if (!root) {
    const isAnnounced =
      REACT_GLOBALS.some((name) => name in window) &&
      !document.querySelector("next-route-announcer, #gatsby-announcer");
    return isAnnounced || inSuspense() ? { by: "React", isSure: isAnnounced } : undefined;
  }
  const fiber = owner && fiberOf(owner);
  return (isDehydratedRoot(root) || (fiber && !isCommitted(fiber)) || inSuspense()) && { by: "React", isSure: true };
}

/** @param {Element} element */
function astro(element) {
  const island = element.closest("astro-island[ssr]");
  // One that waits for a media query may be meant to stay as it is.
  return island ? { by: "Astro", isSure: island.getAttribute("client") !== "media" } : undefined;
}

/** SvelteKit adds its announcer as it mounts. */
function svelteKit() {
  if (document.getElementById("svelte-announcer")) return false;
  return runnableScripts().some(({ text }) => text.includes("__sveltekit_") && text.includes(".start("))
    ? { by: "SvelteKit", isSure: true }
    : undefined;
}

/** @param {Element} element */
function vue(element) {
  /** @type {any} */
  const root = closest(element, (/** @type {any} */ box) => box.__vue_app__ || box.__vue__);
  if (root) return Boolean(root.__vue_app__?.$nuxt?.isHydrating) && { by: "Nuxt", isSure: true };
  return element.closest("#__nuxt, [data-server-rendered]") ? { by: "Vue", isSure: true } : undefined;
}

/** @param {Element} element */
function angular(element) {
  const root = closest(element, (/** @type {Element} */ box) => matches(box, "[ng-server-context]"));
  return root ? !("__ngContext__" in root) && { by: "Angular", isSure: true } : undefined;
}

/**
 * Return the markup of a fragment, which Vue and Svelte both mark with the comments `[` and `]`.
 * @param {Element} element
 */
function fragment(element) {
  const isMarked =
    !("__svelte" in window) && closest(element, (/** @type {Element} */ box) => openingComment(box, /^\[/, "]"));
  return isMarked ? { by: "its framework", isSure: false } : undefined;
}

/**
 * @param {Element | null} element
 * @returns {Markup | undefined} The first framework that knows the element decides.
 */
export function unhydrated(element) {
  if (!element) return undefined;
  for (const framework of [astro, react, svelteKit, vue, angular, fragment]) {
    const found = framework(element);
    if (found !== undefined) return found && runnableScripts().length ? found : undefined;
  }
  return undefined;
}
