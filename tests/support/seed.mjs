// A store's Codex, unpacked once by a real install and then shared through hard links.
import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { cache, hostBin, root } from './fixtures.mjs'
import { succeeded } from './processes.mjs'

const pins = createHash('sha256').update(readFileSync(join(root, 'dist', 'pins.json')))
const template = join(cache, 'store-templates', pins.digest('hex').slice(0, 12))

/** The files are shared with every other test: replace one to damage it, never write into it. */
export async function seedCodex(store, world) {
  if (existsSync(join(store, 'codex'))) return
  if (!existsSync(template)) await makeTemplate(world)
  mkdirSync(store, { recursive: true })
  const copy = (flags) => execFileSync('cp', [flags, template, join(store, 'codex')])
  try {
    copy('-Rl')
  } catch {
    // The cache is on another file system.
    rmSync(join(store, 'codex'), { recursive: true, force: true })
    copy('-R')
  }
}

async function makeTemplate(world) {
  mkdirSync(dirname(template), { recursive: true })
  const scratch = mkdtempSync(`${template}-`)
  try {
    const env = {
      DSH_CODEX_HOME: join(scratch, 'store'),
      DSH_HOME: join(scratch, 'dsh'),
      // The world that comes first may be one that has no `dsh`.
      PATH: [hostBin, dirname(process.execPath), world.env.PATH].join(delimiter),
    }
    succeeded(await world.setup(['--profile', 'web'], { env }))
    renameSync(join(scratch, 'store', 'codex'), template)
  } catch (error) {
    // Another test file may have made it meanwhile.
    if (!existsSync(template)) throw error
  } finally {
    world.registry.requests.length = 0
    rmSync(scratch, { recursive: true, force: true })
  }
}
