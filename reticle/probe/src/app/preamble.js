// Up to Vite 6, the React plugin puts a preamble before a module's code, and React 18's line numbers count it.

import { pristine } from "../core/natives.js";
import { download, mapOf, original } from "./sources.js";

const CLIENT = "/@vite/client";
const PREAMBLE = "const inWebWorker";

/**
 * The source map does not count the preamble. It is asked about the place where the tag's numbers are written.
 * @param {{file: string, line: number, column: number}} request The place that React gave.
 * @returns {Promise<{line: number}>} The line on which the author wrote the tag.
 */
export async function authorsLine({ file, line, column }) {
  const client = [...document.scripts].find(({ src }) => src.endsWith(CLIENT));
  if (!client) return { line };
  const url = `${client.src.slice(0, -CLIENT.length)}/@fs/${encodeURI(file.replace(/^\//, ""))}`;
  try {
    const module = await download(url);
    const at = module.text.search(new RegExp(`lineNumber: ${line},\\s*columnNumber: ${column}\\b`));
    const before = module.text.slice(0, Math.max(at, 0));
    if (!before.includes(PREAMBLE)) return { line };
    const map = await mapOf(url, module);
    const place = map && pristine(() => original(map, url, before.split("\n").length, at - before.lastIndexOf("\n")));
    return { line: Math.min(place?.line ?? line, line) };
  } catch {
    return { line };
  }
}
