// The dev server asks the internet for its newest version. This keeps it on loopback.
const { fetch } = globalThis;
globalThis.fetch = (what, ...rest) =>
  /^https:/.test(what.url ?? what) ? Promise.reject(new Error("offline")) : fetch(what, ...rest);

export default { allowedDevOrigins: ["127.0.0.1"] };
