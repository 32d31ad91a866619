// What NODE_OPTIONS loads into each Node process of the app. It must parse on any version of Node.
"use strict";

const isSupported = parseInt(process.versions.node, 10) >= 18 && !process.versions.bun && !process.versions.deno;
const LOADED = Symbol.for("reticle.tracer");

if (isSupported && !(LOADED in process)) {
  Object.defineProperty(process, LOADED, { value: true });
  try {
    require("./install.cjs").install();
  } catch (error) {
    process.emitWarning(`This process is not traced: ${error}`, "ReticleWarning");
  }
}
