// Sends a request as the page's own code would: with its cookies, and its token against forgery.

import { then } from "../core/natives.js";

/** @type {typeof fetch} The probe's own wrapper. One that the app puts over it may retry. */
let send;

export function keepFetch() {
  send = window.fetch.bind(window);
}

/** @param {string} name */
function cookie(name) {
  const value = document.cookie
    .split("; ")
    .find((pair) => pair.startsWith(`${name}=`))
    ?.slice(name.length + 1);
  return value && decodeURIComponent(value);
}

/** @param {string[]} names */
const field = (...names) =>
  names.map((name) => document.querySelector(`input[name="${name}"]`)?.getAttribute("value")).find(Boolean);

/** @returns {[string, string][]} Each token that the page has, in the header in which its framework looks for it. */
function tokenHeaders() {
  const tokens = {
    "X-CSRFToken":
      cookie("csrftoken") ??
      field("csrfmiddlewaretoken", "csrf_token") ??
      document.querySelector("meta[name=csrf-token]")?.getAttribute("content"),
    "X-CSRF-Token":
      document.querySelector("meta[name=csrf-token]")?.getAttribute("content") ??
      field("authenticity_token", "_token", "_csrf"),
    "X-XSRF-TOKEN": cookie("XSRF-TOKEN"),
  };
  return Object.entries(tokens).flatMap(([name, token]) =>
    token ? [/** @type {[string, string]} */ ([name, token])] : [],
  );
}

/**
 * It follows a redirect only within the page's origin.
 * @param {{method: string, url: string, body?: string, type?: string}} request
 */
export function sendRequest({ method, url, body, type }) {
  const isOwnOrigin = new URL(url).origin === origin;
  // Another origin would have to allow each header, so it gets only the one that SPAs send there.
  const tokens = tokenHeaders().filter(
    ([name]) => isOwnOrigin || name === "X-XSRF-TOKEN" || (name === "X-CSRFToken" && cookie("csrftoken")),
  );
  const headers = [
    ...(method === "GET" || method === "HEAD" ? [] : tokens),
    ...(type ? [/** @type {[string, string]} */ (["Content-Type", type])] : []),
  ];
  /** @type {RequestInit} */
  const reach = isOwnOrigin ? { mode: "same-origin" } : { redirect: "manual" };
  const ignore = () => {};
  then(
    send(url, { method, body, headers, credentials: "include", cache: "no-store", ...reach }),
    (/** @type {Response} */ answer) => then(answer.text(), ignore, ignore),
    ignore,
  );
}
