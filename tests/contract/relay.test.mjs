// What the relay route tells the sidecar, on a stand-in with the shapes of DSH 0.2's source.
import assert from 'node:assert/strict'
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { after, test } from 'node:test'
import { relayRoute } from '../../src/plugin/host/relay/index.js'

const outside = mkdtempSync(join(tmpdir(), 'dsh-codex-'))
const [root, below, extra] = ['project', 'project/src', 'extra'].map((name) => join(outside, name))
for (const folder of [below, extra]) mkdirSync(folder, { recursive: true })
after(() => rmSync(outside, { recursive: true }))

const message = (role, text, source) => ({ role, source, content: [{ type: 'text', text }] })

/** Runs one request, and gives what the sidecar was sent; `undefined` if there is no provider. */
async function sent({ services, request, enabled = true } = {}) {
  const session = { id: 's', header: { version: 4, cwd: root } }
  const policy = {
    mode: 'danger-full-access',
    workspaceRoot: root,
    additionalWritableRoots: [extra],
  }
  const all = {
    agents: { get: () => ({ session, ctx: { get: () => ({}) } }) },
    sandboxPolicy: { resolve: () => policy },
    approval: { overrideOf: () => 'ask', config: {} },
    workingDirectory: { get: () => below },
    ...services,
  }
  let adapter, call
  const llm = { registerAdapter: (_, registered) => (adapter = registered) }
  const sidecar = {
    on() {},
    request(method, params) {
      call = { method, ...params }
      return { id: 1, chunks: [{ type: 'finish', reason: { kind: 'stop' } }] }
    },
  }
  const settings = { relay: { enabled } }
  await relayRoute({ llm, get: (name) => all[name], on() {} }, { sidecar, settings })
  const messages = [message('user', 'hello', { kind: 'user' })]
  await Array.fromAsync(adapter?.stream({ sessionId: 's', messages, ...request }) ?? [])
  return call
}

test("the current directory and extra roots are passed on, but no directory beyond DSH's sandbox", async () => {
  const { cwd, level } = (await sent()).relay
  assert.deepEqual([cwd, level.writableRoots], [below, [root, extra]])
  const away = await sent({ services: { workingDirectory: { get: () => outside } } })
  assert.equal(away.relay.cwd, root)
})

test('Auto review is reported under either approval policy, and gets activity as text', async () => {
  const values = { permissions: { currentValue: 'auto' } }
  for (const policy of ['ask', 'never']) {
    const approval = { overrideOf: () => policy }
    const services = { approval, sessionProjections: { snapshot: () => ({ values }) } }
    const { level, cards } = (await sent({ services })).relay
    assert.deepEqual([level.autoReview, level.asks, cards], [true, policy === 'ask', false])
  }
})

test("DSH's prompt, tools and runtime context are not sent", async () => {
  const messages = [
    message('system', 'You are DSH.', { kind: 'system-prompt' }),
    message('user', 'hello', { kind: 'user' }),
    message('user', 'Sandbox: ...', { kind: 'runtime-context', form: 'snapshot' }),
    message('user', 'Skills: ...', { kind: 'skill-catalog', form: 'catalog' }),
    message('developer', 'A tool was added.', { kind: 'tools' }),
    message('user', 'Go on.', { kind: 'plugin:dsh-codex-setup', form: 'notice' }),
  ]
  const call = await sent({ request: { messages, tools: [{ name: 'bash' }] } })
  assert.deepEqual([call.system, call.tools], ['', []])
  assert.deepEqual(
    call.messages.map(({ content }) => content[0].text),
    ['hello', 'Go on.'],
  )
})

test('without its services a session is read-only and cannot ask', async () => {
  const { level } = (await sent({ services: { sandboxPolicy: undefined, approval: undefined } }))
    .relay
  assert.deepEqual([level.sandbox, level.asks], ['read-only', false])
})

test('a request with a purpose, or with no live session, runs contained and without tools', async () => {
  const tools = [{ name: 'bash' }]
  for (const options of [
    { request: { tools, purpose: 'auto-review' } },
    { request: { tools }, services: { agents: undefined } },
  ]) {
    const call = await sent(options)
    assert.deepEqual([call.method, call.tools], ['session.step', []])
  }
})

test('turned off, the route is not registered', async () => {
  assert.equal(await sent({ enabled: false }), undefined)
})
