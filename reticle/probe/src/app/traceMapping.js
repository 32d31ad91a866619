// What the probe uses of trace-mapping. A `require` of the package itself would bundle all of it.

export { AnyMap, LEAST_UPPER_BOUND, isIgnored, originalPositionFor } from "@jridgewell/trace-mapping";
