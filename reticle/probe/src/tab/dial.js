// The user's own tab dials the daemon, and keeps dialling through page loads and daemon restarts.

import { apply, guarded, later, listen, parse } from "../core/natives.js";
import { documentId, emit, flush } from "../core/outbox.js";
import { answer } from "../probe.js";
import { answerDialogs } from "./dialogs.js";
import { perform } from "./input.js";

const NAME_KEY = "reticle:tab";
const FIRST_RETRY_MS = 100;
const LAST_RETRY_MS = 2000;
const { send } = WebSocket.prototype;

/** @type {WebSocket | null} */
let socket = null;
let dismissed = false;

/**
 * @param {string} text
 * @returns {boolean} Whether there was a daemon to send it to.
 */
export function sendToDaemon(text) {
  if (socket?.readyState !== WebSocket.OPEN) return false;
  apply(send, socket, [text]);
  return true;
}

/** The name is in storage only between two documents, so the app never sees it and a duplicated tab does not inherit it. */
function tabName() {
  const name = guarded(() => sessionStorage.getItem(NAME_KEY))() ?? documentId;
  guarded(() => sessionStorage.removeItem(NAME_KEY))();
  listen(window, ["pagehide"], () => sessionStorage.setItem(NAME_KEY, name));
  listen(window, ["pageshow"], () => sessionStorage.removeItem(NAME_KEY));
  return name;
}

/**
 * @param {() => void} move
 * @returns {Promise<string>} "stayed" if the document is not being replaced.
 */
const travel = (move) =>
  new Promise((resolve) => {
    listen(window, ["beforeunload"], () => resolve("leaving"));
    listen(window, ["popstate", "hashchange"], () => resolve("stayed"));
    later(() => resolve("stayed"), 1000);
    move();
  });

/** @returns {Promise<string>} */
async function obey({ call, strokes, go, reload, traverse }) {
  if (call) return answer(call);
  if (strokes) return await perform(strokes), "";
  if (go && new URL(go).origin !== location.origin) return "elsewhere";
  if (go) return travel(() => location.assign(go));
  return travel(() => (traverse ? history.go(traverse) : location.reload(reload)));
}

/** @param {MessageEvent} event */
async function heard({ data }) {
  const order = parse(data);
  if (order.goodbye) return void (dismissed = true);
  answerDialogs(order.dialog);
  sendToDaemon(`${order.number} ${await obey(order).catch(() => "")}`);
}

/**
 * @param {string} url
 * @param {number} retryMs
 */
function connect(url, retryMs) {
  socket = new WebSocket(url);
  listen(socket, ["open"], () => {
    retryMs = FIRST_RETRY_MS;
    emit({ type: "hello" });
    flush();
  });
  listen(socket, ["message"], heard);
  listen(socket, ["close"], () => dismissed || later(() => connect(url, Math.min(2 * retryMs, LAST_RETRY_MS)), retryMs));
}

/** @param {string} url */
export function dial(url) {
  connect(`${url}&tab=${tabName()}`, FIRST_RETRY_MS);
  // A page in the back-forward cache must not hold the line.
  listen(window, ["pagehide"], () => socket.close());
}
