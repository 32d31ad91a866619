// Runs in the hidden tab where Chromium's driver translates BiDi, and not in the app's page.

// The translator prints every message, typed passwords too, for a person who debugs it. With no page it prints none.
document.documentElement?.remove();

// The driver drops a message that holds half an emoji, or falls silent, so none may leave this tab.
// JSON.stringify escapes a surrogate only if it stands alone. An escaped backslash is matched so as to be passed over.
const ESCAPES = /\\\\|\\ud[89a-f]../g;

/** @param {string} escape */
const mend = (escape) => (escape.length > 2 ? "\ufffd" : escape);

const translator = /** @type {{sendBidiResponse?: (json: string) => void}} */ (window);
const send = translator.sendBidiResponse;
if (send) translator.sendBidiResponse = (json) => send(json.replace(ESCAPES, mend));
