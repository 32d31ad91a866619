// Reads the page's IndexedDB databases, in the form that a storage state has them in. `restore/` writes them back.

import { stringify } from "../core/natives.js";

const MAX_RECORDS = 10_000;
const MAX_CHARACTERS = 8_000_000;
/** @type {Record<string, string>} */
const TYPED_ARRAYS = {
  Int8Array: "i8",
  Uint8Array: "ui8",
  Uint8ClampedArray: "ui8c",
  Int16Array: "i16",
  Uint16Array: "ui16",
  Int32Array: "i32",
  Uint32Array: "ui32",
  Float32Array: "f32",
  Float64Array: "f64",
  BigInt64Array: "bi64",
  BigUint64Array: "bui64",
};

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
const resultOf = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = reject;
  });

/** @param {Uint8Array} bytes */
const base64Of = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));

/**
 * @param {any} value
 * @returns {unknown} It throws on what cannot leave the browser, such as a key or a file.
 */
function encode(value) {
  if (value === undefined || value === null || (typeof value === "number" && !Number.isFinite(value))) {
    return { v: String(value) };
  }
  if (typeof value === "bigint") return { bi: String(value) };
  if (typeof value !== "object") return value;
  const kind = Object.prototype.toString.call(value).slice("[object ".length, -1);
  if (kind === "Date") return { d: value.toISOString() };
  if (kind === "RegExp") return { r: { p: value.source, f: value.flags } };
  if (kind === "ArrayBuffer") return { ab: { b: base64Of(new Uint8Array(value)) } };
  if (kind in TYPED_ARRAYS) {
    return {
      ta: { k: TYPED_ARRAYS[kind], b: base64Of(new Uint8Array(value.buffer, value.byteOffset, value.byteLength)) },
    };
  }
  if (kind === "Array") return { a: Array.from(value, encode) };
  if (kind === "Set") return ["s", ...Array.from(value, encode)];
  if (kind === "Map") return ["m", ...[...value].flat().map(encode)];
  if (kind === "Object") return { o: Object.entries(value).map(([key, inner]) => ({ k: key, v: encode(inner) })) };
  throw new TypeError(kind);
}

/** @param {IDBObjectStore | IDBIndex} keyed */
const keyPathOf = ({ name, keyPath }) => ({
  name,
  [Array.isArray(keyPath) ? "keyPathArray" : "keyPath"]: keyPath ?? undefined,
});

/** @param {IDBObjectStore} store */
async function readStore(store) {
  const indexes = [...store.indexNames]
    .map((name) => store.index(name))
    .map((index) => ({ ...keyPathOf(index), unique: index.unique, multiEntry: index.multiEntry }));
  const [keys, values] = await Promise.all([
    resultOf(store.getAllKeys(null, MAX_RECORDS + 1)),
    resultOf(store.getAll(null, MAX_RECORDS + 1)),
  ]);
  if (keys.length > MAX_RECORDS) throw new RangeError(store.name);
  const records = values.map((value, at) => ({
    keyEncoded: store.keyPath === null ? encode(keys[at]) : undefined,
    valueEncoded: encode(value),
  }));
  return { ...keyPathOf(store), autoIncrement: store.autoIncrement, indexes, records };
}

/** @param {string} name */
async function readDatabase(name) {
  const database = await resultOf(indexedDB.open(name));
  try {
    const stores = await Promise.all(
      [...database.objectStoreNames].map((store) => readStore(database.transaction(store).objectStore(store))),
    );
    if (stringify(stores).length > MAX_CHARACTERS) throw new RangeError(name);
    return { name, version: database.version, stores };
  } finally {
    database.close();
  }
}

/** @returns {Promise<{databases: object[], unread: string[]}>} `unread` names those that are too large, or hold what cannot be written down. */
export async function readDatabases() {
  const listed = await Promise.resolve()
    .then(() => indexedDB.databases())
    .catch(() => []);
  // Next's dev server keeps a database of its own.
  const names = listed.flatMap(({ name }) => (name && !name.startsWith("__next") ? [name] : []));
  const read = await Promise.all(names.map((name) => readDatabase(name).catch(() => undefined)));
  return { databases: read.flatMap((database) => database ?? []), unread: names.filter((_, at) => !read[at]) };
}
