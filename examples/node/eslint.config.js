import js from "@eslint/js";

const globals = { fetch: "readonly", process: "readonly" };

export default [js.configs.recommended, { languageOptions: { globals } }];
