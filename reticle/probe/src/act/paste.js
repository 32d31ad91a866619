// Pastes without the system's clipboard, which is the user's own and is shared by every page.

import { look } from "../dom/pass.js";
import { contains, elementOf, focused } from "../dom/tree.js";
import { fieldOf } from "./aim.js";
import { paste } from "./controls.js";
import { focus } from "./keyboard.js";

/** @param {{handle: {doc: string, id: number}, text: string}} request */
export async function pasteInto({ handle, text }) {
  await focus({ handle, toEnd: true });
  const element = look(() => fieldOf(elementOf(handle)));
  const hasFocus = contains(element, focused());
  const receiver = hasFocus ? focused() : element;
  if (paste(receiver, text) || !hasFocus) return;
  const intent = new InputEvent("beforeinput", {
    bubbles: true,
    cancelable: true,
    composed: true,
    inputType: "insertFromPaste",
    data: text,
  });
  if (receiver.dispatchEvent(intent)) document.execCommand("insertText", false, text);
}
