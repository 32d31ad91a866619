// Reads React's fibers: which component made an element, and which stores the tree holds.

import { causeNow } from "../core/cause.js";
import { defineProperty } from "../core/natives.js";
import { beforeBatch, emit } from "../core/outbox.js";
import { framesOf } from "../core/stack.js";

const MAX_FIBERS = 20_000;

/** @type {Map<number, number>} Commits not yet reported, by epoch. */
const commits = new Map();
let rendered = false;

export const usesReact = () => rendered;

/**
 * @param {Element} element
 * @param {string} prefix
 */
const expando = (element, prefix) => element[Object.keys(element).find((key) => key.startsWith(prefix))];

/** @param {Element} element */
export const fiberOf = (element) => expando(element, "__reactFiber$");

/** @param {Element} element React gives its container an empty click handler. */
export const isReactRoot = (element) => Boolean(expando(element, "__reactContainer$")) || "_reactRootContainer" in element;

/** @param {Element} picture React listens to each one that it makes, whether or not the app does. */
export const reactIgnoresLoad = (picture) => Boolean(fiberOf(picture)) && !expando(picture, "__reactProps$")?.onLoad;

/** @returns {string | undefined} */
export function componentName(fiber) {
  const type = fiber.type ?? fiber;
  return typeof type === "string" ? undefined : (type.displayName || type.name || type.render?.displayName || type.render?.name || type.type?.name);
}

/** A fiber has two copies, and an element may point to the one that is out of date. */
function currentOf(fiber) {
  let top = fiber;
  while (top.return) top = top.return;
  return top.stateNode?.current === top ? fiber : (fiber.alternate ?? fiber);
}

/** @returns {any[]} The hooks of a function component, in order. */
function hooksOf(fiber) {
  const hooks = [];
  for (let hook = fiber.memoizedState; hook && typeof hook === "object" && "next" in hook; hook = hook.next) hooks.push(hook);
  return hooks;
}

function stateOf(fiber) {
  if (fiber.stateNode?.state) return fiber.stateNode.state;
  return hooksOf(fiber).filter((hook) => hook.queue).map((hook) => hook.memoizedState);
}

/**
 * @param {Element} element
 * @returns {import("./components.js").Component[]} Whoever wrote the element's tag, then whoever wrote that one's, and so on.
 */
export function reactComponents(element) {
  const found = [];
  for (let fiber = fiberOf(element); fiber && found.length < 30; ) {
    let owner = fiber._debugOwner;
    // A production build keeps no owners, so the enclosing component stands in.
    if (owner === undefined) for (owner = fiber.return; owner && !componentName(owner); ) owner = owner.return;
    if (!owner) break;
    const { fileName, lineNumber, columnNumber } = fiber._debugSource ?? {};
    found.push({
      name: componentName(owner),
      place: fileName && `${fileName}:${lineNumber}`,
      column: columnNumber,
      // React 19's stack starts in its own JSX runtime; the next frame wrote the tag.
      stack: framesOf(fiber._debugStack?.stack).slice(1, 2),
      data: () => ({ props: currentOf(owner).memoizedProps ?? owner.props, state: stateOf(currentOf(owner)) }),
    });
    fiber = owner;
  }
  return found;
}

/**
 * @param {Element[]} elements
 * @returns {{kind: string, user?: string, store: any}[]}
 */
export function reactStores(elements) {
  const found = [];
  const queue = elements.map((element) => expando(element, "__reactContainer$")?.stateNode?.current).filter(Boolean);
  for (let left = MAX_FIBERS; queue.length && left; left--) {
    const fiber = queue.pop();
    const { store, client } = fiber.memoizedProps ?? {};
    if (store?.getState && store.subscribe) found.push({ kind: store.dispatch ? "redux" : "zustand", store });
    if (client?.getQueryCache) found.push({ kind: "query", store: client });
    for (const { memoizedState } of typeof fiber.type === "string" ? [] : hooksOf(fiber)) {
      const dependencies = Array.isArray(memoizedState) && Array.isArray(memoizedState[1]) ? memoizedState[1] : [];
      for (const each of dependencies) if (each?.getState && each.setState && each.subscribe) found.push({ kind: "zustand", store: each });
    }
    queue.push(...[fiber.sibling, fiber.child].filter(Boolean));
  }
  return found;
}

/** Counts commits through the hook that React offers its developer tools. Fast Refresh wraps this hook in turn. */
export function watchReact() {
  if (!window.__REACT_DEVTOOLS_GLOBAL_HOOK__) {
    const renderers = new Map();
    const inject = (renderer) => renderers.set(renderers.size + 1, renderer).size;
    const value = { renderers, supportsFiber: true, inject, checkDCE() {}, onScheduleFiberRoot() {}, onCommitFiberRoot() {}, onCommitFiberUnmount() {} };
    defineProperty(window, "__REACT_DEVTOOLS_GLOBAL_HOOK__", { value, configurable: true, writable: true });
  }
  const hook = window.__REACT_DEVTOOLS_GLOBAL_HOOK__;
  const theirs = hook.onCommitFiberRoot;
  hook.onCommitFiberRoot = function (...args) {
    const { epoch } = causeNow();
    commits.set(epoch, (commits.get(epoch) ?? 0) + 1);
    rendered = true;
    return theirs?.apply(this, args);
  };
  beforeBatch(() => {
    commits.forEach((value, epoch) => emit({ type: "renders", epoch, value }));
    commits.clear();
  });
}
