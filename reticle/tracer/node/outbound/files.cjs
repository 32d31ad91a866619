// Files that a unit writes, moves or removes, as an app may store its data there.
"use strict";

const fs = require("node:fs");
const path = require("node:path");

const { before, currentUnit } = require("../core/context.cjs");
const { capture, framesOf } = require("../stack/frames.cjs");
const { isProjectFile, pathOf } = require("../stack/project.cjs");

// For each function, which of its arguments is the file that changes.
const CHANGES = { writeFile: 0, appendFile: 0, unlink: 0, rm: 0, rename: 1, copyFile: 1, cp: 1, open: 0 };
const NOT_DATA = /\.log(\.[\w-]+)?$|\/(logs?|node_modules|\.next|\.cache)\/|^\/dev\//;

/** @param {unknown} flags */
function opensForWriting(flags) {
  if (typeof flags === "number") return Boolean(flags & (fs.constants.O_WRONLY | fs.constants.O_RDWR));
  return typeof flags === "string" && /[wa+]/.test(flags);
}

/** @param {unknown} target @param {Function} hook */
function noteChange(target, hook) {
  const unit = currentUnit();
  const name = target instanceof URL ? pathOf(target.href) : target;
  if (!unit || typeof name !== "string") return;
  const file = path.resolve(name);
  if (NOT_DATA.test(file)) return;
  // Middleware that saves an upload has none of the project's frames on its stack.
  if ((unit.mayWrite && isProjectFile(file)) || framesOf(capture(hook)).length) unit.sendOnce("stored", "what", file);
}

function install() {
  for (const [name, position] of Object.entries(CHANGES)) {
    /** @type {(self: any, args: any[], wrapper: Function) => void} */
    const observe = (_self, args, wrapper) => {
      if (name !== "open" || opensForWriting(args[1])) noteChange(args[position], wrapper);
    };
    before(fs, name, observe);
    before(fs, `${name}Sync`, observe);
    before(fs.promises, name, observe);
  }
  before(fs, "createWriteStream", (_self, [target], wrapper) => noteChange(target, wrapper));
}

module.exports = { install };
