// People read one language, their own. JSON and logs are English.
import assert from 'node:assert/strict'
import { readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { after, test } from 'node:test'
import { succeeded } from '../support/processes.mjs'
import { startWeb } from '../support/web.mjs'
import { createWorld, defaultModel } from '../support/world.mjs'

const world = await createWorld()
after(() => world.close())
await world.seedCodex()

const chinese = { env: { LANG: 'zh_CN.UTF-8' } }
const HAN = /\p{sc=Han}/u

/** Names and quoted literals are the same in any language, but three English words are a phrase. */
function assertChinese(text) {
  assert.match(text, HAN)
  assert.doesNotMatch(text.replace(/`[^`]*`/g, '`'), /(?<![\w/-])[a-z]+ [a-z]+ [a-z]+\b/i)
}

test('each command reports in Chinese', async () => {
  for (const line of ['--dry-run', 'install', 'status', 'doctor', 'models', 'remove --dry-run']) {
    const { stdout, stderr } = succeeded(await world.setup(line.split(' '), chinese))
    // The efforts are values that a user types.
    assertChinese(stderr + stdout.replace(/ low\*? medium.*/g, ''))
  }
})

test('causes and hints are Chinese, and the same errors are English in JSON', async (t) => {
  const settings = join(world.store, 'settings.json')
  t.after(() => rmSync(settings))
  world.write(settings, '{"timeoutMs": "long"}')
  const policy = world.write(join(world.dir, 'policy.toml'), 'profiles = "web"')
  for (const args of [
    ['models'],
    ['--dsh', '/no/dsh'],
    ['--profile', 'desktop'],
    ['--profile', 'a/b'],
    ['--policy', policy],
    ['--policy', '/no/policy.toml'],
    ['--proxy', 'ftp://proxy.example'],
    ['--codex-version', '9.9.9'],
    ['--codex-version', '0.147.0', '--offline', '/no/kit.zip'],
    ['update', '--profile', 'web'],
    ['instal'],
    ['pack'],
    ['--quiet', '--verbose'],
  ]) {
    const { code, stdout, stderr } = await world.setup([...args, '--json'], chinese)
    assert.match(stderr, /^错误： /m)
    assertChinese(stderr)
    assert.doesNotMatch(stdout, HAN)
    const english = await world.setup([...args, '--json'])
    assert.doesNotMatch(english.stderr, HAN)
    assert.deepEqual([code, stdout], [english.code, english.stdout])
  }
})

test("doctor's JSON and its report stay English", async () => {
  const file = join(world.dir, 'report.txt')
  const { stdout } = succeeded(await world.setup(['doctor', '--json', '--report', file], chinese))
  assert.match(stdout, /files intact/)
  assert.doesNotMatch(stdout + readFileSync(file, 'utf8'), HAN)
})

test('help is in one language, and lists only what the command obeys', async () => {
  const help = async (args, options) => succeeded(await world.setup(args, options)).stdout
  for (const command of [[], ['install'], ['update'], ['place-policy']]) {
    const text = await help([...command, '--help'], chinese)
    assertChinese(text)
    assert.doesNotMatch(text, /Usage|Options|Commands|Arguments/)
  }
  const listed = async (command) => (await help([command, '--help'])).match(/(?<= )--[a-z-]+/g)
  assert.deepEqual((await listed('status')).sort(), [
    '--dsh-home',
    '--help',
    '--json',
    '--machine',
    '--profile',
    '--quiet',
  ])
  assert.ok(!(await listed('update')).includes('--profile'))
  const { stderr } = succeeded(await world.setup(['--yes', '--offline', 'kit.zip', 'status']))
  assert.equal(stderr, 'note: `status` has no use for `--offline`\n')
})

test("a turn fails in the language of DSH's page, also after a restart", async () => {
  world.patchDsh([defaultModel()])
  world.model.script = () => ({ status: 401, body: { error: { message: 'No' } } })
  let web = await startWeb(world)
  const failure = async (prompt) => (await web.prompt(await web.createSession(), prompt)).end.error
  const english = await failure('hello there')
  assert.match(english.message, /dsh-codex-setup login/)
  assert.doesNotMatch(JSON.stringify(english), HAN)
  assert.match((await failure('你好')).message, /^登录已失效/)

  await web.ask('state', {}, 'zh')
  await web.stop()
  web = await startWeb(world)
  const { code, message } = await failure('hello there')
  assert.equal(code, 'INVALID_CREDENTIAL')
  assert.match(message, /^登录已失效.*请运行 `dsh-codex-setup login`/)
  assert.doesNotMatch(message, /sign in/i)

  await web.ask('state', {}, 'en')
  assert.doesNotMatch((await failure('你好')).message, HAN)
  assert.doesNotMatch(readFileSync(join(world.store, 'logs', 'bridge.log'), 'utf8'), HAN)
})
