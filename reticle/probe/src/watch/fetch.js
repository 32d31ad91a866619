// Follows fetch() and sendBeacon(), and carries labels through the reading of bodies.

import { enter } from "../core/cause.js";
import { apply, guarded, then, wrap } from "../core/natives.js";
import { carry } from "../core/pending.js";
import { followBody } from "./bodies.js";
import { blameRejection } from "./console.js";
import { reportLooksAt } from "./looks.js";
import { Exchange } from "./requests.js";
import { noteHeader } from "./secrets.js";
import { wrappedCallFor } from "./wrappedfetch.js";

const describe = guarded((input, init) => {
  const request = input instanceof Request ? input : null;
  const streamed = request && init?.body === undefined && !/^(GET|HEAD)$/.test(request.method);
  const body = streamed ? new ReadableStream() : init?.body;
  const wrapped = wrappedCallFor(request?.url ?? String(input));
  const exchange = Exchange.open("fetch", String(init?.method ?? request?.method ?? "GET"), request?.url ?? String(input), body, { keepalive: init?.keepalive ?? request?.keepalive, prepared: wrapped?.stack });
  if (wrapped) wrapped.exchange = exchange;
  if (streamed && exchange) exchange.sentLater(request.clone().blob());
  guarded(() => new Headers(init?.headers ?? request?.headers).forEach((value, name) => (noteHeader(name, value), exchange?.header(name, value))))();
  return exchange && { exchange, wrapped, signal: init?.signal ?? request?.signal };
});

function fetching(native, self, args) {
  const { exchange, wrapped, signal } = describe(args[0], args[1]) ?? {};
  const answer = apply(native, self, args);
  if (!exchange) return carry(answer, { kind: "task", what: "a fetch" });
  const isCalledOff = () => Boolean(signal?.aborted) && signal.reason?.name !== "TimeoutError";
  return then(
    answer,
    (response) => {
      enter(exchange.cause);
      exchange.answered(response.status, response.url, (name) => response.headers.get(name));
      then(followBody(exchange, response, isCalledOff), undefined, () => exchange.release());
      if (exchange.call.write) reportLooksAt(response, exchange.id);
      wrapped?.received(response);
      return response;
    },
    (reason) => {
      enter(exchange.cause);
      blameRejection(reason, exchange.cause);
      exchange.failed(String(reason?.message ?? reason), isCalledOff());
      throw reason;
    },
  );
}

function beaconing(native, self, args) {
  const exchange = Exchange.open("beacon", "POST", String(args[0]), args[1], { keepalive: true });
  exchange?.release();
  const queued = apply(native, self, args);
  if (queued) exchange?.answered(0, "");
  else exchange?.failed("the browser refused the beacon", false);
  return queued;
}

export function watchFetch() {
  wrap(window, "fetch", fetching);
  wrap(Navigator.prototype, "sendBeacon", beaconing);
  for (const name of ["json", "text", "blob", "arrayBuffer", "bytes", "formData"]) {
    wrap(Response.prototype, name, (native, self, args) => carry(apply(native, self, args), { kind: "task", what: "a response's body" }));
  }
  wrap(ReadableStreamDefaultReader.prototype, "read", (native, self, args) => carry(apply(native, self, args)));
}
