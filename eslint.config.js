import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";

import { EXEMPT } from "./scripts/exempt-js.js";

const BUILT = ["reticle/probe/translator.js", "reticle/probe/indexeddb.js", "reticle/probe/axe.js", "build/", "dist/"];
const ENVIRONMENTS = [".cache/", ".tox/", ".venv/"];
const RUN_BY_NODE = [
  "scripts/**",
  "**/*.config.{js,mjs}",
  "reticle/tracer/node/**",
  "tests/tracer/node_apps/**",
  "benchmarks/**/*.{cjs,mjs}",
];

export default defineConfig(
  globalIgnores([...EXEMPT, ...BUILT, ...ENVIRONMENTS]),
  {
    files: ["**/*.{js,jsx,mjs,cjs}"],
    extends: [js.configs.recommended],
    languageOptions: { parserOptions: { ecmaFeatures: { jsx: true } } },
    rules: {
      eqeqeq: ["error", "always", { null: "ignore" }],
      "no-unused-vars": ["error", { argsIgnorePattern: "^_" }],
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  { files: ["reticle/**/*.{js,cjs}"], rules: { curly: ["error", "multi-line"] } },
  { ignores: RUN_BY_NODE, languageOptions: { globals: globals.browser } },
  { files: RUN_BY_NODE, languageOptions: { globals: globals.node } },
);
