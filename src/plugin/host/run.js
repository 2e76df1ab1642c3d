#!/usr/bin/env node
// What `npx dsh-codex-setup` runs.
import { spawnSync } from 'node:child_process'
import { packagedExecutable, PLATFORM_PACKAGE } from './executable.js'
import { say } from './words.js'

const executable = packagedExecutable()
if (!executable) {
  const language = Intl.DateTimeFormat().resolvedOptions().locale.startsWith('zh') ? 'zh' : 'en'
  console.error(say(language, 'no-platform-package', { name: PLATFORM_PACKAGE }))
  process.exit(1)
}
// Ctrl-C reaches the executable too, which must be left to undo its work.
process.on('SIGINT', () => {})
const { status, error } = spawnSync(executable, process.argv.slice(2), { stdio: 'inherit' })
if (error) console.error(error.message)
process.exitCode = status ?? 1
