module.exports = [
  require("@eslint/js").configs.recommended,
  ...require("typescript-eslint").configs.strict,
  { rules: { eqeqeq: "error" } },
];
