import js from "@eslint/js";
import globals from "globals";

export default [
  // What is built, which includes Go's own loader.
  { ignores: ["**/wasm_exec.js", "**/dist/"] },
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
  { files: ["**/*.test.js", "**/*.mjs", ".ci/**", "bindings/js/{build.js,build/*,test/*,bench/*}"], languageOptions: { globals: globals.node } },
];
