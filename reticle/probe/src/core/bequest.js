// A browser may drop what a document says as it is being replaced. So it also leaves its last events for the next one to pass on,
// in session storage, which that one clears before the app's first script.

import { guarded, listen, parse, pristine, stringify } from "./natives.js";
import { documentId, emit, unconfirmed } from "./outbox.js";

const KEY = "reticle:bequest";
const MAX_EVENTS = 300;
// Bodies and secrets are not written to storage.
const BEQUEATHED = /^(console|signal|seen|request|response|dropped)$/;

function bequeath() {
  const events = unconfirmed().slice(-MAX_EVENTS);
  if (!events.some((event) => BEQUEATHED.test(event.type))) return;
  const kept = events.map((event) => (BEQUEATHED.test(event.type) ? event : { type: "hello", n: event.n }));
  sessionStorage.setItem(KEY, stringify({ doc: documentId, events: kept }));
}

export function watchBequests() {
  // A page may be denied storage, or have filled it.
  if (window !== top || !guarded(() => sessionStorage)()) return;
  listen(window, ["pagehide"], guarded(() => pristine(bequeath)));
  const batch = sessionStorage.getItem(KEY);
  sessionStorage.removeItem(KEY);
  if (batch) emit({ type: "bequest", batch: parse(batch) });
}
