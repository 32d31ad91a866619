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

/** @type {string[] | null} */
let caller = null;

/** @returns {string[]} */
export const stackHere = () => caller ?? framesOf(stackText());

/**
 * Runs a library's wrapper of a built-in, with its frames left out of any stack that is taken meanwhile.
 * @template T
 * @param {string[]} stack Where the app called it.
 * @param {() => T} work
 * @returns {T}
 */
export function asCalledFrom(stack, work) {
  const outer = caller;
  caller = stack;
  try {
    return work();
  } finally {
    caller = outer;
  }
}

/** Whether a development build of React is running an effect. */
export const isInEffect = () => /commitHook\w*Effect/.test(stackText());
