// Mail through nodemailer, whatever its transport.
"use strict";

const { onClass } = require("../core/classes.cjs");
const { callObserved, currentUnit, safely } = require("../core/context.cjs");
const { wrap } = require("../core/patch.cjs");
const transport = require("../core/transport.cjs");
const { isRecording } = require("../core/units.cjs");
const { cut, dataProperty, errorText } = require("../core/values.cjs");
const { capture } = require("../stack/frames.cjs");
const { framesBehind } = require("../stack/origins.cjs");
const { expectProtocol } = require("./sockets.cjs");

const MAX_TEXT = 20_000;
const MAX_RECIPIENTS = 100;

function install() {
  onClass(["sendMail", "use", "getVersionString"], (prototype) => {
    expectProtocol("smtp");
    wrap(prototype, "sendMail", (original, self, args, wrapper) => {
      const observe = safely(() => begin(args[0], wrapper));
      return observe ? callObserved(original, self, args, observe) : Reflect.apply(original, self, args);
    });
  });
}

/** @param {any} content */
function textOf(content) {
  const value = dataProperty(content, "content") ?? content;
  if (Buffer.isBuffer(value)) return value.toString("utf8", 0, MAX_TEXT);
  return typeof value === "string" ? cut(value, MAX_TEXT) : "";
}

/**
 * Return the addresses in a field, for a mail that never got an envelope.
 * @param {any[]} fields
 */
function addressesIn(fields) {
  const texts = fields.flat(2).map((field) => textOf(dataProperty(field, "address") ?? field));
  return texts.flatMap((text) => text.split(/[\s<>,;"]+/).filter((word) => word.includes("@")));
}

/**
 * Return the function that records how the sending of a mail ends.
 * @param {any} mail
 * @param {Function} hook
 * @returns {((error: any, info?: any) => void) | undefined}
 */
function begin(mail, hook) {
  const unit = currentUnit();
  if (!unit && !isRecording()) return undefined;
  const [to, cc, bcc, subject, text, html] = ["to", "cc", "bcc", "subject", "text", "html"].map((key) =>
    dataProperty(mail, key),
  );
  const at = transport.timestamp();
  const frames = framesBehind(capture(hook));
  const release = unit?.work.hold("a mail");
  return (error, info) => {
    release?.();
    const refused = info?.rejected?.length ? `Error: refused for ${addressesIn(info.rejected).join(", ")}` : undefined;
    transport.send({
      t: "mail",
      id: unit?.id ?? null,
      at,
      to: addressesIn(info?.envelope?.to ?? [to, cc, bcc])
        .slice(0, MAX_RECIPIENTS)
        .map((address) => cut(address, 254)),
      subject: cut(textOf(subject), 1000),
      text: cut([textOf(text), textOf(html)].filter(Boolean).join("\n"), MAX_TEXT),
      frames,
      error: error ? errorText(error) : refused && cut(refused, 1000),
    });
  };
}

module.exports = { install };
