import js from "@eslint/js";
import typescript from "typescript-eslint";

export default [
  { ignores: ["dist"] },
  js.configs.recommended,
  { languageOptions: { globals: { Buffer: "readonly", process: "readonly" } } },
  ...typescript.configs.recommendedTypeChecked.map((config) => ({ ...config, files: ["src/**"] })),
  { files: ["src/**"], languageOptions: { parserOptions: { projectService: true } } },
];
