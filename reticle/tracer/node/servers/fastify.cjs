// The exceptions that Fastify hands to error handlers.
"use strict";

const { before } = require("../core/context.cjs");
const { onModule } = require("../core/modules.cjs");
const { isError } = require("../core/values.cjs");
const { reportHandled } = require("../exceptions.cjs");

function install() {
  onModule(/\/fastify\/lib\/reply\.js$/, ({ exports: Reply }) => {
    before(Reply.prototype, "send", (_reply, [payload]) => {
      if (isError(payload)) reportHandled(payload);
    });
  });
}

module.exports = { install };
