// Tells of CommonJS modules and native addons as they load, whether they were required or imported.
"use strict";

const Module = require("node:module");

const { safely } = require("./context.cjs");
const { wrap } = require("./patch.cjs");

/** @typedef {(module: {exports: any}, match: RegExpExecArray) => void} OnLoad */

/** @type {{pattern: RegExp, onLoad: OnLoad}[]} */
const watches = [];

/**
 * Have `onLoad` see each such module once it has run. It must patch the exports in place, because an `import` gets the
 * value that `module.exports` had before `onLoad`.
 * @param {RegExp} pattern For the path of the module's file.
 * @param {OnLoad} onLoad
 */
function onModule(pattern, onLoad) {
  if (!watches.length) watchLoading();
  watches.push({ pattern, onLoad });
}

function watchLoading() {
  wrap(Module.prototype, "load", (original, self, args) => {
    const result = Reflect.apply(original, self, args);
    for (const { pattern, onLoad } of watches) {
      const match = pattern.exec(args[0]);
      if (match) safely(() => onLoad(self, match));
    }
    return result;
  });
}

module.exports = { onModule };
