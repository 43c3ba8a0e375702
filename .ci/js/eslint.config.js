import js from "@eslint/js";
import globals from "globals";

export default [
  // Go's own, which the browser example copies when it is built.
  { ignores: ["**/wasm_exec.js"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Names come from other peers: set textContent.",
        })),
      ],
    },
  },
  { files: ["**/*.test.js", "**/*.mjs", ".ci/**"], languageOptions: { globals: globals.node } },
];
