// A DSH plugin that copies the program out of its single executable, whose own web page cannot boot.
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'

/** `cpSync` cannot read the executable's virtual folders. */
function copy(from, to) {
  if (!statSync(from).isDirectory()) return writeFileSync(to, readFileSync(from), { mode: 0o755 })
  mkdirSync(to, { recursive: true })
  for (const name of readdirSync(from)) copy(join(from, name), join(to, name))
}

export function apply() {
  copy('/snapshot', process.env.COPY_TO)
  process.exit(0)
}
