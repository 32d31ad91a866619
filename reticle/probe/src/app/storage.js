// Says whether what a page shows may have come from the browser's own storage.

/** @returns {{origin: string, entries: [string, string][]}} The page's session storage, less what the probe keeps there. */
export function sessionEntries() {
  try {
    return { origin, entries: Object.entries(sessionStorage).filter(([key]) => !key.startsWith("reticle:")) };
  } catch {
    return { origin, entries: [] };
  }
}

/**
 * @param {{words: string[]}} request
 * @returns {Promise<string | undefined>} The kind of storage that holds some of them. A database is not searched.
 */
export async function storageHolding({ words }) {
  const forms = words.flatMap((word) => [word, JSON.stringify(word).slice(1, -1), encodeURIComponent(word)]);
  const holds = (/** @type {string} */ text) => forms.some((form) => text.includes(form));
  try {
    if (Object.entries(localStorage).flat().some(holds)) return "localStorage";
    if (sessionEntries().entries.flat().some(holds)) return "sessionStorage";
    if (holds(document.cookie)) return "a cookie";
    // Next's dev server keeps a database of its own.
    return (await indexedDB.databases()).some(({ name }) => !name?.startsWith("__next"))
      ? "it seems, IndexedDB"
      : undefined;
  } catch {
    return undefined;
  }
}
