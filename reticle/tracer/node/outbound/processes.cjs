// Work that the project's code hands to another process or thread, where its unit cannot follow. Each is a gap.
"use strict";

const childProcess = require("node:child_process");
const { Worker } = require("node:worker_threads");

const { onClass } = require("../core/classes.cjs");
const { before, currentUnit, safely } = require("../core/context.cjs");
const { wrap } = require("../core/patch.cjs");
const { capture, framesOf } = require("../stack/frames.cjs");

const TO_A_THREAD = "it handed work to a worker thread";

/**
 * A dev server's own processes and threads have none of the project's frames behind them.
 * @param {string} why
 * @param {Function} hook
 */
function gapIfProjects(why, hook) {
  const unit = currentUnit();
  if (unit && framesOf(capture(hook)).length) unit.gap(why);
}

function install() {
  for (const name of ["spawnSync", "execSync", "execFileSync"]) {
    before(childProcess, name, (_self, _args, wrapper) => gapIfProjects("it started a process", wrapper));
  }
  wrap(childProcess.ChildProcess.prototype, "spawn", (original, child, args, wrapper) => {
    safely(() => gapIfProjects("it started a process", wrapper));
    const result = Reflect.apply(original, child, args);
    safely(() =>
      before(child, "send", (_child, _args, send) => gapIfProjects("it handed work to another process", send)),
    );
    return result;
  });
  before(Worker.prototype, "postMessage", (_worker, _args, wrapper) => gapIfProjects(TO_A_THREAD, wrapper));
  onClass(
    ["getHeapSnapshot", "postMessage", "terminate"],
    () => {},
    (_worker, hook) => gapIfProjects(TO_A_THREAD, hook),
  );
}

module.exports = { install };
