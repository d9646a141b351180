// Run from the top of the checkout, by `make lint-js`.

import js from "@eslint/js";
import globals from "globals";
import { EXPLORER, importDirections, SHARED } from "./import-directions.js";

export default [
  { ignores: [`${EXPLORER}vendor/`] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    plugins: { local: { rules: { "import-directions": importDirections } } },
    rules: {
      "local/import-directions": "error",
      eqeqeq: ["error", "smart"],
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-var": "error",
      "prefer-const": "error",
      // Addresses, anchors and titles come from untrusted pages.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe"].map((property) => ({
          property,
          message: "Build elements, and give them text.",
        })),
      ],
    },
  },
  // Without these globals, `chrome` is undefined in the shared folder and in the explorer.
  { files: ["extension/**"], ignores: [`${SHARED}**`], languageOptions: { globals: globals.webextensions } },
  { files: ["extension/content/**"], languageOptions: { sourceType: "script" } },
];
