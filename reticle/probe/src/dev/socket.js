// Listens to a dev server's own socket, which says when it compiles and when it sends a hot update.

import { guarded, listen, now, parse, shielded, wrapClass } from "../core/natives.js";
import { emit } from "../core/outbox.js";
import { FOLLOW_MS, disturb } from "../ready/followUp.js";
import { lastScriptAt } from "../ready/scripts.js";
import { isDevChannel, isDevGreeting } from "./traffic.js";

const COMPILING = /^(building|invalid)$/;
const COMPILED = /^(built|sync|ok|still-ok|warnings|errors)$/;
const UPDATING =
  /^(built|ok|warnings|update|bundled-dev-update|full-reload|static-changed|reloadPage|serverComponentChanges|turbopack-message)$/;
const MAX_TEXT = 1000;

/** @type {WeakSet<WebSocket>} */
const devSockets = new WeakSet();
/** @type {number | null} */
let compiling = null;
let modulesNamedAt = -Infinity;
/** @type {string | undefined} */
let lastBuild;

/** @param {WebSocket} socket */
export const isDevSocket = (socket) => devSockets.has(socket);

export const compilingSince = () => compiling;

/** Vite names the modules that changed, and the page then imports them. */
export const isImportingUpdate = () => modulesNamedAt > lastScriptAt() && now() - modulesNamedAt < FOLLOW_MS;

const onMessage = shielded((/** @type {string} */ url, /** @type {string} */ text) => {
  emit({ type: "hmr", url: url.split("?")[0], text: text.slice(0, MAX_TEXT) });
  const { type, action, hash } = guarded(parse)(text) ?? {};
  const name = action ?? type;
  // Next says "built" after every request, whether or not it has built anything.
  if (name === "built" && compiling === null && hash !== undefined && hash === lastBuild) return;
  if (name === "built") lastBuild = hash;
  if (COMPILING.test(name)) compiling ??= now();
  if (COMPILED.test(name)) compiling = null;
  if (name === "update" && text.includes('"js-update"')) modulesNamedAt = now();
  if (UPDATING.test(name)) disturb()(true);
});

/**
 * @param {WebSocket} socket
 * @param {any[]} args
 */
function onOpen(socket, [, protocols]) {
  if (isDevChannel(`${socket.url} ${protocols}`)) devSockets.add(socket);
  let isFirst = true;
  listen(socket, ["message"], ({ data }) => {
    if (typeof data !== "string") return;
    if (isFirst && isDevGreeting(data)) devSockets.add(socket);
    isFirst = false;
    if (isDevSocket(socket)) onMessage(socket.url, data);
  });
  listen(socket, ["close"], () => {
    if (isDevSocket(socket)) compiling = null;
  });
}

/** Must come before the watcher of the app's sockets, which asks `isDevSocket`. */
export function watchDevSockets() {
  wrapClass("WebSocket", onOpen);
}
