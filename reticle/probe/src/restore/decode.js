// Reads a value as Playwright encodes it in a storage state, where JSON has no way to write it.

/** @type {Record<string, unknown>} */
const CONSTANTS = { undefined, null: null, NaN, Infinity, "-Infinity": -Infinity, "-0": -0 };
/** @type {Record<string, new (buffer: ArrayBuffer) => unknown>} */
const TYPED_ARRAYS = {
  i8: Int8Array,
  ui8: Uint8Array,
  ui8c: Uint8ClampedArray,
  i16: Int16Array,
  ui16: Uint16Array,
  i32: Int32Array,
  ui32: Uint32Array,
  f32: Float32Array,
  f64: Float64Array,
  bi64: BigInt64Array,
  bui64: BigUint64Array,
};

/** @param {string} base64 */
const bufferOf = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0)).buffer;

/** @type {Record<string, (body: any) => unknown>} By the one key of the object that stands for it. */
const LEAVES = {
  v: (name) => CONSTANTS[name],
  d: (iso) => new Date(iso),
  bi: (digits) => BigInt(digits),
  r: ({ p, f }) => new RegExp(p, f),
  e: ({ n, m, s }) => Object.assign(new Error(m), { name: n, stack: s }),
  ta: ({ b, k }) => new TYPED_ARRAYS[k](bufferOf(b)),
  ab: ({ b }) => bufferOf(b),
};

/** @type {Record<string, {make: () => any, width: number, put: (into: any, items: any[]) => unknown}>} */
const CONTAINERS = {
  a: { make: () => [], width: 1, put: (into, [item]) => into.push(item) },
  s: { make: () => new Set(), width: 1, put: (into, [item]) => into.add(item) },
  m: { make: () => new Map(), width: 2, put: (into, [key, value]) => into.set(key, value) },
  o: {
    make: () => ({}),
    width: 2,
    put: (into, [key, value]) => Object.defineProperty(into, key, { value, enumerable: true }),
  },
};

/**
 * A container is a list that starts with its tag. Older versions write an object, which also has its number.
 * @param {any} encoded
 * @returns {any[] | null}
 */
function asList(encoded) {
  if (Array.isArray(encoded)) return encoded;
  if (encoded.o) return ["o", ...encoded.o.flatMap((/** @type {{k: string, v: unknown}} */ { k, v }) => [k, v])];
  return encoded.a ? ["a", ...encoded.a] : null;
}

/**
 * @param {any} encoded
 * @param {Map<number, unknown>} [seen] The containers so far, by number from 1.
 * @returns {any} It throws on a form that it does not know.
 */
export function decode(encoded, seen = new Map()) {
  if (encoded === null || typeof encoded !== "object") return encoded;
  if ("ref" in encoded) return seen.get(encoded.ref);
  const list = asList(encoded);
  if (!list) {
    const [[tag, body]] = Object.entries(encoded);
    return LEAVES[tag](body);
  }
  const { make, width, put } = CONTAINERS[list[0]];
  const container = make();
  seen.set(encoded.id ?? seen.size + 1, container);
  for (let at = 1; at < list.length; at += width) {
    put(
      container,
      list.slice(at, at + width).map((item) => decode(item, seen)),
    );
  }
  return container;
}
