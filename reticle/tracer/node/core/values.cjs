// Turns the app's values into short, plain ones, without running any of the app's code.
"use strict";

const { types } = require("node:util");

const MAX_TEXT = 1000;
const MAX_VALUES = 1000;
const MAX_ROW_CHARACTERS = 30_000; // With JSON's longest escapes, a record then stays under 256 KB.
const MAX_DEPTH = 4;
const MAY_BE_PARTIAL = new RegExp(`<(?:\\d+ bytes|object)>|^[^]{${MAX_TEXT - 1}}`);

/** @typedef {null | boolean | number | string} Plain */

/**
 * Return the start of a text, with no half of a character at its end.
 * @param {string} text
 * @param {number} length
 */
function cut(text, length) {
  return text.length <= length ? text : text.slice(0, length).replace(/[\ud800-\udbff]$/, "");
}

/**
 * Return a property's value, own or inherited, unless a getter or a proxy would have to give it.
 * @param {any} object
 * @param {PropertyKey} key
 * @returns {any}
 */
function dataProperty(object, key) {
  for (let owner = object; Object(owner) === owner && !types.isProxy(owner); owner = Object.getPrototypeOf(owner)) {
    const property = Object.getOwnPropertyDescriptor(owner, key);
    if (property) return property.value;
  }
  return undefined;
}

/**
 * @param {any} value
 * @returns {Plain}
 */
function plain(value) {
  if (typeof value === "string") return cut(value, MAX_TEXT);
  if (typeof value === "boolean" || Number.isFinite(value)) return value;
  if (typeof value === "bigint" && Number.isSafeInteger(Number(value))) return Number(value);
  if (typeof value === "number" || typeof value === "bigint") return cut(String(value), MAX_TEXT);
  if (typeof value !== "object" || value === null) return null;
  if (types.isDate(value)) return Date.prototype.toJSON.call(new Date(Date.prototype.getTime.call(value)));
  if (ArrayBuffer.isView(value)) return `<${value.byteLength} bytes>`;
  return cut(asJson(value, 0, MAX_TEXT), MAX_TEXT);
}

/**
 * Return a value as JSON, stopping soon after `room` characters.
 * @param {any} value
 * @param {number} depth
 * @param {number} room
 * @returns {string}
 */
function asJson(value, depth, room) {
  if (typeof value !== "object" || value === null || types.isDate(value) || ArrayBuffer.isView(value)) {
    return JSON.stringify(plain(value));
  }
  if (types.isProxy(value) || depth >= MAX_DEPTH) return '"<object>"';
  const isList = Array.isArray(value);
  const parts = [];
  for (const key of isList ? Array.prototype.keys.call(value) : Object.keys(value)) {
    if (room <= 0) break;
    const part = (isList ? "" : `${JSON.stringify(key)}:`) + asJson(dataProperty(value, key), depth + 1, room);
    parts.push(part);
    room -= part.length + 1;
  }
  return isList ? `[${parts}]` : `{${parts}}`;
}

/**
 * Return a statement's parameters as a row of plain values, or nothing if it has none.
 * @param {any} parameters A list, or an object of named ones.
 * @returns {{values: Plain[] | Record<string, Plain>, isCut: boolean} | undefined}
 */
function rowOf(parameters) {
  if (typeof parameters !== "object" || parameters === null || types.isProxy(parameters)) return undefined;
  const keys = Array.isArray(parameters) ? parameters : Object.keys(parameters);
  if (!keys.length) return undefined;
  let room = MAX_ROW_CHARACTERS;
  let isCut = keys.length > MAX_VALUES;

  /** @param {any} value */
  function fitted(value) {
    const result = plain(value);
    if (typeof result !== "string") return result;
    const text = cut(result, Math.max(room, 0));
    room -= text.length;
    isCut ||= typeof value === "string" ? text !== value : text !== result || MAY_BE_PARTIAL.test(text);
    return text;
  }

  const kept = keys.slice(0, MAX_VALUES);
  const values = Array.isArray(parameters)
    ? kept.map(fitted)
    : Object.fromEntries(kept.map((name) => [fitted(name), fitted(dataProperty(parameters, name))]));
  return { values, isCut };
}

/**
 * Return the type and message of whatever was thrown.
 * @param {any} error
 */
function describeError(error) {
  const name = dataProperty(error, "name");
  const className = dataProperty(dataProperty(error, "constructor"), "name");
  const type = typeof name === "string" && !/^error$/i.test(name) ? name : className || "Error";
  // A DOMException keeps both behind Node's own getters.
  if (className === "DOMException") return { type: String(error.name), message: cut(error.message, MAX_TEXT) };
  const message = dataProperty(error, "message") || dataProperty(error, "code") || (isError(error) ? "" : error);
  return { type: cut(String(plain(type)), 100), message: String(plain(message)) };
}

/** @param {any} error */
function errorText(error) {
  const { type, message } = describeError(error);
  return `${type}: ${message}`;
}

/** @param {any} value */
function isError(value) {
  return types.isNativeError(value) || (!types.isProxy(value) && value instanceof Error);
}

module.exports = { cut, dataProperty, describeError, errorText, isError, rowOf };
