// Reads Vue 3's component instances and the stores that its app holds.

import { tidy } from "../core/values.js";

/** @param {Element} element What its tag in a template may spell out. */
function cluesTo(element) {
  const words = element.firstChild?.nodeType === Node.TEXT_NODE ? element.firstChild.data : "";
  return [words, ...[...element.attributes].map(({ value }) => value)].map(tidy).filter((clue) => clue && clue.length < 200);
}

/**
 * @param {Element} element
 * @returns {import("./components.js").Component[]} From the one whose template has the element, outwards.
 */
export function vueComponents(element) {
  const found = [];
  for (let instance = element.__vnode?.ctx ?? element.__vueParentComponent; instance; instance = instance.vnode.ctx ?? instance.parent) {
    const { __name, name, __file } = instance.type;
    const { props, setupState, data, subTree } = instance;
    const written = found.length ? undefined : { tag: element.localName, clues: cluesTo(element) };
    found.push({ name: name ?? __name ?? /(\w+)\.vue$/.exec(__file)?.[1], place: __file, written, root: subTree?.el, data: () => ({ props, state: { ...data, ...setupState } }) });
  }
  return found;
}

/**
 * @param {Element[]} elements
 * @returns {[string, () => any][]} Each store's name and a function that reads it.
 */
export function vueStores(elements) {
  return elements.flatMap((element) => {
    const { $pinia, $store } = element.__vue_app__?.config.globalProperties ?? {};
    // With the store as its prototype, the state lists only itself, and a path may still name a getter.
    const stores = Object.keys($pinia?.state.value ?? {}).map((id) => [id, () => Object.setPrototypeOf({ ...$pinia.state.value[id] }, $pinia._s.get(id) ?? null)]);
    return $store ? [...stores, ["vuex", () => $store.state]] : stores;
  });
}
