import js from '@eslint/js'
import globals from 'globals'

export default [
  { ignores: ['.cache', 'target', 'dist/out', 'src/plugin/built'] },
  { files: ['dist/make-npm', 'dist/manifest', 'dist/pin-codex', 'scripts/bundle'] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: { eqeqeq: 'error', 'prefer-const': 'error' },
  },

  {
    files: ['src/plugin/client/*.js', 'tests/e2e/ui/*.mjs'],
    languageOptions: { globals: globals.browser },
  },
]
