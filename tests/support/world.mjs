// A scratch user: a home with its own DSH, Codex config and store, and nothing beyond loopback.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { bubblewrapBin, cache, currentHost, executable, scratchRoot } from './fixtures.mjs'
import { codexConfig, startModel } from './model.mjs'
import { run, start, succeeded } from './processes.mjs'
import { startRegistry } from './registry.mjs'
import { seedCodex } from './seed.mjs'

/** Call `world.close()` when done, as in `after(() => world.close())`. */
export async function createWorld({ homeName = 'home', script, host = currentHost } = {}) {
  const dir = realpathSync(mkdtempSync(join(scratchRoot, 'dsh-codex-')))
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
    PATH: [host.bin, dirname(process.execPath), '/usr/bin', '/bin', bubblewrapBin].join(delimiter),
    HOME: home,
    LANG: 'C.UTF-8',
    DSH_HOME: paths.dshHome,
    CODEX_HOME: paths.codexHome,
    DSH_CODEX_HOME: paths.store,
    DSH_TELEMETRY_DISABLED: '1',
    OTHER_KEY: 'none',
    DEEPSEEK_BASE_URL: `${model.url}/deepseek`,
    // Halves the start-up of DSH and pnpm, which every test pays for.
    NODE_COMPILE_CACHE: join(cache, 'compile-cache'),
  }
  const inWorld = (options = {}) => ({
    cwd: paths.workspace,
    ...options,
    env: { ...env, ...options.env },
  })

  const world = {
    ...paths,
    host,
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
    startDsh: (args, options) => start(process.execPath, [host.script, ...args], inWorld(options)),

    /** Opens a stand-in App, which boots the `desktop` profile as the real one does. */
    startApp(app, patch, { env, ...options } = {}) {
      const args = [
        '--expose-internals',
        app.host,
        join(paths.dshHome, 'profiles', 'desktop'),
        patch,
      ]
      const electron = { ...env, ELECTRON_RUN_AS_NODE: '1' }
      return start(app.executable, args, inWorld({ ...options, env: electron }))
    },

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

export const OTHER = { provider: 'other', model: 'plain' }

/** The patch row that serves the route `OTHER` from the scripted model, by DSH's own adapter. */
export function otherProvider(world) {
  const other = {
    apiKeyEnv: 'OTHER_KEY',
    api: 'openai-responses',
    baseURL: `${world.model.url}/v1`,
    models: [{ id: OTHER.model, contextWindow: 200_000, maxTokens: 4096 }],
  }
  return { id: 'llm-pi-ai', config: { providers: { other } } }
}
