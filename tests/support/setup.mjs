// Looking at a profile, and stopping the installer between its steps.
import { appendFileSync, copyFileSync, existsSync, mkdtempSync, readdirSync } from 'node:fs'
import { lstatSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { executable, stoppable } from './fixtures.mjs'
import { run, start, succeeded, until } from './processes.mjs'

export const ours = 'dsh-codex-setup'

export function profileOf(world, name = 'web', home = world.dshHome) {
  const dir = join(home, 'profiles', name)
  const read = (file) => readFileSync(join(dir, file), 'utf8')
  const manifest = () => JSON.parse(read('package.json'))
  return {
    dir,
    read,
    manifest,
    package: join(dir, 'node_modules', ours),
    bundles: () => manifest().dsh.profile.bundles,
    installation: () => JSON.parse(read(`node_modules/${ours}/installation.json`)),

    edit(change) {
      const edited = manifest()
      change(edited)
      writeFileSync(join(dir, 'package.json'), `${JSON.stringify(edited, null, 2)}\n`)
    },

    /** Every file but `node_modules` and DSH's own logs, and the files of our package. */
    snapshot: () => ({
      ...contents(dir, (name) => !/^(node_modules|\.plugin-manager\/logs)/.test(name)),
      installed: contents(join(dir, 'node_modules', ours)),
    }),

    /** Runs DSH's own plugin command. */
    plugin: (args, env) =>
      world.dsh(['plugin', '--profile', name, ...args], { env: { DSH_HOME: home, ...env } }),
  }
}

function contents(dir, wanted = () => true) {
  const names = existsSync(dir) ? readdirSync(dir, { recursive: true }).filter(wanted) : []
  const files = names.filter((name) => lstatSync(join(dir, name)).isFile())
  return Object.fromEntries(files.map((name) => [name, readFileSync(join(dir, name), 'latin1')]))
}

/** Switches a bundle off as DSH's Plugins page does. */
export function switchOff(profile, name) {
  profile.edit(({ dsh }) => (dsh.profile.bundles = dsh.profile.bundles.filter((it) => it !== name)))
}

/** An executable that works as ours does but has another hash, which makes it an upgrade. */
export function anotherBuild(world, of = executable) {
  const path = join(mkdtempSync(join(world.dir, 'build-')), ours)
  copyFileSync(of, path)
  appendFileSync(path, path)
  return path
}

/** Runs `program`, which must succeed, and gives its `--json` result. */
export async function report(world, args, { env, program = executable } = {}) {
  const options = { cwd: world.workspace, env: { ...world.env, ...env } }
  return JSON.parse(succeeded(await run(program, [...args, '--json'], options)).stdout)
}

/** Starts the installer. It waits at `checkpoint`, if one is named, until `resume()` or `kill()`. */
export async function startHeld(world, checkpoint, args, { env, program = stoppable } = {}) {
  const folder = mkdtempSync(join(world.dir, 'checkpoints-'))
  writeFileSync(join(folder, 'reached'), '')
  if (checkpoint) writeFileSync(join(folder, checkpoint), '')
  const started = start(program, args, {
    cwd: world.workspace,
    env: { ...world.env, ...env, DSH_CODEX_TEST_CHECKPOINTS: folder },
  })
  const reached = () => readFileSync(join(folder, 'reached'), 'utf8').split('\n').filter(Boolean)
  await until(`the checkpoint ${checkpoint}`, () => {
    if (!checkpoint || reached().includes(checkpoint)) return true
    if (started.child.exitCode !== null) throw new Error(`it ended: ${started.output.stderr}`)
  })
  return {
    ...started,
    reached,
    resume: () => (rmSync(join(folder, checkpoint)), started.done),
    kill: (signal = 'SIGKILL') => (started.child.kill(signal), started.done),
  }
}
