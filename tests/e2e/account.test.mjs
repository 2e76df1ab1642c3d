// `login`, `logout` and `models`, with the real Codex and an imitation of its backend.
import assert from 'node:assert/strict'
import { existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { after, before, beforeEach, test } from 'node:test'
import { startBackend } from '../support/backend.mjs'
import { codexBinary } from '../support/fixtures.mjs'
import { holdLoginPort } from '../support/login-port.mjs'
import { serve } from '../support/loopback.mjs'
import { descendants, succeeded, survivors, until } from '../support/processes.mjs'
import { seedCodex } from '../support/seed.mjs'
import { createWorld } from '../support/world.mjs'

let world, backend, installed, authFile
before(async () => {
  world = await createWorld()
  await seedCodex(world.store, world)
  backend = await startBackend(world)
  backend.editCatalog = ([first]) => [
    { ...first, slug: 'backend-a', visibility: 'list', priority: 1, context_window: 200_000 },
    { ...first, slug: 'backend-b', visibility: 'list', priority: 2 },
    { ...first, slug: 'backend-hidden', visibility: 'hide' },
  ]
  authFile = join(world.codexHome, 'auth.json')
  installed = await world.install('web')
})
beforeEach(() => {
  backend.signOut()
  backend.tunnels.length = 0
  rmSync(join(world.store, 'settings.json'), { force: true })
})
after(() => world.close())

const json = async (args, options) =>
  JSON.parse(succeeded(await world.setup([...args, '--json'], options)).stdout)

/** Starts `login` and waits for the text that matches `pattern`. */
async function startLogin(args, pattern, options) {
  const login = world.startSetup(['login', ...args], options)
  const [, shown] = await until('the instructions', () => {
    assert.equal(login.child.exitCode, null, login.output.stderr)
    return pattern.exec(login.output.stderr)
  })
  return { ...login, shown }
}
const address = /(https:\S+)\n/
const code = /enter the code\n +(\w+)\n/

for (const [version, args] of [
  ['the pinned Codex', []],
  ['Codex 0.147', ['--codex', codexBinary('0.147.0')]],
]) {
  test(`${version} signs in by browser, and out`, async (t) => {
    await holdLoginPort(t)
    const login = await startLogin([...args, '--json'], address)
    await backend.finishBrowserLogin(login.shown)
    const { account } = JSON.parse(succeeded(await login.done).stdout)
    assert.deepEqual(account, {
      kind: 'chatgpt',
      email: 'user@example.com',
      plan: 'plus',
      planName: 'Plus',
    })
    assert.ok(existsSync(authFile))
    assert.deepEqual(await json(['logout', ...args]), {
      format: 1,
      account: { kind: 'signed-out' },
    })
    assert.ok(!existsSync(authFile))
  })
}

test('a device code signs in through the proxy of the settings', async (t) => {
  const shellProxy = await serve((_, response) => response.destroy())
  t.after(shellProxy.close)
  const env = { HTTPS_PROXY: shellProxy.url }
  const refused = await world.setup(['login', '--device-code'], { env })
  assert.equal(refused.code, 4, refused.stderr)
  assert.match(refused.stderr, /hint: .*--proxy/)

  world.write(join(world.store, 'settings.json'), JSON.stringify({ proxy: backend.proxy }))
  const login = await startLogin(['--device-code'], code, { env })
  backend.finishDeviceLogin(login.shown)
  assert.equal(succeeded(await login.done).stdout, 'Signed in as user@example.com.\n')
  assert.deepEqual([...new Set(backend.tunnels)], ['auth.openai.com:443'])
})

test('a refusal in the browser is an error', async (t) => {
  await holdLoginPort(t)
  const login = await startLogin([], address)
  await backend.finishBrowserLogin(login.shown, { error: 'access_denied' })
  const { code, stderr } = await login.done
  assert.equal(code, 1)
  assert.match(stderr, /error: could not sign in/)
})

test('Ctrl-C ends a login and its Codex, and the earlier login stays', async () => {
  backend.signIn()
  const earlier = readFileSync(authFile, 'utf8')
  const login = await startLogin(['--device-code'], code)
  const children = descendants(login.child.pid)
  assert.ok(children.length > 0)
  login.child.kill('SIGINT')
  assert.equal((await login.done).code, 130)
  assert.deepEqual(survivors(children), [])
  assert.equal(readFileSync(authFile, 'utf8'), earlier)
})

test('an API key is stored by Codex and never printed', async () => {
  const args = ['login', '--api-key-stdin', '--verbose']
  const { stdout, stderr } = succeeded(await world.setup(args, { input: 'sk-made-up\r\n' }))
  assert.deepEqual([stdout, stderr], ['Signed in with an API key.\n', ''])
  assert.equal((await world.setup(args, { input: '\n' })).code, 2)
  succeeded(await world.setup(['logout', '--dry-run']))
  assert.equal(JSON.parse(readFileSync(authFile)).OPENAI_API_KEY, 'sk-made-up')
})

test("`models` lists the account's models, the default first", async () => {
  backend.signIn()
  const { stdout } = succeeded(await world.setup(['models']))
  assert.match(stdout, /^MODEL +CONTEXT +IMAGES +EFFORTS.*\nbackend-a\* +190k +yes +low/)
  world.write(join(world.store, 'settings.json'), '{"model": "backend-b"}')
  const { models } = await json(['models'])
  assert.deepEqual(
    models.map(({ id, isDefault }) => [id, isDefault]),
    [
      ['backend-b', true],
      ['backend-a', false],
    ],
  )
})

test('with nothing installed, each command says so', async () => {
  for (const command of ['login', 'logout', 'models']) {
    const { code, stderr } = await world.setup([command, '--profile', 'other'])
    assert.equal(code, 9)
    assert.match(stderr, /not installed\nhint: run `dsh-codex-setup`/)
  }
})

test('an install mentions signing in only to those who may need it', async () => {
  assert.match(installed.stdout, /dsh-codex-setup login/)
  backend.signIn()
  assert.doesNotMatch((await world.install('headless')).stdout, /login/)
})
