// A scratch user: a home with its own DSH, Codex config and store, and nothing beyond loopback.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { delimiter, dirname, join } from 'node:path'
import { dshScript, executable, hostBin } from './fixtures.mjs'
import { codexConfig, startModel } from './model.mjs'
import { run, start, succeeded } from './processes.mjs'
import { startRegistry } from './registry.mjs'
import { seedCodex } from './seed.mjs'

/** Call `world.close()` when done, as in `after(() => world.close())`. */
export async function createWorld({ homeName = 'home', script } = {}) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'dsh-codex-')))
  const home = join(dir, homeName)
  const paths = {
    dir,
    home,
    dshHome: join(home, '.dsh'),
    codexHome: join(home, '.codex'),
    store: join(home, 'store'),
    workspace: join(home, 'project'),
  }
  for (const folder of [paths.codexHome, paths.workspace]) mkdirSync(folder, { recursive: true })
  const model = await startModel(script)
  const registry = await startRegistry()
  const cleanups = [model.close, registry.close]
  const env = {
    PATH: [hostBin, dirname(process.execPath), '/usr/bin', '/bin'].join(delimiter),
    HOME: home,
    LANG: 'C.UTF-8',
    DSH_HOME: paths.dshHome,
    CODEX_HOME: paths.codexHome,
    DSH_CODEX_HOME: paths.store,
    DSH_TELEMETRY_DISABLED: '1',
    // Halves the start-up of DSH and pnpm, which every test pays for.
    NODE_COMPILE_CACHE: join(hostBin, '..', '.compile-cache'),
  }
  const inWorld = (options = {}) => ({
    cwd: paths.workspace,
    ...options,
    env: { ...env, ...options.env },
  })

  const world = {
    ...paths,
    env,
    model,
    registry,
    onClose: (cleanup) => void cleanups.unshift(cleanup),

    /** Writes a file, creating its folder, and returns its path. */
    write(path, content) {
      mkdirSync(dirname(path), { recursive: true })
      writeFileSync(path, content)
      return path
    },

    configureCodex: (extra) =>
      world.write(join(paths.codexHome, 'config.toml'), codexConfig(model, extra)),

    /** Writes the home's patch layer, which applies to every profile. JSON is YAML. */
    patchDsh: (rows) => world.write(join(paths.dshHome, 'cordis.patch.yml'), JSON.stringify(rows)),

    /** Runs our executable. */
    setup: (args, options) => run(executable, args, inWorld(options)),
    startSetup: (args, options) => start(executable, args, inWorld(options)),

    /** Puts the default Codex into the store, so that an install has nothing to download. */
    seedCodex: (store = paths.store) => seedCodex(store, world),

    /** Installs without downloading; `world.setup` alone takes the whole way. */
    async install(profile, ...args) {
      await world.seedCodex()
      return succeeded(await world.setup(['--profile', profile, ...args]))
    },

    dsh: (args, options) => world.startDsh(args, options).done,
    startDsh: (args, options) => start(process.execPath, [dshScript, ...args], inWorld(options)),

    async close() {
      for (const cleanup of cleanups) await cleanup()
      rmSync(dir, { recursive: true, force: true, maxRetries: 10 })
    },
  }
  world.write(join(home, '.npmrc'), `registry=${registry.url}/\nupdate-notifier=false\n`)
  world.configureCodex()
  return world
}

/** The patch row that makes a route DSH's default. */
export function defaultModel(provider = 'codex-local', model = 'gpt-5.6-sol') {
  return { id: 'agent-default-model', config: { provider, model } }
}
