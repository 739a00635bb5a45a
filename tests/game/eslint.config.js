// For all of the project's JavaScript. Run it from the top folder, as .ci/run does.

import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build*/"] },
  js.configs.recommended,
  { rules: { curly: "error", eqeqeq: "error", "prefer-const": "error" } },
  { files: ["tests/**", "benchmarks/**"], languageOptions: { globals: globals.node } },
  {
    files: ["examples/**"],
    languageOptions: { globals: globals.browser },
    // Names and other people's text must stay text.
    rules: {
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
];
