import js from '@eslint/js'
import globals from 'globals'

export default [
  { ignores: ['.cache', 'target', 'dist/out'] },
  { files: ['dist/manifest', 'dist/pin-codex'] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: { eqeqeq: 'error', 'prefer-const': 'error' },
  },
  {
    // These scripts share one scope, in which tsc finds any name that is not defined.
    files: ['src/plugin/client/*.js'],
    languageOptions: { sourceType: 'script', globals: globals.browser },
    rules: { 'no-undef': 'off', 'no-unused-vars': ['error', { vars: 'local' }] },
  },
  {
    files: ['tests/e2e/ui/*.mjs'],
    languageOptions: { globals: globals.browser },
  },
]
