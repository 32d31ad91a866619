// Reports what the page asks of the person through the browser's own prompts.

import { causeNow } from "../core/cause.js";
import { apply, guarded, then, wrap } from "../core/natives.js";
import { emit } from "../core/outbox.js";
import { hold, mayWakeAnyTime } from "../core/pending.js";

let mayAskForPasskeys = false;

/** @param {boolean | null} [isAllowed] Whether something will answer: a virtual authenticator, or the user. */
export function allowPasskeys(isAllowed) {
  mayAskForPasskeys = Boolean(isAllowed);
}

/** @type {(name: string) => void} */
const askedFor = guarded((name) => {
  const { epoch } = causeNow();
  const report = () => emit({ type: "prompt", epoch, what: name });
  // A name that cannot be queried is one that this browser asks about in some other way.
  then(
    navigator.permissions.query({ name: /** @type {PermissionName} */ (name) }),
    ({ state }) => state === "granted" || report(),
    report,
  );
});

/**
 * @param {string} owner The name of a global class or object.
 * @param {string[]} methods
 * @param {(args: any[]) => string[]} permissionsFor
 */
function overhearAsking(owner, methods, permissionsFor) {
  const type = Reflect.get(window, owner);
  for (const method of methods) {
    wrap(type && (method in type ? type : type.prototype), method, (native, self, args) => {
      mayWakeAnyTime();
      guarded(() => permissionsFor(args).forEach(askedFor))();
      return apply(native, self, args);
    });
  }
}

/** @type {(native: Function, self: unknown, args: any[]) => unknown} */
function askForPasskey(native, self, args) {
  mayWakeAnyTime();
  // A conditional request only offers a passkey among a field's suggestions.
  if (!args[0]?.publicKey || args[0].mediation === "conditional") return apply(native, self, args);
  emit({ type: "prompt", epoch: causeNow().epoch, what: "passkey" });
  // The browser's dialog would take the next click. To the app, it is open and nobody answers.
  if (!mayAskForPasskeys) {
    return new Promise((_, reject) => args[0].signal?.addEventListener("abort", () => reject(args[0].signal.reason)));
  }
  const release = hold(causeNow(), { kind: "task", what: "a passkey" });
  return apply(native, self, args).finally(release);
}

export function watchPrompts() {
  overhearAsking("Notification", ["requestPermission"], () => ["notifications"]);
  overhearAsking("PushManager", ["subscribe"], () => ["notifications"]);
  overhearAsking("Geolocation", ["getCurrentPosition", "watchPosition"], () => ["geolocation"]);
  overhearAsking("Clipboard", ["read", "readText"], () => ["clipboard-read"]);
  overhearAsking("MediaDevices", ["getUserMedia"], ([wanted]) => [
    ...(wanted.video ? ["camera"] : []),
    ...(wanted.audio ? ["microphone"] : []),
  ]);
  overhearAsking("window", ["showSaveFilePicker", "showDirectoryPicker"], () => ["file system"]);
  for (const method of ["create", "get"]) wrap(window.CredentialsContainer?.prototype, method, askForPasskey);
}
