// No request uses a login, a provider or a list of models that another program has replaced.
import assert from 'node:assert/strict'
import { join } from 'node:path'
import { after, before, beforeEach, describe, test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { startBackend } from '../support/backend.mjs'
import { codexBinary, codexVersions } from '../support/fixtures.mjs'
import { startKeyring, withoutKeyring } from '../support/keyring.mjs'
import { codexConfig, say } from '../support/model.mjs'
import { run, succeeded, until } from '../support/processes.mjs'
import { exec } from '../support/relay.mjs'
import { startRuntime } from '../support/runtime.mjs'
import { createWorld, defaultModel } from '../support/world.mjs'

let world, backend, web
before(async () => {
  world = await createWorld()
  await world.install('web')
  backend = await startBackend(world, { signedIn: true })
  if (!withoutKeyring) await startKeyring(world)
  world.patchDsh([defaultModel()])
  web = await startRuntime(world)
})
after(() => world.close())

const lastStep = () => world.model.requests.findLast(({ tools }) => tools.length > 0)
const lastBearer = () =>
  backend.requests.findLast(({ path }) => /responses$/.test(path)).headers.authorization
const emailIn = (bearer) => JSON.parse(Buffer.from(bearer.split('.')[1], 'base64url')).email

/** One session on each route, each with a warm thread. */
async function warmSessions() {
  const sessions = []
  for (const provider of ['codex-local', 'codex-relay']) {
    const id = await web.createSession()
    await web.selectModel(id, { provider, model: 'gpt-5.5' })
    assert.equal((await web.prompt(id, 'Hello')).text, 'ok')
    await until('its title', () => web.hasShown(id, '"kind":"provider"'))
    sessions.push({ id, thread: lastStep().thread })
  }
  return sessions
}

for (const version of codexVersions) {
  describe(`Codex ${version}`, () => {
    const command = version === codexVersions[0] ? undefined : codexBinary(version)
    const codex = (args, input) =>
      run(codexBinary(version), args, { env: world.env, input }).then(succeeded)
    beforeEach(() => {
      // Over HTTP, each request shows whose it is.
      web.configure({ command, transport: 'http' })
      Object.assign(backend, { email: 'user@example.com', editCatalog: (models) => models })
      backend.configureCodex()
      backend.signIn()
      world.model.script = () => say('ok')
    })

    test("a provider switcher's gateway gets its own key at once, and never the old token", async () => {
      const sessions = await warmSessions()
      world.write(join(world.codexHome, 'auth.json'), '{"OPENAI_API_KEY":"sk-gateway"}')
      const config = codexConfig(world.model).replace('wire_api', 'requires_openai_auth = true\n$&')
      world.write(join(world.codexHome, 'config.toml'), config)
      world.model.requests.length = 0
      for (const id of [await web.createSession(), ...sessions.map(({ id }) => id)]) {
        assert.equal((await web.prompt(id, 'Hello')).text, 'ok')
      }
      const bearers = new Set(world.model.requests.map(({ headers }) => headers.authorization))
      assert.deepEqual([...bearers], ['Bearer sk-gateway'])
    })

    test("another account's login brings its own token and its own models", async () => {
      const sessions = await warmSessions()
      backend.editCatalog = (models) => [...models, { ...models[0], slug: 'only-for-another' }]
      backend.email = 'another@example.com'
      backend.signIn()
      const models = await web.llm('listModels', 'codex-local')
      assert.ok(models.some(({ id }) => id === 'only-for-another'))
      for (const { id } of sessions) {
        await web.prompt(id, 'Hello')
        assert.equal(emailIn(lastBearer()), backend.email)
      }
    })

    test('a refreshed token, or a setting that Codex saves, keeps the threads', async () => {
      const sessions = await warmSessions()
      backend.signIn()
      backend.configureCodex({ top: 'model = "gpt-5.5"', tables: '[tui]\nanimations = false' })
      for (const { id, thread } of sessions) {
        await web.prompt(id, 'Hello')
        assert.equal(lastStep().thread, thread)
      }
    })

    test('a native turn that is running changes to the new login', async () => {
      const [, { id }] = await warmSessions()
      const since = web.events(id).length
      const steps = [exec('sleep 600')]
      world.model.script = () => steps.shift() ?? say('Done')
      await web.send(id, 'Work for long')
      await until('the command', () => web.hasShown(id, 'sleep 600'))
      backend.email = 'another@example.com'
      backend.signIn()
      assert.equal((await web.turnEnd(id, since)).text, 'Done')
      assert.equal(emailIn(lastBearer()), backend.email)
    })

    test(
      'a login in the keyring, which no file shows, is followed',
      { skip: withoutKeyring },
      async () => {
        backend.signOut()
        backend.configureCodex({ top: 'cli_auth_credentials_store = "keyring"' })
        const signIn = (key) => codex(['login', '--with-api-key'], key)
        await signIn('sk-one-of-two-keys-11111')
        const sessions = await warmSessions()
        for (const { id, thread } of sessions) {
          await web.prompt(id, 'Hello')
          assert.equal(lastStep().thread, thread)
        }
        await signIn('sk-one-of-two-keys-22222')
        for (const { id } of sessions) {
          await web.prompt(id, 'Hello')
          assert.equal(lastBearer(), 'Bearer sk-one-of-two-keys-22222')
        }
        await codex(['logout'])
        assert.equal(
          (await web.prompt(sessions[0].id, 'Hello')).end.error.code,
          'MISSING_CREDENTIAL',
        )
      },
    )
  })
}

test('starting DSH starts Codex for someone who uses it, and sends nothing of a conversation', async () => {
  web.configure({})
  backend.configureCodex()
  backend.signIn()
  await warmSessions()
  await web.stop()
  backend.requests.length = 0
  web = await startRuntime(world)
  await until('Codex', () => web.codexes().some(({ command }) => command.includes('catalog')))
  await sleep(2000)
  assert.deepEqual(
    backend.requests.filter(({ path }) => /responses$/.test(path)),
    [],
  )
})
