// Run from the top of the checkout, by `make lint-js`.

import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["server/ripplerank_server/web/vendor/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: ["error", "smart"],
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-var": "error",
      "prefer-const": "error",
      // Addresses, anchors and titles come from strangers.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe"].map((property) => ({
          property,
          message: "Build elements, and give them text.",
        })),
      ],
    },
  },
  { files: ["extension/**"], languageOptions: { globals: globals.webextensions } },
  { files: ["extension/content/**"], languageOptions: { sourceType: "script" } },
];
