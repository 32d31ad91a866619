// In the user's own tab nothing outside the page can answer a dialog, so during an action the probe does. At other times the user does.

import { apply, listen, now, wrap } from "../core/natives.js";
import { emit } from "../core/outbox.js";

const LAPSE_MS = 1500;
let standing = { accept: false, text: /** @type {string | null} */ (null), until: 0 };

/** @param {[boolean, string | null] | null} answer Null when no action is under way. */
export function answerDialogs(answer) {
  standing = { accept: answer?.[0], text: answer?.[1], until: answer ? now() + LAPSE_MS : 0 };
}

export function watchDialogs() {
  for (const dialog of ["alert", "confirm", "prompt"]) {
    wrap(window, dialog, (native, self, args) => {
      if (now() > standing.until) return apply(native, self, args);
      const { accept, text } = standing;
      emit({ type: "dialog", dialog, text: String(args[0] ?? "").slice(0, 300), accepted: accept });
      return { confirm: accept, prompt: accept ? (text ?? String(args[1] ?? "")) : null }[dialog];
    });
  }
  // Leaving is always accepted, so the app's "unsaved changes" question is not asked.
  listen(window, ["beforeunload"], (event) => now() < standing.until && event.stopImmediatePropagation());
}
