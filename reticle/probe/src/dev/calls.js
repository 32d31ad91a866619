// Next's overlay asks its server about each error that the app logs, which may take seconds and is no work of the app's.

import { BACKGROUND, causeNow } from "../core/cause.js";

/** @param {URL} url */
export const causeOfCall = (url) => (url.pathname.includes("/__nextjs_") ? BACKGROUND : causeNow());
