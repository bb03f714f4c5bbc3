import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build*/", "dist/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error", "no-var": "error" } },
  { ignores: ["web/**"], languageOptions: { globals: globals.node } },
  {
    files: ["web/**", "tests/web/**", "bench/web/**"],
    languageOptions: { globals: globals.browser },
  },
  {
    // A pasted name stays text because nothing on the page can turn text into markup.
    files: ["web/**"],
    rules: {
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
];
