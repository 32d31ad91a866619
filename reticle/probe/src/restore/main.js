// Writes a storage state's IndexedDB databases. It runs in a blank page of their origin, before the app does.

import { decode } from "./decode.js";

/** @typedef {{name: string, keyPath?: string, keyPathArray?: string[]}} Keyed */
/** @typedef {{key?: IDBValidKey, keyEncoded?: unknown, value?: unknown, valueEncoded?: unknown}} Row */
/** @typedef {Keyed & {autoIncrement?: boolean, records?: Row[], indexes?: (Keyed & IDBIndexParameters)[]}} Store */
/** @typedef {{name: string, version: number, stores: Store[]}} Database */

/**
 * @param {IDBOpenDBRequest} request
 * @returns {Promise<IDBDatabase>}
 */
const outcomeOf = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = request.onblocked = reject;
  });

/**
 * @param {IDBDatabase} database
 * @param {Store} saved
 */
function addStore(database, { name, keyPath, keyPathArray, autoIncrement, indexes = [], records = [] }) {
  const store = database.createObjectStore(name, { keyPath: keyPathArray ?? keyPath, autoIncrement });
  for (const index of indexes) store.createIndex(index.name, index.keyPathArray ?? index.keyPath ?? "", index);
  for (const row of records) {
    store.add(decode(row.valueEncoded) ?? row.value ?? null, decode(row.keyEncoded) ?? row.key);
  }
}

/**
 * Write one database. All is written in the upgrade, so that a fault leaves no half of it.
 * @param {Database} saved
 */
async function write({ name, version, stores }) {
  await outcomeOf(indexedDB.deleteDatabase(name));
  const opening = indexedDB.open(name, version);
  opening.onupgradeneeded = () => {
    try {
      for (const store of stores) addStore(opening.result, store);
    } catch {
      opening.transaction?.abort();
    }
  };
  (await outcomeOf(opening)).close();
}

/**
 * @param {Database[]} databases
 * @returns {Promise<string[]>} The names of those that could not be written.
 */
export async function restore(databases) {
  /** @type {string[]} */
  const refused = [];
  for (const database of databases) await write(database).catch(() => refused.push(database.name));
  return refused;
}
