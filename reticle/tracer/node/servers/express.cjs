// Express's views, and the exceptions that it hands to error handlers.
"use strict";

const { before, currentUnit, safely } = require("../core/context.cjs");
const { onModule } = require("../core/modules.cjs");
const { wrap } = require("../core/patch.cjs");
const { reportHandled } = require("../exceptions.cjs");

function install() {
  onModule(/\/express\d*\/lib\/view\.js$/, ({ exports: View }) => {
    before(View.prototype, "render", (view) => currentUnit()?.sendOnce("template", "file", view.path));
  });
  onModule(/\/(express\d*\/lib\/router|node_modules\/router\/lib)\/layer\.js$/, ({ exports: Layer }) => {
    for (const method of ["handleError", "handle_error"]) {
      before(Layer.prototype, method, (_layer, [error]) => reportHandled(error));
    }
  });
  // An exception that meets no further layer goes straight here, also in Connect.
  onModule(/\/node_modules\/finalhandler\/index\.js$/, (module) => {
    wrap(module, "exports", (original, self, args) => {
      const finish = Reflect.apply(original, self, args);
      return (/** @type {unknown} */ error) => {
        if (error) safely(() => reportHandled(error));
        return finish(error);
      };
    });
  });
}

module.exports = { install };
