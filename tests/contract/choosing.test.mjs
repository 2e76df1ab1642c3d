// The preset, routing and the page's channel, against hosts shaped as DSH 0.2's source describes.
import assert from 'node:assert/strict'
import { EventEmitter } from 'node:events'
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { test } from 'node:test'
import { channel } from '../../src/plugin/host/channel.js'
import { selectRoute } from '../../src/plugin/host/generations.js'
import { writePresetFolder } from '../../src/plugin/host/preset-folder.js'
import { until } from '../support/processes.mjs'

const DEFAULT = { provider: 'deepseek', model: 'chat' }
const CODEX = { provider: 'codex-local', model: 'gpt' }
const PLUGINS = [{ id: 'tool-bash', disabled: { __jsExpr: 'process.platform' } }]

/** `late` has `agent.model`; earlier releases select through the session controller. */
async function host02({ late = true, without, standing = DEFAULT, settings: own, taken } = {}) {
  const [agents, cold, hooks, routes, offered] = Array.from({ length: 5 }, () => new Map())
  const [cleanups, warnings, rows] = [[], [], []]
  const record = (agent, route) => agent.session.append('model/selection', route)
  const services = {
    agents: { get: (id) => agents.get(id), list: () => [...agents.values()] },
    agentDefaultModel: { currentSelection: () => standing },
    loader: {
      entries: () => rows.values(),
      // The row of `standard` may load after ours.
      await: async () => rows.push({ options: { config: { id: 'standard', plugins: PLUGINS } } }),
    },
    agentPresets: {
      async register(preset) {
        if (taken) throw new Error(`Duplicate agent preset: ${preset.id}`)
        offered.set(preset.id, preset)
        return async () => offered.delete(preset.id)
      },
      composedPreset: (scope) => scope.preset,
      recompose: async (scope, id) => (scope.preset = id),
    },
    sessionController: {
      agents: late ? {} : { selectForNextRequest: record },
      resolveAgent: async (id) =>
        cold.has(id) ? { agent: cold.get(id) } : { error: new Error(`no session "${id}"`) },
    },
    connection: {
      rpc: { handle: () => assert.fail('cannot get property "webServer" without inject') },
      fetch: { register: (route) => routes.set(route.path, route) },
    },
  }
  delete services[without]
  const ctx = {
    get: (name) => services[name],
    inject: (names, start) => names.every((name) => services[name]) && start(ctx),
    effect: (start) => cleanups.push(start()),
    on: (event, listener) => hooks.set(event, listener),
    logger: { warn: (message) => warnings.push(message) },
  }
  const settings = { ...CODEX, model: null, preset: 'codex', relay: { enabled: true }, ...own }
  const models = { list: async () => [{ id: settings.model ?? CODEX.model }] }
  await channel(ctx, { settings, models, sidecar: { call: async () => settings } })
  if (services.agentPresets) {
    await until('the preset', () => hooks.has('agent/created') || warnings.length > 0)
  }

  function agent(preset, { header = {}, started, home = agents } = {}) {
    const log = []
    const append = (type, data) => log.push([type, data])
    const session = { header, append, requestHeader: () => started && { config: started } }
    const made = { id: `s${agents.size + cold.size}`, ctx: { preset }, options: {}, session, log }
    if (late) made.model = { select: (route) => record(made, route) }
    home.set(made.id, made)
    return made
  }

  const post = (body, type = 'application/json') => {
    const init = { method: 'POST', headers: { 'content-type': type }, body }
    return routes
      .get('/api/dsh-codex')
      .fetch(new Request('http://dsh.internal/api/dsh-codex', init))
  }
  async function ask(method, params) {
    const request = { type: 'client-request', rpcId: '7', payload: { method, params } }
    const { result, ...envelope } = await (await post(JSON.stringify(request))).json()
    assert.deepEqual([envelope, result.ok], [{ type: 'server-response', rpcId: '7' }, true])
    return result.value
  }
  return { agent, ask, cleanups, cold, hooks, models, offered, post, routes, warnings }
}

const HANDED_OVER = ['agent-preset/selected', { agentPreset: 'standard' }]

test("the preset has the host's own standard plugins, and goes with the plugin", async () => {
  const { offered, cleanups } = await host02()
  assert.equal(offered.get('codex').plugins, PLUGINS)
  for (const cleanup of cleanups) await cleanup()
  assert.equal(offered.size, 0)
})

for (const [name, late] of [
  ['0.1.7 to 0.2.1-alpha.4', false],
  ['after 0.2.1-alpha.4', true],
]) {
  test(`${name}: a new session is routed and handed over before creation ends`, async () => {
    const { agent, hooks } = await host02({ late })
    const [ours, theirs] = [agent('codex'), agent('minimal')]
    for (const agent of [ours, theirs]) await hooks.get('agent/created')({ agent })
    assert.deepEqual(ours.log, [HANDED_OVER, ['model/selection', CODEX]])
    assert.equal(ours.ctx.preset, 'standard')
    assert.deepEqual(theirs.log, [])
  })

  test(`${name}: a switch writes nothing from inside the event, and holds the step`, async () => {
    const { agent: make, hooks } = await host02({ late })
    const agent = make('codex')
    hooks.get('agent-preset/selected')(agent.id, 'codex')
    assert.deepEqual(agent.log, [])
    const seen = await hooks.get('system-prompt/assemble')({}, { agent }, () => [...agent.log])
    assert.deepEqual(seen, [HANDED_OVER, ['model/selection', CODEX]])
  })

  test(`${name}: the picker resumes a cold session and keeps its preset`, async () => {
    const { agent: make, ask, cold } = await host02({ late })
    const agent = make('minimal', { home: cold })
    for (const type of ['relay', 'default']) await ask('route', { sessionId: agent.id, type })
    assert.deepEqual(agent.log, [
      ['model/selection', { provider: 'codex-relay', model: 'gpt' }],
      ['model/selection', DEFAULT],
    ])
    const { failure } = await ask('route', { sessionId: 'gone', type: 'session' })
    assert.equal(failure.message, 'no session "gone"')
  })
}

