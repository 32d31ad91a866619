// Reads the overlay with which a dev server says that the app does not compile. Its overlays for other faults are passed over.

/**
 * @typedef {object} Overlay
 * @property {string} title
 * @property {string} place What it gives as the file, perhaps with a line.
 * @property {string} text The compiler's words, perhaps with lines of the source.
 */

const MAX_TEXT = 4000;
const VITES_OWN_WORDS = /Transform failed|Build failed|Failed to (resolve|parse|load)|Parse (error|failure)/i;

/**
 * @param {ParentNode} root
 * @param {string} selector
 */
const textIn = (root, selector) => root.querySelector(selector)?.textContent?.trim() ?? "";

/**
 * Astro puts an overlay of its own in the place of Vite's. An error that comes straight from Vite has no name in it.
 * @param {ShadowRoot} root
 * @returns {Overlay | undefined}
 */
function astro(root) {
  const [title, place, text] = ["#name", "#code header h2", "#message-content"].map((selector) =>
    textIn(root, selector),
  );
  return /^(|CompilerError|CSSSyntaxError|MDXError)$/.test(title) ? { title, place, text } : undefined;
}

/** @returns {Overlay | undefined} */
function vite() {
  const root = document.getElementsByTagName("vite-error-overlay")[0]?.shadowRoot;
  if (!root) return undefined;
  if (root.getElementById("message-content")) return astro(root);
  const [title, place, text] = [".plugin", ".file", ".message-body"].map((selector) => textIn(root, selector));
  // Frameworks and plugins borrow this overlay for errors that were thrown at run time.
  const isCompilers = title ? !/runtime/i.test(title) : Boolean(place) || VITES_OWN_WORDS.test(text);
  return isCompilers ? { title, place, text } : undefined;
}

/** @returns {Overlay | undefined} */
function next() {
  for (const { shadowRoot: root } of document.getElementsByTagName("nextjs-portal")) {
    const title = root ? textIn(root, "#nextjs__container_errors_label, #nextjs__container_build_error_label") : "";
    if (!root || !/^(Build Error|Failed to compile)/i.test(title)) continue;
    const terminal = root.querySelector("[data-nextjs-terminal], [data-nextjs-codeframe]") ?? root;
    return {
      title,
      place: textIn(terminal, ".code-frame-link [data-text], [data-with-open-in-editor-link-source-file]"),
      text: textIn(terminal, "pre") || textIn(root, "#nextjs__container_errors_desc"),
    };
  }
  return undefined;
}

/** @returns {Overlay | undefined} */
function webpack() {
  const frame =
    document.getElementById("webpack-dev-server-client-overlay") ??
    document.getElementById("rspack-dev-server-client-overlay");
  const shown = /** @type {HTMLIFrameElement | null} */ (frame)?.contentDocument?.body?.innerText ?? "";
  const [, title, place, text] =
    /^\s*(Compiled with problems)[^]*?^ERROR(?: in (.*))?$([^]*?)(?=^(?:ERROR|WARNING)\b|$(?![^]))/m.exec(shown) ?? [];
  return title ? { title, place: place ?? "", text: text.trim() } : undefined;
}

/** @returns {Overlay | undefined} */
export function buildOverlay() {
  const found = vite() ?? next() ?? webpack();
  return found && { ...found, text: found.text.slice(0, MAX_TEXT) };
}
