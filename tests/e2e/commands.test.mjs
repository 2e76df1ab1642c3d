// The everyday commands: `status`, `config`, `logs`, `completions`, and what a slip of the hand gets.
import assert from 'node:assert/strict'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { after, test } from 'node:test'
import { startBackend } from '../support/backend.mjs'
import { say } from '../support/model.mjs'
import { run, succeeded, until } from '../support/processes.mjs'
import { profileOf, report } from '../support/setup.mjs'
import { startWeb } from '../support/web.mjs'
import { createWorld, defaultModel } from '../support/world.mjs'

const world = await createWorld()
after(() => world.close())
const backend = await startBackend(world, { signedIn: true })
const printed = async (...args) => succeeded(await world.setup(args)).stdout.trim()
const settingsFile = join(world.store, 'settings.json')

async function refusal(...args) {
  const { code, stderr } = await world.setup(args)
  assert.equal(code, 2, stderr)
  return stderr
}

test('a dry run names every change, and makes none', async () => {
  const policy = world.write(join(world.dir, 'team.toml'), '[settings]\ntransport = "http"')
  const plan = await printed(
    '--dry-run',
    '--default',
    '--proxy',
    'me:secret@127.0.0.1:9',
    '--policy',
    policy,
  )
  for (const change of [
    /create this profile/,
    /`headless`/,
    /fetched/,
    /copy this program/,
    /put the command/,
    /save the proxy/,
    /copy of the policy/,
    /would start on Codex/,
  ]) {
    assert.match(plan, change)
  }
  assert.deepEqual(
    [plan.includes('secret'), existsSync(world.store), existsSync(world.dshHome)],
    [false, false, false],
  )
})

test('a mistyped profile and a missing kit are errors, also with nothing to do', async () => {
  await world.install('web')
  assert.match(await refusal('--profile', 'wbe'), /no profile `wbe`.*\n.*`web`/)
  assert.ok(!existsSync(profileOf(world, 'wbe').dir))
  assert.match(await refusal('--offline', 'kit.zpi'), /no offline kit at `kit\.zpi`/)
  succeeded(await profileOf(world, 'mine').plugin(['install']))
  assert.equal(
    (await report(world, ['--profile', 'mine', '--dry-run'])).profiles[0].action,
    'install',
  )
})

test('`status` shows the account, the quota and the default model that a sidecar has seen', async () => {
  assert.equal((await report(world, ['status'])).account, null)
  backend.windows = [
    { usedPercent: 28, minutes: 300 },
    { usedPercent: 90, minutes: 10_080 },
  ]
  const web = await startWeb(world)
  const [{ id }] = await web.ask('models')
  await web.ask('account')
  const { account, defaultModel: model } = await until('the note', async () => {
    const status = await report(world, ['status'])
    return status.account && status
  })
  await web.stop()
  assert.deepEqual(
    [account.email, account.quota.map((it) => it.usedPercent), model],
    [backend.email, [28, 90], id],
  )
  assert.match(
    await printed('status'),
    /user@example\.com, ChatGPT Plus\n +5-hour limit: 72% left, resets .*\n +7-day limit: 10% left.*\nDefault model: gpt/,
  )

  await world.install('headless')
  world.patchDsh([defaultModel()])
  world.model.script = () => say('Hello')
  backend.windows[0].usedPercent = 55
  succeeded(await world.dsh(['--profile', 'headless', 'Hi']))
  assert.match(await printed('status'), /user@example\.com, ChatGPT Plus\n +5-hour limit: 45% left/)
  succeeded(await world.setup(['remove', '--profile', 'headless']))
  await printed('logout')
  assert.equal((await report(world, ['status'])).account, null)
})

test("`config` changes one key and keeps the file's comments", async () => {
  world.write(
    settingsFile,
    '\uFEFF{\r\n  // Slow line\r\n  "timeoutMs": 900000, /* long */\r\n  "relay": {"enabled": true,},\r\n}\r\n',
  )
  assert.equal(await printed('config', 'get', 'timeoutMs'), '900000')
  for (const [key, typed, value] of [
    ['fast', 'True', true],
    ['relay.permissionMode', 'never', 'never'],
    ['env.RETRIES', '5', '5'],
    ['contextWindow', '400000', 400_000],
    ['model', 'a"b', 'a"b'],
  ]) {
    await printed('config', 'set', key, typed)
    assert.equal((await report(world, ['config', 'get', key])).value, value)
  }
  await printed('config', 'unset', 'fast')
  const saved = readFileSync(settingsFile, 'utf8')
  assert.match(saved, /Slow line.*900000, \/\* long/s)
  assert.doesNotMatch(saved, /fast/)
  assert.match(
    await printed('config', 'list'),
    /^timeoutMs = 900000 +\(set by you\)$[^]*^env\.RETRIES = "…"/m,
  )

  assert.match(await refusal('config', 'set', 'timeoutMs', 'long'), /`timeoutMs`/)
  assert.match(await refusal('config', 'get', 'timeoutMS'), /`timeoutMS`.*`timeoutMs`/s)
  assert.match(await refusal('config', 'unset', 'relay.nope'), /`relay\.nope`/)
  world.write(join(world.store, 'policy.toml'), '[settings]\nfast = false')
  assert.match(await refusal('config', 'set', 'fast', 'true'), /policy/)
  assert.equal(readFileSync(settingsFile, 'utf8'), saved)

  world.write(settingsFile, '{"timeoutMS": 5}')
  assert.match(await refusal('config', 'set', 'model', 'm'), /`timeoutMS` in `.*settings\.json`/)
  await printed('config', 'unset', 'timeoutMS')
})

test('a saved proxy can be cleared', async () => {
  for (const clearing of [
    ['--proxy', 'none'],
    ['config', 'unset', 'proxy'],
  ]) {
    assert.match(await printed('--proxy', '127.0.0.1:9'), /Saved the proxy/)
    assert.equal(await printed('config', 'get', 'proxy'), 'http://127.0.0.1:9')
    await printed(...clearing)
    assert.equal((await report(world, ['config', 'get', 'proxy'])).value, null)
  }
})

test('`logs` prints the end of a log, and `completions` a script that works', async () => {
  world.write(join(world.store, 'logs', 'bridge.1.log'), 'one\ntwo\n')
  world.write(join(world.store, 'logs', 'bridge.log'), 'three\n')
  assert.equal(await printed('logs', '-n', '2'), 'two\nthree')
  const completing =
    'COMP_WORDS=(dsh-codex-setup do); COMP_CWORD=1; $(complete -p dsh-codex-setup | grep -o "_dsh[a-z_-]*") dsh-codex-setup do dsh-codex-setup; echo $COMPREPLY'
  const input = `${await printed('completions', 'bash')}\n${completing}`
  assert.equal((await run('bash', [], { input })).stdout.trim(), 'doctor')
  assert.match(await refusal('completions', 'cmd'), /`cmd`.*powershell/)
  assert.match(await refusal('completions'), /`bash`.*`zsh`/)
})

test('`uninstall` removes, and says what a purge would free', async () => {
  assert.match(await printed('uninstall'), /`dsh-codex-setup remove --purge` frees those \d{3} MB/)
  assert.ok(!existsSync(profileOf(world).package))
})