test('a started session with the preset is handed over and keeps its route', async () => {
  const { agent: make, hooks } = await host02()
  const [agent, child] = [
    make('codex', { started: DEFAULT }),
    make('codex', { header: { origin: 'subagent' } }),
  ]
  for (const it of [agent, child]) await hooks.get('agent/created')({ agent: it })
  assert.deepEqual([agent.log, child.log], [[HANDED_OVER], []])
  const request = { ...DEFAULT }
  assert.equal(await hooks.get('agent/request')({ agent: child }, () => request), request)
})

test('a failure never fails the creation, and the first step tries again', async () => {
  const { agent: make, hooks, models } = await host02()
  const { list } = models
  models.list = () => Promise.reject(new Error('no Codex'))
  const [repaired, broken] = [make('codex'), make('codex')]
  for (const agent of [repaired, broken]) await hooks.get('agent/created')({ agent })
  const step = (agent) => hooks.get('system-prompt/assemble')({}, { agent }, () => {})
  await assert.rejects(step(broken), /stays on `chat`\. no Codex/)
  models.list = list
  await step(repaired)
  assert.deepEqual(repaired.log.at(-1), ['model/selection', CODEX])
})

test('a default already on Codex is kept, unless the setting `model` names another', async () => {
  const standing = { provider: 'codex-local', model: 'last', reasoningEffort: 'high' }
  for (const [model, expected] of [
    [null, standing],
    ['named', { provider: 'codex-local', model: 'named' }],
  ]) {
    const { agent, ask } = await host02({ standing, settings: { model } })
    const { value } = await ask('route', { sessionId: agent('standard').id, type: 'session' })
    assert.deepEqual(value, expected)
  }
})

test("someone else's preset of the same name is left alone", async () => {
  const { hooks, warnings } = await host02({ taken: true })
  assert.match(warnings[0], /Duplicate agent preset/)
  assert.ok(!hooks.has('agent/created'))
})

test('the native route is neither offered nor set when it is turned off', async () => {
  const { agent, ask } = await host02({ settings: { relay: { enabled: false } } })
  assert.equal((await ask('state')).value.providers.relay, null)
  const { failure } = await ask('route', { sessionId: agent('standard').id, type: 'relay' })
  assert.match(failure.message, /turned off/)
})

test('the channel is one buffered POST route that checks its own input', async () => {
  const { post, routes } = await host02()
  const { methods, requestBody } = routes.get('/api/dsh-codex')
  assert.deepEqual([methods, requestBody], [['POST'], 'buffered'])
  assert.equal((await post('{"rpcId":"1"}', 'text/plain')).status, 415)
  for (const body of ['{', 'null', '{"rpcId":1}']) assert.equal((await post(body)).status, 400)
})

test('without any one optional service, the rest starts', async () => {
  for (const without of ['agents', 'agentPresets', 'agentDefaultModel', 'loader']) {
    const { ask } = await host02({ without })
    assert.equal((await ask('state')).value.providers.session, 'codex-local', without)
  }
  assert.ok((await host02({ without: 'connection' })).offered.has('codex'))
  const { agent, ask } = await host02({ late: false, without: 'sessionController' })
  const { failure } = await ask('route', { sessionId: agent('standard').id, type: 'session' })
  assert.match(failure.message, /no way to choose a model/)
})

test('on 0.1, a default that the user changes during the selection stays', async () => {
  const mine = { provider: 'deepseek', model: 'mine' }
  for (const [writes, expected] of [
    [[CODEX], DEFAULT],
    [[mine, CODEX], mine],
    [[CODEX, mine], mine],
  ]) {
    const events = new EventEmitter()
    const section = { ns: 'agent-default-model', user: DEFAULT, revision: 0 }
    async function replace(ns, user) {
      Object.assign(section, { user, revision: section.revision + 1 })
      events.emit('settings/document-updated', ns)
    }
    async function selectModel() {
      for (const route of writes) await replace(section.ns, route)
      return { result: { ok: true, value: { selected: CODEX } } }
    }
    const services = {
      settings: { describe: () => [{ ...section }], replace },
      apiProxy: { sessions: { selectModel } },
    }
    const on = (event, listener) =>
      events.on(event, listener) && (() => events.off(event, listener))
    await selectRoute({ get: (name) => services[name], on }, { id: 's' }, CODEX)
    assert.deepEqual(section.user, expected)
  }
})

test("on 0.1, a user's own preset folder is never overwritten", async (t) => {
  const root = mkdtempSync(join(tmpdir(), 'dsh-codex-'))
  t.after(() => rmSync(root, { recursive: true }))
  const path = join(root, 'codex', 'agent.cordis.yml')
  mkdirSync(join(root, 'codex'))
  writeFileSync(path, '- name: mine\n')
  const presets = { roots: [{ path: root, trust: 'user' }], list: () => [{ id: 'codex', path }] }
  await assert.rejects(writePresetFolder(presets, 'standard', { id: 'codex' }), /already a preset/)
  await assert.rejects(writePresetFolder(presets, 'standard', { id: '../x' }), /not a preset id/)
  assert.equal(readFileSync(path, 'utf8'), '- name: mine\n')
})
