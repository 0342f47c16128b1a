import js from "@eslint/js";
import globals from "globals";

// Run from the repository's root, so that it reaches crates/report/templates/.
export default [
  js.configs.recommended,
  { files: ["crates/report/templates/**/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["tests/browser/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
