// Call stacks as lists of "url:line:column", without the probe's own frames.

const FRAME = /((?:https?|webpack-internal):\/\/\S+:\d+:\d+)\)?$/;
const DEPTH = 40;

/**
 * @param {unknown} stack An error's `stack`.
 * @returns {string[]}
 */
export function framesOf(stack) {
  if (typeof stack !== "string") return [];
  return stack
    .split("\n")
    .filter((line) => /^\s+at |@/.test(line))
    .map((line) => FRAME.exec(line)?.[1])
    .filter((place) => place && !place.includes("/reticle/probe.js"));
}

/** @returns {string} */
function stackText() {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = DEPTH;
  const { stack } = new Error();
  Error.stackTraceLimit = limit;
  return stack;
}

/** @returns {string[]} */
export const stackHere = () => framesOf(stackText());

/** Whether a development build of React is running an effect. */
export const isInEffect = () => /commitHook\w*Effect/.test(stackText());
