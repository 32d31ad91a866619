// `npm run check`: ESLint, then tsc over JSDoc. Fails on a fault in any file that exempt-js.txt does not list.

import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

import { EXEMPT } from "./exempt-js.js";

// Page code has a project of its own, so that Node's globals are errors there.
const PROJECTS = ["reticle/probe/tsconfig.json", "tsconfig.json"];
const ROOT = fileURLToPath(new URL("..", import.meta.url));

/**
 * @param {string} program
 * @param {string[]} args
 */
function run(program, args) {
  const done = spawnSync(`node_modules/.bin/${program}`, args, { cwd: ROOT, encoding: "utf8", maxBuffer: Infinity });
  if (done.error) throw new Error(`${program} did not start. Run npm ci.`, { cause: done.error });
  process.stderr.write(done.stderr);
  return done;
}

/** @returns {boolean} */
function passesLint() {
  const { status, stdout } = run("eslint", ["--max-warnings=0"]);
  process.stdout.write(stdout);
  return status === 0;
}

/**
 * tsc reports on every file that is imported, excluded or not, so the exempt ones are taken out of its report.
 * @param {string} project
 * @returns {boolean}
 */
function passesTypes(project) {
  const { status, stdout, stderr } = run("tsc", ["--project", project, "--pretty", "false"]);
  const errors = stdout.split(/\n(?=\S)/).filter((error) => error.trim());
  const ours = errors.filter((error) => !EXEMPT.some((file) => error.startsWith(`${file}(`)));
  for (const error of ours) console.log(error.trimEnd());
  const hasCrashed = status === null || (status !== 0 && (errors.length === 0 || stderr !== ""));
  return ours.length === 0 && !hasCrashed;
}

if ([passesLint(), ...PROJECTS.map(passesTypes)].includes(false)) process.exitCode = 1;
