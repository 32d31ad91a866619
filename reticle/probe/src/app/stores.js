// Finds the app's stores and hears its signals, whether or not it has heard of us.

import { causeNow } from "../core/cause.js";
import { defineProperty, guarded, shielded } from "../core/natives.js";
import { plain } from "../core/values.js";
import { everyElement } from "../dom/find.js";
import { perLook } from "../dom/pass.js";
import { Ration } from "../watch/ration.js";
import { reactStores } from "./react.js";
import { vueStores } from "./vue.js";

/** @type {Map<string, () => any>} */
const announced = new Map();
const signals = new Ration("signal", 300);

/** @type {Map<string, string>} By a store's kind and keys, so that one made again by a hot update keeps its name. */
const givenNames = new Map();
/** @type {WeakMap<object, string>} */
const namesByStore = new WeakMap();

/**
 * A store with no name of its own is known by its kind, and from the second on by as many of its keys as tell it apart.
 * @param {string} kind
 * @param {object} store
 * @param {any} state
 */
function nameFor(kind, store, state) {
  if (namesByStore.has(store)) return namesByStore.get(store);
  const keys = Object.keys(state ?? {}).slice(0, 20);
  const shape = `${kind}:${keys}`;
  const taken = new Set([...givenNames.values(), ...announced.keys()]);
  const name = givenNames.get(shape) ?? [kind, ...keys.map((_, at) => `${kind}:${keys.slice(0, at + 1)}`)].find((each) => !taken.has(each)) ?? shape;
  givenNames.set(shape, name);
  namesByStore.set(store, name);
  return name;
}

/** A query's key, joined by slashes, names its entry. */
const queriesOf = (client) =>
  Object.fromEntries(
    client.getQueryCache().getAll().map(({ queryKey, state: { status, data, error } }) => {
      const parts = queryKey.map((part) => (typeof part === "object" ? JSON.stringify(part) : part));
      return [parts.filter((part) => part !== "").join("/"), { status, data, error }];
    }),
  );

/** @type {() => Map<string, () => any>} Each store's name and a function that reads it. */
const allStores = perLook(() => {
  const stores = new Map([...announced, ...vueStores(everyElement())]);
  const theirs = window.__reticleStores ?? {};
  for (const [name, read] of theirs instanceof Map ? theirs : Object.entries(theirs)) stores.set(name, () => (read.getState ?? read.get ?? read)());
  const known = new Set([...stores.values()].map((read) => guarded(read)()));
  for (const { kind, store } of reactStores(everyElement())) {
    const state = kind === "query" ? store : store.getState();
    if (known.has(state)) continue;
    known.add(state);
    const name = nameFor(kind, store, state);
    stores.set(stores.has(name) ? `${name}:${stores.size}` : name, kind === "query" ? () => queriesOf(store) : () => store.getState());
  }
  return stores;
});

export const storeNames = () => [...allStores().keys()];

/**
 * @param {any} value
 * @param {string[]} steps
 * @returns {{found: boolean, value: any}} If the path breaks off, the value is where it did.
 */
function descend(value, steps) {
  for (const step of steps) {
    const has = value instanceof Map ? value.has(step) : value !== null && value !== undefined && step in Object(value);
    if (!has) return { found: false, value };
    value = value instanceof Map ? value.get(step) : value[step];
  }
  return { found: value !== undefined, value };
}

/**
 * @param {{store?: string, steps: string[], depth: number}} request Without a name, the one store that has the path.
 * @returns {object} The value at the path, or the names or keys that there are.
 */
export function readStore({ store, steps, depth }) {
  const stores = announced.has(store) ? announced : allStores();
  const fitting = store ? [store].filter((name) => stores.has(name)) : storeNames().filter((name) => stores.size === 1 || descend(stores.get(name)(), steps).found);
  if (fitting.length !== 1) return { stores: storeNames() };
  const { found, value } = descend(stores.get(fitting[0])(), steps);
  if (!found) return { store: fitting[0], found, keys: Object.keys(Object(value)).slice(0, 30) };
  const length = value?.length ?? value?.size ?? (value && typeof value === "object" ? Object.keys(value).length : undefined);
  return { store: fitting[0], found, length, ...plain(value, depth) };
}

const signal = shielded((name, data) => {
  const { epoch } = causeNow();
  if (signals.allows("", epoch)) signals.emit({ epoch, name: String(name), ...plain(data, 8, 1000) });
});

/** Redux Toolkit, and Zustand with its `devtools` middleware, announce themselves to the Redux DevTools extension. */
function poseAsDevTools() {
  const enhancer = (options) => (createStore) => (...args) => {
    const store = createStore(...args);
    announced.set(options?.name ?? nameFor("redux", store, store.getState()), () => store.getState());
    return store;
  };
  enhancer.connect = (options) => {
    const keep = (state) => announced.set(options?.name ?? nameFor("zustand", keep, state), () => state);
    return { init: keep, send: (_action, state) => keep(state), subscribe: () => () => {}, unsubscribe() {}, error() {} };
  };
  Object.assign(enhancer, { open() {}, notifyErrors() {}, send() {}, listen() {}, disconnect() {}, updateStore: () => (createStore) => createStore });
  const composing = (options) => (...enhancers) => (createStore) => enhancers.reduceRight((inner, outer) => outer(inner), enhancer(options)(createStore));
  window.__REDUX_DEVTOOLS_EXTENSION__ = enhancer;
  window.__REDUX_DEVTOOLS_EXTENSION_COMPOSE__ = (...args) => (args.length === 1 && typeof args[0] === "object" ? composing(args[0]) : composing()(...args));
}

/** An app that uses @reticlehq/browser sends its signals through the instance that it publishes. */
function overhearSdk() {
  const overhear = guarded((sdk) => {
    const theirs = sdk.signal;
    sdk.signal = function (name, data) {
      signal(name, data);
      return theirs.call(this, name, data);
    };
  });
  let instance = window.__reticleInstance;
  if (instance) overhear(instance);
  const set = (sdk) => sdk !== instance && overhear((instance = sdk));
  defineProperty(window, "__reticleInstance", { configurable: true, get: () => instance, set });
}

export function watchStores() {
  const registerStore = (name, store) => void announced.set(String(name), () => (typeof store === "function" && !store.getState ? store() : store.getState()));
  defineProperty(window, "reticle", { value: { signal, registerStore }, configurable: true, writable: true });
  if (!window.__REDUX_DEVTOOLS_EXTENSION__) poseAsDevTools();
  overhearSdk();
}
