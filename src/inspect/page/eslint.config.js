import js from "@eslint/js";
import globals from "globals";

// Names from the game must stay text, so nothing here may set markup.
const markup = ["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property }));

export default [
  js.configs.recommended,
  { languageOptions: { globals: globals.browser }, rules: { "no-restricted-properties": ["error", ...markup] } },
  { files: ["*.test.js"], languageOptions: { globals: globals.node } },
];
