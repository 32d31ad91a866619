// `npm run format`: Prettier, over the checked JavaScript. With --check it changes nothing, and fails if it would.

import { spawnSync } from "node:child_process";

import { EXEMPT } from "./exempt-js.js";

// The apps in tests/ and demo/ are left as they are, because tests and captured tracebacks name their lines.
const FORMATTED = ["*.js", "scripts/*.js", "reticle/probe/src/**/*.js", "reticle/tracer/node/**/*.cjs"];

const mode = process.argv.includes("--check") ? "--check" : "--write";
const files = [...FORMATTED, ...EXEMPT.map((file) => `!${file}`)];
const { error, status } = spawnSync("prettier", [mode, "--log-level=warn", ...files], { stdio: "inherit" });
if (error) throw new Error("prettier did not start. Run npm ci, then npm run format.", { cause: error });
process.exitCode = status ?? 1;
