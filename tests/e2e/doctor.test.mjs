// `doctor` and the containment probe, on a real install.
import assert from 'node:assert/strict'
import { chmodSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { after, before, beforeEach, test } from 'node:test'
import { createApp } from '../support/app.mjs'
import { startBackend } from '../support/backend.mjs'
import { codexBinary, dshVersion } from '../support/fixtures.mjs'
import { serve } from '../support/loopback.mjs'
import { codexConfig, say } from '../support/model.mjs'
import { succeeded } from '../support/processes.mjs'
import { readToken } from '../support/round-trip.mjs'
import { seedCodex } from '../support/seed.mjs'
import { ours, profileOf, switchOff } from '../support/setup.mjs'
import { startSidecar } from '../support/sidecar.mjs'
import { createWorld } from '../support/world.mjs'

let world, backend, profile, installation
before(async () => {
  world = await createWorld()
  await seedCodex(world.store, world)
  backend = await startBackend(world)
  await world.install('web')
  profile = join(world.dshHome, 'profiles', 'web')
  installation = JSON.parse(readFileSync(inBundle('installation.json')))
})
beforeEach(() => {
  backend.signIn()
  backend.configureCodex()
  configure({})
  world.patchDsh([])
  world.model.requests.length = 0
})
after(() => world.close())

const inBundle = (name) => join(profile, 'node_modules', 'dsh-codex-setup', name)
const configure = (settings) =>
  world.write(join(world.store, 'settings.json'), JSON.stringify(settings))

/** Gives each link's check, and the links that are not `ok` as `faults`. */
async function doctor(...args) {
  const { code, stdout, stderr } = await world.setup(['doctor', '--json', ...args])
  const { healthy, profiles } = JSON.parse(stdout)
  assert.equal(code, healthy ? 0 : 8, stderr)
  const { checks } = profiles[0]
  for (const { state, fix } of checks) assert.equal(fix === null, /ok|skipped/.test(state))
  const faults = checks.filter(({ state }) => state === 'problem').map(({ link }) => link)
  return { faults, checks, ...Object.fromEntries(checks.map((check) => [check.link, check])) }
}

/** A script in front of the real Codex, as npm installs one. `drop` takes a flag of ours away. */
function wrapper(name, { drop = 'nothing', codex = codexBinary() } = {}) {
  const script = `#!/bin/sh
[ "$1" = features ] && [ ! -e "$CODEX_HOME/config.toml" ] && echo probe >> "$0.runs"
for word; do shift; [ "$word" = '${drop}' ] && word=unused=1; set -- "$@" "$word"; done
exec ${codex} "$@"\n`
  const path = world.write(join(world.dir, name), script)
  chmodSync(path, 0o755)
  world.write(`${path}.runs`, '')
  const probes = () => readFileSync(`${path}.runs`, 'utf8').match(/probe/g)?.length ?? 0
  return { path, probes }
}

test('a sound install passes every check, and `--live` makes a round trip', async () => {
  world.model.script = readToken()
  const { stdout } = succeeded(
    await world.setup(['doctor', '--live'], {
      env: { ...world.env, DEEPSEEK_API_KEY: 'sk-made-up' },
    }),
  )
  assert.deepEqual(
    [...stdout.matchAll(/^ {2}(\w+) +(\w+)/gm)].map(([, state, link]) => `${state} ${link}`),
    'dsh profile bundle settings sidecar codex containment network login models default live search'
      .split(' ')
      .map((link) => `ok ${link}`),
  )
  assert.match(stdout, /each of 15 models is offered DSH's tools and nothing else/)
  const [first, second] = world.model.requests
  assert.match(second.toolResult, /^[0-9a-f]{16}$/)
  assert.ok(!JSON.stringify(first.body).includes(second.toolResult))
  assert.equal(second.thread, first.thread)
})

test('`--live` fails a model that makes the token up; a spent quota is a warning', async () => {
  world.model.script = readToken(() => 'It is 42')
  backend.windows = [{ usedPercent: 100, minutes: 300 }]
  const { faults, live, login } = await doctor('--live')
  backend.windows = []
  assert.deepEqual(faults, ['live'])
  assert.match(live.summary, /did not repeat/)
  assert.equal(login.state, 'warning')
})

test('with no account and a DSH that cannot boot, containment is still proven', async () => {
  backend.signOut()
  world.write(join(world.dshHome, 'cordis.patch.yml'), '- id: [unclosed\n')
  const found = await doctor('--live')
  assert.deepEqual(found.faults, ['profile', 'login'])
  assert.match(found.profile.detail, /cordis\.patch\.yml/)
  assert.equal(found.login.fix, 'run `dsh-codex-setup login`')
  assert.deepEqual([found.containment.state, found.live.state], ['ok', 'skipped'])
  assert.deepEqual(world.model.requests, [])
})

test('damage to the bundle, the sidecar and Codex is named, and `--fix` mends it', async () => {
  /** The same size and another content, in a new file: the old one may be shared. */
  function damage(file) {
    const [bytes, { mode }] = [readFileSync(file), statSync(file)]
    bytes[bytes.length - 1] ^= 1
    rmSync(file)
    chmodSync(world.write(file, bytes), mode)
  }
  damage(inBundle('host/index.js'))
  damage(installation.sidecar)
  damage(join(dirname(installation.codex), '../../../package.json'))
  const found = await doctor('--fix', '--dry-run')
  assert.deepEqual(found.faults, ['bundle', 'sidecar', 'codex'])
  assert.match(found.bundle.summary, /host\/index\.js/)
  assert.match(found.codex.summary, /package\.json/)
  const fixed = await doctor('--fix')
  assert.deepEqual([fixed.faults, fixed.repair.state], [[], 'ok'])
})

test('a profile without the plugin gets the command that installs it', async () => {
  const { faults, bundle } = await doctor('--profile', 'other')
  assert.deepEqual([faults, bundle.summary], [['bundle'], 'not installed'])
  assert.equal(bundle.fix, 'run `dsh-codex-setup doctor --fix --profile other`')
  assert.ok(!readdirSync(dirname(profile)).includes('other'))
})

test("the App is warned of a shell's proxy, and `--fix` switches on and saves one", async (t) => {
  const app = createApp(join(world.home, 'Applications/DeepSeek Harness.app'), { layout: 'mac' })
  await world.install('desktop')
  t.after(() => world.setup(['remove', '--profile', 'desktop']))
  switchOff(profileOf(world, 'desktop'), ours)
  const found = await doctor('--profile', 'desktop')
  assert.equal(found.dsh.summary, `${dshVersion} at ${app.root}`)
  assert.deepEqual([found.faults, found.bundle.summary], [['bundle'], 'switched off'])
  assert.equal(found.network.state, 'warning')
  const fixed = await doctor('--profile', 'desktop', '--fix', '--proxy', backend.proxy)
  assert.deepEqual([fixed.faults, fixed.network.state], [[], 'ok'])
})

test('a report holds no secret, whichever file has one', async (t) => {
  const file = join(world.dir, 'report.txt')
  async function report() {
    const found = await doctor('--report', file)
    const text = readFileSync(file, 'utf8')
    assert.doesNotMatch(text, /SECRET|user@example/i)
    assert.ok(!text.includes(world.home))
    return { ...found, text }
  }
  const proxy = await serve((_, response) => response.writeHead(407).end())
  t.after(proxy.close)
  const address = proxy.url.replace('//', '//me:SECRET@')
  configure({ proxy: address, env: { TOKEN: 'SECRET', NO_PROXY: 'none.example' }, fast: true })
  const config = codexConfig({ url: `${world.model.url}/SECRET` })
  world.write(join(world.codexHome, 'config.toml'), config)
  const blocked = await report()
  assert.deepEqual(blocked.faults, ['network'])
  assert.ok(blocked.text.includes(`with the proxy ${proxy.url} gives 407`))
  assert.match(blocked.text, /env: \(set\)\n.*proxy: \(set\)\n.*fast: true/)

  configure({ timeoutMs: 'SECRET' })
  const { faults, settings } = await report()
  assert.deepEqual(faults, ['settings'])
  assert.match(settings.detail, /`timeoutMs`/)

  configure({})
  world.write(join(world.codexHome, 'config.toml'), 'web_search = "SECRET"\n')
  const broken = await report()
  assert.deepEqual(broken.faults, ['codex'])
  assert.match(broken.codex.fix, /config\.toml/)
})

test('`--codex` is refused if Codex keeps a tool or starts a program', async () => {
  for (const [drop, cause] of [
    ['web_search="disabled"', /its own tool `web/],
    ['notify=[]', /started the `notify` program/],
  ]) {
    const { path } = wrapper('leaky', { drop })
    const { code, stderr } = await world.setup(['--profile', 'web', '--codex', path])
    assert.equal(code, 2, stderr)
    assert.match(stderr, cause)
    assert.deepEqual(JSON.parse(readFileSync(inBundle('installation.json'))), installation)
  }
})

test('the sidecar probes a `command` once, and again when it changes', async () => {
  const inner = wrapper('inner')
  const outer = wrapper('outer', { codex: inner.path })
  configure({ command: outer.path })
  async function step() {
    const sidecar = await startSidecar(world, installation)
    const messages = [{ role: 'user', content: [{ type: 'text', text: 'Hi' }] }]
    const request = { model: 'gpt-5.5', system: '', tools: [], messages }
    await sidecar.call('session.step', request).finally(sidecar.stop)
  }
  world.model.script = () => say('ok')
  await step()
  chmodSync(outer.path, 0o700)
  await step()
  assert.deepEqual([outer.probes(), world.model.requests.length], [1, 2])

  // As after `npm update`: the wrapper is the same, and the Codex behind it is not.
  wrapper('inner', { codex: codexBinary('0.147.0'), drop: 'tools.update_plan.enabled=false' })
  await assert.rejects(step(), /refused.*update_plan`/)
  await assert.rejects(step(), /refused.*update_plan`/)
  assert.deepEqual([outer.probes(), world.model.requests.length], [2, 2])
  assert.deepEqual((await doctor()).faults, ['containment'])
})
