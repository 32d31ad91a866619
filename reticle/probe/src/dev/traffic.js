// Tells a dev server's own traffic from the app's. The daemon's filter, for what the browser reports, is dev_traffic.py.

import { BACKGROUND, causeNow } from "../core/cause.js";

const CHANNEL = /vite-(hmr|ping)|webpack[-_]hmr|\/_next\/(turbopack-)?hmr|\/(rsbuild-hmr|ng-cli-ws|livereload)\b/;
const WEBPACKS_GREETING = /^\{"type":"(hot|liveReload)"\}$/;
const SDK_CHANNEL = /\/reticle(\?| |$)/; // That of an app that uses @reticlehq/browser.

/**
 * Return whether a socket or an event stream is a dev server's reload channel.
 * @param {string} address Its URL, and a socket's protocols after a space.
 */
export const isDevChannel = (address) => CHANNEL.test(address);

/**
 * Return whether a socket's first message is webpack-dev-server's. That listens at /ws, as many apps do.
 * @param {string} message
 */
export const isDevGreeting = (message) => WEBPACKS_GREETING.test(message);

/**
 * Return whether a socket or an event stream is some tool's, and so none of the app's traffic.
 * @param {string} address
 */
export const isTooling = (address) => isDevChannel(address) || SDK_CHANNEL.test(address);

/**
 * Return the cause of a request. Next's overlay asks its server about each logged error, which is no work of the app's.
 * @param {URL} url
 */
export const causeOfCall = (url) => (url.pathname.includes("/__nextjs_") ? BACKGROUND : causeNow());
