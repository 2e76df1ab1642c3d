// What `scripts/try` runs: a scratch DSH with the plugin, on the user's Codex login if there is one.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { delimiter, join } from 'node:path'
import { parseArgs } from 'node:util'
import { startAppServer } from './support/app-server.mjs'
import { bubblewrapBin, dshScript, hostBin } from './support/fixtures.mjs'
import { succeeded } from './support/processes.mjs'
import { runAndRepeat } from './support/round-trip.mjs'
import { createWorld, defaultModel } from './support/world.mjs'

const { values, positionals } = parseArgs({
  options: { web: { type: 'boolean' }, 'no-open': { type: 'boolean' } },
  allowPositionals: true,
})
const task = positionals.join(' ') || 'Use bash to print a random number, and tell me what it is.'
const profile = values.web ? 'web' : 'headless'

async function hasCodexLogin(cwd) {
  // Asking would create the folder.
  if (!existsSync(process.env.CODEX_HOME || join(homedir(), '.codex'))) return false
  const overrides = ['features.plugins=false']
  const codex = await startAppServer({ env: process.env, cwd, overrides }).catch(() => undefined)
  const status = await codex?.request('account/read', {}).catch(() => undefined)
  await codex?.close()
  return Boolean(status && (status.account || !status.requiresOpenaiAuth))
}

const world = await createWorld({ script: runAndRepeat('echo $RANDOM') })
// Ctrl-C reaches DSH too; this process stays to delete the scratch folder.
process.on('SIGINT', () => {})
try {
  let { env } = world
  if (await hasCodexLogin(world.workspace)) {
    console.error('Using your Codex login. DSH and the plugin are in a scratch folder.')
    const { DSH_HOME, DSH_CODEX_HOME, DSH_TELEMETRY_DISABLED } = env
    const PATH = [hostBin, process.env.PATH, bubblewrapBin].join(delimiter)
    env = { ...process.env, PATH, DSH_HOME, DSH_CODEX_HOME, DSH_TELEMETRY_DISABLED }
  } else {
    console.error('Codex is not signed in here, so a scripted model answers.')
  }
  // Always in the scratch home, so that nothing is added to the user's own.
  const installed = succeeded(await world.setup(['--profile', profile]))
  console.error(installed.stdout.split('\nNext:')[0])
  const listed = succeeded(
    await world.setup(['models', '--json'], { env: { CODEX_HOME: undefined, ...env } }),
  )
  world.patchDsh([defaultModel('codex-local', JSON.parse(listed.stdout).models[0].id)])

  const web = ['--port', '0', ...(values['no-open'] ? ['--no-open'] : [])]
  console.error(
    values.web ? `Choose ${world.workspace} as the workspace. Ctrl-C ends it.` : `> ${task}`,
  )
  const dsh = spawn(
    process.execPath,
    [dshScript, '--profile', profile, ...(values.web ? web : [task])],
    {
      cwd: world.workspace,
      // Opening a browser needs the desktop's variables.
      env: { ...process.env, ...env },
      stdio: 'inherit',
      timeout: values.web ? undefined : 600_000,
    },
  )
  process.on('SIGTERM', () => dsh.kill())
  process.exitCode = (await once(dsh, 'exit'))[0] ?? 1
} finally {
  await world.close()
}
