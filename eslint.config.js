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
]
