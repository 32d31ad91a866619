// Keeps what was worked out from the shape of the tree until a node is added or removed.
// The observer stops at the first change, so a busy page pays for one record.

/** @type {Map<() => unknown, unknown>} */
const kept = new Map();
const observer = new MutationObserver(() => treeChanged());

export function treeChanged() {
  kept.clear();
  observer.disconnect();
}

/**
 * Drop what is kept when this tree changes, too.
 * @param {Document | ShadowRoot} root
 */
export const dependOn = (root) => observer.observe(root, { childList: true, subtree: true });

/**
 * @template T
 * @param {() => T} compute
 * @returns {() => T} Its result must not be changed.
 */
export const untilChanged = (compute) => () => {
  // The parser attaches a declared shadow root with no word to an observer.
  if (observer.takeRecords().length || document.readyState === "loading") treeChanged();
  if (kept.has(compute)) return /** @type {T} */ (kept.get(compute));
  const value = compute();
  if (document.readyState !== "loading") kept.set(compute, value);
  dependOn(document);
  return value;
};
