// Gives files to whatever opens a file chooser. The chooser itself never shows.

import { rootCause } from "../core/cause.js";
import { apply, later, listen, now, overhear, turn, wrap } from "../core/natives.js";
import { hearsDrops, hearsOwnClicks } from "../dom/handlers.js";
import { look, styleOf } from "../dom/pass.js";
import { BUTTON_OR_LINK } from "../dom/selectors.js";
import { closest, contains, elementOf, matches } from "../dom/tree.js";
import { isVisible } from "../dom/visible.js";
import { dropOn, fileInputNear, giveFiles, transferOf, upload } from "./controls.js";

const MAY_OPEN_CHOOSER = `${BUTTON_OR_LINK}, a, input, [role=menuitem]`;
const PATIENCE_MS = 1000;
const OFFER_MS = 10_000;

/** @typedef {{handle: {doc: string, id: number}, files: {name: string, type: string, base64: string}[]}} Request */

/** @type {{transfer: DataTransfer, opened: (input: HTMLInputElement | null) => void, epoch: number, until: number} | null} */
let offer = null;
/** @type {Promise<HTMLInputElement | null> | undefined} The input whose chooser opened, or null if it needs none. */
let chooser;
let isWatching = false;

/** An upload whose press was refused is never answered, and its files must not go to a later action, or to the user's own click. */
const standingOffer = () => (offer?.epoch === rootCause().epoch && now() < offer.until ? offer : null);

/** @param {Event} event */
function takeClick(event) {
  const [input] = event.composedPath();
  if (!standingOffer() || !(input instanceof HTMLInputElement) || input.type !== "file") return;
  event.preventDefault();
  offer?.opened(input);
}

function watchChoosers() {
  isWatching = true;
  listen(window, ["click"], takeClick, false);
  // An input that was never attached sends no event to the window.
  for (const name of ["click", "dispatchEvent"]) {
    overhear(HTMLInputElement.prototype, name, (input) => offer && listen(input, ["click"], takeClick, false));
  }
  wrap(HTMLInputElement.prototype, "showPicker", (native, input, args) =>
    standingOffer() && input.type === "file" ? offer?.opened(input) : apply(native, input, args),
  );
  wrap(window, "showOpenFilePicker", (native, self, args) => {
    const standing = standingOffer();
    if (!standing) return apply(native, self, args);
    standing.opened(null);
    return Promise.resolve(
      [...standing.transfer.files].map((file) => ({ kind: "file", name: file.name, getFile: async () => file })),
    );
  });
}

/** @param {Element} element */
const isPressable = (element) =>
  styleOf(element).cursor === "pointer" ||
  Boolean(closest(element, (/** @type {Element} */ box) => matches(box, MAY_OPEN_CHOOSER) || hearsOwnClicks(box))) ||
  Boolean(Reflect.get(element, "onclick"));

/**
 * @param {Element} element
 * @returns {"input" | "drop" | "press"} How a person would give it a file.
 */
function wayInto(element) {
  const input = fileInputNear(element);
  if (input && (contains(element, input) || Reflect.get(element, "control") === input)) return "input";
  if (hearsDrops(element)) return "drop";
  // A hidden input beside a button is that button's. One that shows has a button of its own.
  const submits = Reflect.get(element, "type") === "submit" && Reflect.get(element, "form");
  return isPressable(element) && !(input && (submits || !isVisible(input))) ? "press" : "input";
}

/**
 * @param {Request} request
 * @returns {boolean} Whether the element is to be pressed, and then `answerChooser` called.
 */
export function offerFiles(request) {
  const element = elementOf(request.handle);
  const way = look(() => wayInto(element));
  if (way === "drop" && dropOn(element, transferOf(request.files))) return false;
  if (way === "input" || !look(() => isPressable(element))) {
    upload(request);
    return false;
  }
  if (!isWatching) watchChoosers();
  chooser = new Promise((opened) => {
    offer = { transfer: transferOf(request.files), opened, epoch: rootCause().epoch, until: now() + OFFER_MS };
  });
  return true;
}

/** @param {Request} request */
export async function answerChooser(request) {
  const input = await Promise.race([chooser, new Promise((resolve) => later(resolve, PATIENCE_MS))]);
  const transfer = offer?.transfer;
  offer = null;
  await turn();
  if (input === undefined) upload(request);
  else if (input && transfer) giveFiles(input, transfer);
}
