// Moving from the community plugins: the real dsh-llm-codex-app-server, and the shapes of the rest.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { after, test } from 'node:test'
import { createApp } from '../support/app.mjs'
import { codexTarball, oldHost } from '../support/fixtures.mjs'
import { say } from '../support/model.mjs'
import { fetchPackage, packPlugin, publish } from '../support/packages.mjs'
import { succeeded } from '../support/processes.mjs'
import { ours, profileOf, report, startHeld } from '../support/setup.mjs'
import { startWeb } from '../support/web.mjs'
import { createWorld, defaultModel } from '../support/world.mjs'

const peer = 'dsh-llm-codex-app-server'
const script = ({ userTexts }) => say(`heard: ${userTexts.join(' ')}`)
// The peer does not load on DSH 0.2.
const world = await createWorld({ script, host: oldHost })
after(() => world.close())
await world.seedCodex()
const web = profileOf(world)
const stored = (file) => JSON.parse(readFileSync(join(world.store, file), 'utf8'))
let sessionId

/** The peer and all that it depends on; DSH's own tree supplies the libraries. */
function publishPeer() {
  publish(world, fetchPackage(peer, '0.1.20'))
  publish(world, fetchPackage('@openai/codex', '0.147.0'))
  publish(world, codexTarball('0.147.0'))
  for (const name of [
    '@deepseek-ai/schemastery',
    '@deepseek-ai/cosmokit',
    '@standard-schema/spec',
  ]) {
    const folder = join(world.dir, 'libraries', name)
    world.write(join(folder, 'package', 'package.json'), '')
    execFileSync('cp', ['-R', `${join(oldHost.modules, name)}/.`, join(folder, 'package')])
    execFileSync('tar', ['czf', 'library.tgz', 'package'], { cwd: folder })
    publish(world, join(folder, 'library.tgz'))
  }
}

test('the peer is named as a clash, and stays without --replace', async () => {
  publishPeer()
  // The peer's older Codex refuses a feature that it does not know.
  const codexConfig = join(world.codexHome, 'config.toml')
  world.write(codexConfig, readFileSync(codexConfig, 'utf8').replace(/^unbounded_.*/m, ''))
  succeeded(await web.plugin(['add', `${peer}@0.1.20`]))
  const config = {
    modelProvider: 'scripted',
    timeoutMs: 123_000,
    maxCachedSessions: 8,
    maxStderrBytes: 4096,
  }
  world.write(
    join(web.dir, 'cordis.patch.yml'),
    JSON.stringify([{ id: 'llm-codex-app-server', config }, defaultModel()]),
  )
  const dsh = await startWeb(world)
  sessionId = await dsh.createSession()
  const { text, end } = await dsh.prompt(sessionId, 'the word is quince')
  assert.match(text, /quince/, JSON.stringify(end))
  await dsh.stop()

  const { code, stderr } = await world.setup([])
  assert.equal(code, 2)
  assert.match(stderr, /has dsh-llm-codex-app-server, which cannot run beside[^]*--replace/)
  assert.deepEqual((await report(world, ['--dry-run'])).profiles[0].clashes, [peer])
  assert.equal(web.bundles().at(-1), peer)
})

test('a replacement that is cancelled brings the peer and its dependencies back', async () => {
  const before = web.snapshot()
  const needed = [peer, '@openai/codex'].map((name) =>
    join(web.dir, 'node_modules', name, 'package.json'),
  )
  const held = await startHeld(world, 'changed', ['--replace'])
  assert.deepEqual(needed.map(existsSync), [false, false])
  assert.equal((await held.kill('SIGINT')).code, 130)
  assert.deepEqual(web.snapshot(), before)
  assert.deepEqual(needed.map(existsSync), [true, true])
  assert.ok(!existsSync(join(world.store, 'settings.json')))
})

test("--replace carries the peer's settings, and its session goes on", async () => {
  const [done] = (await report(world, ['--replace'])).profiles
  assert.deepEqual([done.replaced, done.droppedSettings], [[peer], ['maxStderrBytes']])
  assert.deepEqual(done.carriedValues, { modelProvider: 'scripted', timeoutMs: 123_000 })
  assert.ok(!existsSync(join(world.store, 'settings.json')))
  assert.deepEqual(Object.keys(web.manifest().dependencies), [ours])
  assert.equal(existsSync(join(web.dir, 'node_modules', peer)), false)

  const dsh = await startWeb(world)
  assert.equal((await dsh.ask('settings')).values.timeoutMs, 123_000)
  await dsh.call('session.history', { sessionId })
  assert.match((await dsh.prompt(sessionId, 'and now medlar')).text, /quince[^]*medlar/)
  await dsh.stop()
})

test('in the App, a yes replaces the other three and resets the defaults that named them', async () => {
  const app = createApp(join(world.dir, 'DeepSeek Harness.app'))
  const desktop = profileOf(world, 'desktop')
  const insert = (...rows) => ({ rows: [{ insert: rows }] })
  const names = ['dsh-codex-session', 'dsh-codex-relay', '@local/dsh-codex-mode']
  const tarballs = [
    insert(
      { id: 'codex-session', name: names[0], config: { command: 'codex' } },
      { id: 'preset-codex', name: '@deepseek-ai/dsh-agent-preset', config: { id: 'codex' } },
    ),
    insert({ id: 'codex-relay', name: names[1] }),
    insert({ id: 'codex-mode', name: names[2] }),
  ].map((options, index) => packPlugin(world, names[index], options))
  succeeded(await desktop.plugin(['add', ...tarballs]))
  const theirs = `# mine
- id: codex-session
  config:
    command: codex
    model: gpt-5.5
- id: codex-relay
  config: { permissionMode: dangerously-bypass-approvals-and-sandbox }
`
  const permission = (preset) => `- id: permission\n  config:\n    defaultPreset: ${preset}\n`
  const preset = '- id: agent-preset-registry\n  config:\n    selectedDefault: codex\n'
  world.write(
    join(desktop.dir, 'cordis.patch.yml'),
    theirs + preset + permission('codex-read-only'),
  )
  world.write(
    join(world.dshHome, 'storages', 'codex_mode.json'),
    JSON.stringify({ global: { enabled: true } }),
  )

  const held = await startHeld(world, 'changed', ['--dsh', app.root, '--yes'])
  assert.equal((await held.kill('SIGINT')).code, 130)
  assert.equal(desktop.read('cordis.patch.yml'), theirs + preset + permission('codex-read-only'))
  assert.ok(!existsSync(join(world.store, 'codex-mode.json')))

  const planned = await world.setup(['--dsh', app.root, '--replace', '--dry-run'])
  assert.match(
    planned.stdout,
    /carry over the settings model = "gpt-5.5"\n.*behind .* permissionMode/,
  )
  const [done] = (await report(world, ['--dsh', app.root, '--yes'])).profiles
  const ourRow = '- {"id":"dsh-codex","config":{"model":"gpt-5.5"}}\n'
  assert.deepEqual(done.replaced.toSorted(), names.toSorted())
  assert.deepEqual(desktop.bundles(), ['@deepseek-ai/dsh-base', ours])
  assert.equal(desktop.read('cordis.patch.yml'), theirs + permission('read-only') + ourRow)
  assert.ok(!existsSync(join(world.store, 'settings.json')))
  assert.equal(stored('codex-mode.json').enabled, true)
})
