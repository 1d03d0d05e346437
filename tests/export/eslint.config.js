/* Run from the top of the tree: eslint --config tests/export/eslint.config.js FOLDER... */
const js = require("@eslint/js");
const globals = require("globals");

const MARKUP_SINKS = ["innerHTML", "outerHTML", "insertAdjacentHTML"];

module.exports = [
    js.configs.recommended,
    {
        languageOptions: {ecmaVersion: 2022, sourceType: "script", globals: globals.browser},
        rules: {
            eqeqeq: "error",
            "max-len": ["error", {code: 120}],
            "no-restricted-properties": ["error", ...MARKUP_SINKS.map((property) => ({property}))],
            "prefer-const": "error",
        },
    },
    {files: ["tests/**", "benchmarks/**"], languageOptions: {sourceType: "commonjs", globals: globals.node}},
];
