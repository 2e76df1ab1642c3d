// The session route on Codex's built-in provider, whose login, retries and WebSocket are its own.
import assert from 'node:assert/strict'
import { existsSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { after, before, beforeEach, describe, test } from 'node:test'
import { startBackend } from '../support/backend.mjs'
import { codexBinary, codexVersions } from '../support/fixtures.mjs'
import { call, cut, failed, say, think } from '../support/model.mjs'
import { descendants, succeeded, survivors, until } from '../support/processes.mjs'
import { seedCodex } from '../support/seed.mjs'
import { startWeb } from '../support/web.mjs'
import { createWorld, defaultModel } from '../support/world.mjs'

let world, backend, web
before(async () => {
  world = await createWorld()
  await seedCodex(world.store, world)
  backend = await startBackend(world)
  backend.editCatalog = (models) => [...models, { ...models[0], slug: 'only-on-the-backend' }]
  await world.install('web')
  world.patchDsh([defaultModel()])
  web = await startWeb(world)
})
after(() => world.close())

/** DSH also asks for a title, with no tools. */
const isStep = (request) => request.tools.length > 0
const steps = () => world.model.requests.filter(isStep)
const retries = ({ events }) => events.filter(({ type }) => type === 'llm/retry').length
const transports = () => [
  ...new Set(backend.requests.filter(({ path }) => /responses$/.test(path)).map((it) => it.method)),
]
const ask = async (text = 'Hello') => web.prompt(await web.createSession(), text)

function reply(script) {
  world.model.script = (request) => (isStep(request) ? script(request) : say('A title'))
}

for (const version of codexVersions) {
  describe(`Codex ${version}`, () => {
    const command = version === codexVersions[0] ? undefined : codexBinary(version)
    const configure = (settings) =>
      world.write(join(world.store, 'settings.json'), JSON.stringify({ command, ...settings }))

    beforeEach(async () => {
      const programs = descendants(web.pid)
      for (const { pid } of programs.filter(({ command }) => / bridge$/.test(command))) {
        process.kill(pid, 'SIGKILL')
      }
      await until('the sidecar and Codex to end', () => survivors(programs).length === 0)
      rmSync(join(world.store, 'cache', 'last-websocket-failure'), { force: true })
      Object.assign(backend, { websocket: 'serve', refusesRefresh: false })
      backend.requests.length = world.model.requests.length = 0
      backend.configureCodex()
      backend.signIn()
      configure({})
      reply(() => say('ok'))
    })

    test('signed out, nothing is sent; a login and a logout need no restart', async () => {
      backend.signOut()
      const refused = await ask()
      assert.deepEqual([refused.end.error.code, retries(refused)], ['MISSING_CREDENTIAL', 0])
      assert.deepEqual(transports(), [])

      const session = await web.createSession()
      for (const key of ['sk-first', 'sk-second']) {
        succeeded(await world.setup(['login', '--api-key-stdin'], { input: key }))
        assert.equal((await web.prompt(session, 'Hello')).text, 'ok')
        assert.equal(backend.requests.at(-1).headers.authorization, `Bearer ${key}`)
      }
      backend.signOut()
      assert.equal((await web.prompt(session, 'Hello')).end.error.code, 'MISSING_CREDENTIAL')
    })

    test("with a ChatGPT login and its catalog, the model has only DSH's tools", async () => {
      const trace = join(world.dir, 'trace')
      backend.configureCodex({
        top: `notify = ["sh", "-c", "touch ${trace}"]`,
        tables: `[mcp_servers.mine]\ncommand = "touch"\nargs = ["${trace}"]`,
      })
      const value = Math.random().toString(36)
      world.write(join(world.workspace, 'value'), value)
      reply(({ toolResult }) =>
        toolResult ? say(toolResult) : call('bash', { command: 'cat value', description: 'Read' }),
      )
      const sessionId = await web.createSession()
      const model = 'only-on-the-backend'
      await web.selectModel(sessionId, { provider: 'codex-local', model })
      assert.ok((await web.prompt(sessionId, 'Read it')).text.includes(value))
      assert.equal(steps()[0].body.model, model)
      assert.deepEqual([...new Set(steps()[0].tools.map((it) => it.namespace))], ['dsh'])
      assert.deepEqual(transports(), ['WS'])
      assert.ok(!existsSync(trace))
      assert.deepEqual(backend.tunnels, [])
    })

    for (const transport of ['auto', 'http']) {
      test(`on ${transport}, DSH retries a rate limit, and nobody a 401`, async () => {
        configure({ transport })
        const error = { code: 'rate_limit_exceeded', message: 'Rate limit reached' }
        const replies = [failed(error.code, error.message), { status: 429, body: { error } }]
        reply(() => replies.shift() ?? say('ok'))
        const limited = await ask()
        // On a WebSocket, Codex makes its first retry without a word, so it cannot be stopped.
        const byDsh = transport === 'http' ? 2 : 1
        assert.deepEqual([limited.text, steps().length, retries(limited)], ['ok', 3, byDsh])

        world.model.requests.length = 0
        reply(() => ({ status: 401, body: { error: { message: 'Bad token' } } }))
        const refused = await ask()
        assert.deepEqual([refused.end.error.code, retries(refused)], ['INVALID_CREDENTIAL', 0])
        // Codex reads the login again, then renews the token, before it gives up.
        assert.ok(steps().length <= 3, `${steps().length} requests`)
        assert.deepEqual(transports(), [transport === 'http' ? 'POST' : 'WS'])
      })
    }

    test('what was streamed before a silent retry is not in the answer', async () => {
      const replies = [[think('Old idea'), say('Half an ').slice(0, 2), cut]]
      reply(() => replies.shift() ?? say('A whole answer'))
      const answered = await ask()
      assert.deepEqual([answered.text, steps().length], ['A whole answer', 2])
    })

    test('a WebSocket that breaks after a call ends the step with that call alone', async () => {
      configure({ timeoutMs: 4000 })
      const run = (command) => call('bash', { command, description: 'Print' })
      reply(({ toolResult }) => {
        if (toolResult === undefined) return [run('echo first'), cut]
        return toolResult.includes('first') ? say('Done') : run('echo made up by a retry')
      })
      const { text, events } = await ask()
      assert.deepEqual(
        [text, events.filter(({ type }) => type === 'tool/call').length],
        ['Done', 1],
      )
    })

    test("a broken WebSocket gives way to HTTP on DSH's retry", async () => {
      backend.websocket = 'cut'
      const answered = await ask()
      assert.equal(answered.text, 'ok')
      assert.ok(retries(answered) <= 1)
      assert.deepEqual(transports(), ['WS', 'POST'])
      backend.requests.length = 0
      assert.equal(retries(await ask()), 0)
      assert.deepEqual(transports(), ['POST'])
    })
  })
}
