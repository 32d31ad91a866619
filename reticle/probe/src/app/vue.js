// Reads Vue 3's component instances and the stores that its app holds.

/**
 * @param {Element} element
 * @returns {import("./components.js").Component[]} From the one whose template has the element, outwards.
 */
export function vueComponents(element) {
  const found = [];
  for (let instance = element.__vnode?.ctx ?? element.__vueParentComponent; instance; instance = instance.vnode.ctx ?? instance.parent) {
    const { __name, name, __file } = instance.type;
    const { props, setupState, data, subTree } = instance;
    found.push({ name: name ?? __name ?? /(\w+)\.vue$/.exec(__file)?.[1], place: __file, root: subTree?.el, data: () => ({ props, state: { ...data, ...setupState } }) });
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
    const stores = Object.keys($pinia?.state.value ?? {}).map((id) => [id, () => $pinia.state.value[id]]);
    return $store ? [...stores, ["vuex", () => $store.state]] : stores;
  });
}
