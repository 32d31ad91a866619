// Whether a picture has loaded. One that has not still has a box, and may show its `alt` text.

import { clip } from "../core/values.js";
import { isInViewport } from "./visible.js";

/**
 * @param {Element} element
 * @returns {HTMLImageElement | undefined} The picture that it is, or that it is a wrapper for.
 */
function pictureOf(element) {
  if (element.localName === "img") return /** @type {HTMLImageElement} */ (element);
  const inner =
    element.localName === "picture" || element.getAttribute("role") === "img" ? element.querySelectorAll("img") : [];
  return inner.length === 1 ? inner[0] : undefined;
}

/**
 * @param {Element} element
 * @returns {{broken?: string, loading?: string} | undefined} What is amiss, if it is a picture that has not loaded.
 */
export function unloaded(element) {
  const picture = pictureOf(element);
  if (!picture || picture.naturalWidth) return undefined;
  const address = picture.currentSrc || picture.src;
  const name = address ? `the picture ${clip(address, 200)}` : "a picture with no address";
  const isDeferred = address ? !picture.complete && picture.loading === "lazy" : true;
  if (isDeferred && !isInViewport(picture)) return { loading: `${name} may load only once it is scrolled to` };
  return picture.complete ? { broken: `${name} did not load` } : { loading: `${name} is still loading` };
}
