// A preset on DSH 0.1, which reads presets only from folders in its home.
import { randomUUID } from 'node:crypto'
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises'
import { join } from 'node:path'

/** Tells our folder from a user's own; `remove` looks for it too. */
const MARK = '# Written by dsh-codex-setup'

/**
 * @typedef {object} Presets DSH's `agentPresets` service.
 * @property {{path: string, trust: string}[]} roots
 * @property {() => Promise<{id: string, path: string}[]>} list
 * @property {(id: string) => Promise<string>} read
 */

/**
 * Brings the folder up to date with the preset `base`. Throws if someone else has the id.
 * @param {Presets} presets
 * @param {string} base
 * @param {{id: string, name: string}} preset
 */
export async function writePresetFolder(presets, base, { id, ...metadata }) {
  // The id may come unchecked from the row's `config`, and becomes a folder's name.
  if (!/^[a-z0-9][a-z0-9-]*$/.test(id)) throw new Error(`\`${id}\` is not a preset id`)
  const existing = (await presets.list()).find((preset) => preset.id === id)
  const root = presets.roots.findLast(({ trust }) => trust === 'user')
  if (!root) throw new Error('DSH has no folder for presets')
  // A folder with no composition is what a start that was killed here leaves.
  const composition = existing && (await read(existing.path))
  if (composition !== undefined && !composition.startsWith(MARK)) {
    throw new Error(`there is already a preset named \`${id}\``)
  }
  const folder = join(root.path, id)
  await mkdir(folder, { recursive: true })
  await update(
    join(folder, 'agent.cordis.yml'),
    `${MARK} at each start of DSH.\n${await presets.read(base)}`,
  )
  await update(join(folder, 'preset.yml'), `${JSON.stringify(metadata)}\n`)
}

/** @param {string} path */
async function read(path) {
  return readFile(path, 'utf8').catch((error) => {
    if (error.code !== 'ENOENT') throw error
    return undefined
  })
}

/**
 * @param {string} path
 * @param {string} text
 */
async function update(path, text) {
  if ((await read(path)) === text) return
  const staged = `${path}.${randomUUID()}`
  await writeFile(staged, text)
  await rename(staged, path)
}
