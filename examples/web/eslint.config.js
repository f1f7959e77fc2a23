import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target", "www/pkg"] },
  js.configs.recommended,
  { languageOptions: { globals: { ...globals.browser, ...globals.audioWorklet, ...globals.node } } },
];
