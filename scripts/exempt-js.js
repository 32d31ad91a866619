import { readFileSync } from "node:fs";

/** The files that neither ESLint nor tsc may fail on, from the project's root. */
export const EXEMPT = readFileSync(new URL("exempt-js.txt", import.meta.url), "utf8")
  .split(/\r?\n/)
  .filter((line) => line && !line.startsWith("#"));
