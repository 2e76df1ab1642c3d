// Codex's processes and threads last for as long as something uses them, and no longer.
import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { after, beforeEach, test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { startBackend } from '../support/backend.mjs'
import { pause, say } from '../support/model.mjs'
import { descendants, survivors, until } from '../support/processes.mjs'
import { exec } from '../support/relay.mjs'
import { startRuntime } from '../support/runtime.mjs'
import { kill } from '../support/session.mjs'
import { createWorld, defaultModel } from '../support/world.mjs'

const NATIVE = { provider: 'codex-relay', model: 'gpt-5.5' }

const world = await createWorld()
after(() => world.close())
await world.install('web')
await startBackend(world, { signedIn: true })
world.patchDsh([defaultModel(NATIVE.provider, NATIVE.model)])
// The sidecar's first sweep is then as short as the later ones.
const IDLE_MS = 5000
world.write(join(world.store, 'settings.json'), JSON.stringify({ sessionIdleTimeoutMs: IDLE_MS }))
const web = await startRuntime(world, { env: { DSH_CODEX_LOG: 'trace' } })

let seen
function replies(...steps) {
  seen = []
  world.model.script = (request) =>
    request.tools.length === 0 ? say('A title') : (steps[seen.push(request) - 1] ?? say('Done.'))
}
beforeEach(() => replies())

const running = (command) => descendants(web.pid).filter((it) => it.command === command)
const inBackground = (command) => exec(command, { yield_time_ms: 250 })

test('a native turn longer than the idle limit keeps its thread and its commands', async () => {
  const session = await web.createSession()
  replies(inBackground('sleep 766'), [pause(IDLE_MS * 1.6), say('Slow.')])
  assert.equal((await web.prompt(session, 'start it')).text, 'Slow.')
  assert.equal((await web.prompt(session, 'go on')).text, 'Done.')
  assert.equal(new Set(seen.map(({ thread }) => thread)).size, 1)
  assert.equal(running('sleep 766').length, 1)
})

test('an idle thread stays while its command runs; then it ends, and so does Codex', async () => {
  await sleep(IDLE_MS * 1.4)
  assert.equal(running('sleep 766').length, 1)
  await kill(running('sleep 766'))
  await until('every Codex to end', () => web.codexes().length === 0)
  web.configure({})
})

test('looking at the account starts no Codex while one is running', async () => {
  const log = () => readFileSync(join(world.store, 'logs', 'bridge.log'), 'utf8')
  const starts = () => log().match(/starting Codex/g).length
  const session = await web.createSession()
  await web.prompt(session, 'hello')
  const before = starts()
  for (let turn = 0; turn < 3; turn++) {
    assert.equal((await web.ask('account')).identity.email, 'user@example.com')
    await web.prompt(session, 'again')
    assert.ok((await web.ask('health')).checks.every(({ failure }) => !failure))
  }
  assert.equal(starts(), before)
})

test('a conversation that DSH disposes of is forgotten, and its commands end', async () => {
  const sessionId = randomUUID()
  await web.inside('createAgent', { sessionId, cwd: world.workspace, ...NATIVE })
  replies(inBackground('sleep 767'))
  await web.prompt(sessionId, 'start it')
  const commands = running('sleep 767')
  assert.equal(commands.length, 1)
  await web.inside('disposeAgent', sessionId)
  await until('the command to end', () => survivors(commands).length === 0)
})
