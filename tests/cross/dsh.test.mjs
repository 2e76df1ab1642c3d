// The main job on Windows: our executable, DSH's own Windows build and the default Codex, under Wine.
import assert from 'node:assert/strict'
import { randomBytes } from 'node:crypto'
import { after, before, test } from 'node:test'
import { codexVersions } from '../support/fixtures.mjs'
import { call, say } from '../support/model.mjs'
import { packRelease, publish } from '../support/packages.mjs'
import { succeeded } from '../support/processes.mjs'
import { runAndRepeat } from '../support/round-trip.mjs'
import { defaultModel } from '../support/world.mjs'
import { version } from './release.mjs'
import { createWindows, windowsExecutable } from './wine.mjs'

const project = 'C:\\My work\\项目'
let windows, dsh
before(async () => {
  windows = await createWindows()
  // Wine's `cmd` does not understand how DSH escapes a space in the path of `pnpm.cmd`.
  dsh = windows.installDsh('C:\\tools')
})
after(() => windows?.close())

/** Runs one task on `provider`, in a project whose file `value.txt` holds what this returns. */
async function ask(provider) {
  const value = randomBytes(12).toString('hex')
  windows.write(`${project}\\value.txt`, value)
  windows.write(`${windows.home}\\.dsh\\cordis.patch.yml`, JSON.stringify([defaultModel(provider)]))
  const task = ['--profile', 'headless', 'What is in value.txt?']
  return { value, ...succeeded(await windows.run(dsh, task, { cwd: project })) }
}

test('the executable installs into DSH, with the default Codex', async () => {
  const { stdout } = succeeded(
    await windows.setup(['--dsh', dsh, '--profile', 'headless', '--json']),
  )
  const [{ action, codex }] = JSON.parse(stdout).profiles
  assert.deepEqual([action, codex.version], ['install', codexVersions[0]])
})

test("`doctor` runs a command in Codex's sandbox, and leaves the user's own choice alone", async () => {
  const sandbox = async () => {
    const { stdout } = await windows.setup(['doctor', '--json'])
    return JSON.parse(stdout).profiles[0].checks.find(({ link }) => link === 'sandbox')
  }
  const { state, summary, detail } = await sandbox()
  assert.deepEqual(
    [state, summary],
    ['ok', 'a command runs in the one that needs no administrator'],
    detail,
  )
  const file = `${windows.home}\\.codex\\config.toml`
  const config = windows.read(file)
  windows.write(file, `${config}[windows]\nsandbox = "elevated"\n`)
  const chosen = await sandbox()
  windows.write(file, config)
  assert.deepEqual([chosen.state, /configuration chooses/.test(chosen.summary)], ['problem', true])
})

// DSH's shell is PowerShell, which Wine lacks.
test("on the provider Codex, the model answers with what DSH's tool has read", async () => {
  windows.model.script = ({ tools, toolResult }) =>
    tools.length === 0 || toolResult
      ? say(`It is ${toolResult}`)
      : call('read', { file_path: 'value.txt' })
  const { stdout, value } = await ask('codex-local')
  assert.ok(stdout.includes(value), stdout)
})

test("on Codex (native), it answers with what a command printed in Codex's sandbox", async () => {
  windows.model.script = runAndRepeat('type value.txt', { shell: 'cmd.exe' })
  const { stdout, value } = await ask('codex-relay')
  assert.ok(stdout.includes(`The command printed: ${value}`), stdout)
})

test('added by name, the plugin fetches Codex and answers', async () => {
  succeeded(await windows.setup(['remove', '--all', '--purge']))
  for (const tarball of packRelease(windows, windowsExecutable, version, 'win32-x64'))
    publish(windows, tarball)
  succeeded(await windows.run(dsh, ['plugin', '--profile', 'headless', 'add', 'dsh-codex-setup']))
  windows.model.script = () => say('Hello by name')
  assert.match((await ask('codex-local')).stdout, /Hello by name/)
  const { stdout } = succeeded(await windows.setup(['status', '--json', '--profile', 'headless']))
  const [{ state, byName }] = JSON.parse(stdout).profiles
  assert.deepEqual([state, byName], ['installed', true])
})
