// The picker, the preset and DSH's defaults, through the calls that DSH's page makes.
import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { existsSync, readFileSync, renameSync } from 'node:fs'
import { join } from 'node:path'
import { after, before, describe, test } from 'node:test'
import { call, say } from '../support/model.mjs'
import { until } from '../support/processes.mjs'
import { runAndRepeat } from '../support/round-trip.mjs'
import { ours, profileOf } from '../support/setup.mjs'
import { defaultModel, OTHER, otherProvider } from '../support/world.mjs'
import { echoModel, Stage } from './ui/stage.mjs'

const CODEX = { provider: 'codex-local', model: 'gpt-5.5' }
const stage = new Stage()
before(() => stage.open())
after(() => stage.world.close())

const who = async (sessionId) => (await stage.web.prompt(sessionId, 'Who are you?')).text
const route = (sessionId, type) => stage.web.ask('route', { sessionId, type })
const patchFile = () => join(profileOf(stage.world).dir, 'cordis.patch.yml')
const onCodex = (sessionId) =>
  until('the route', async () => (await stage.routeOf(sessionId)).provider === 'codex-local')
const selectPreset = (agentId, agentPreset) =>
  stage.web.call('agentPresets/select', { agentId, agentPreset })

test('the channel takes no command, path, environment or bypass, and only from the page', async () => {
  const { web, world } = stage
  const bypass = 'dangerously-bypass-approvals-and-sandbox'
  const set = (key, value) => ['settings.set', { key, value }]
  for (const [[method, params], reason] of [
    [['session.step', {}], /may not ask/],
    [['constructor', {}], /may not ask/],
    [['account', { command: 'codex' }], /does not accept this `command`/],
    [['login.start', { method: 'apiKey' }], /does not accept this `method`/],
    [['route', { type: 'session' }], /does not accept this `sessionId`/],
    [set('env', { PATH: '.' }), /does not accept this `value`/],
    [set('command', 'codex'), /cannot be changed/],
    [set('proxy', 'http://proxy.example'), /cannot be changed/],
    [set('relay.permissionMode', bypass), /only in a file/],
    [set('timeoutMs', 0), /bad setting `timeoutMs`/],
  ]) {
    await assert.rejects(web.ask(method, params), reason)
  }
  assert.ok(!existsSync(join(world.store, 'settings.json')))

  async function status(body, headers) {
    const json = { 'content-type': 'application/json', cookie: web.cookie }
    const request = { method: 'POST', body, headers: { ...json, ...headers } }
    return (await fetch(`${web.origin}/api/dsh-codex`, request)).status
  }
  assert.equal(await status('{"rpcId":"1"}', { cookie: '' }), 401)
  assert.equal(await status('{"rpcId":"1"}', { 'content-type': 'text/plain' }), 415)
  for (const body of ['{', 'null', '{"rpcId":1}']) assert.equal(await status(body), 400)
})

describe('the preset', () => {
  test('puts its session on Codex from the first prompt, and no other', async () => {
    const bystander = await stage.web.createSession()
    const sessionId = await stage.web.createSession({ agentPreset: 'codex' })
    assert.match(await who(sessionId), /^I am gpt-/)
    assert.equal(await stage.presetOf(sessionId), 'standard')
    assert.deepEqual(await stage.routeOf(bystander), OTHER)
  })

  test('has every tool of the standard preset, however the session came by it', async () => {
    const { web, world } = stage
    async function toolsOf(sessionId) {
      assert.match(await who(sessionId), /^I am gpt-/)
      const { tools } = world.model.requests.findLast(({ tools }) => tools.length > 0)
      return tools.map(({ name }) => name)
    }
    const standard = await web.createSession()
    await route(standard, 'session')
    const expected = await toolsOf(standard)
    assert.ok(expected.includes('subagent'))
    assert.deepEqual(await toolsOf(await web.createSession({ agentPreset: 'codex' })), expected)
    for (const agentPreset of ['standard', 'minimal', 'ptc']) {
      const sessionId = await web.createSession({ agentPreset })
      await selectPreset(sessionId, 'codex')
      assert.deepEqual(await toolsOf(sessionId), expected, agentPreset)
    }
  })

  test("puts the session's subagents on Codex too", async (t) => {
    const { web, world } = stage
    t.after(() => (world.model.script = echoModel))
    const task = { description: 'Ask', prompt: 'Child: who are you?' }
    world.model.script = (request) => {
      if (request.toolResult) return say(request.toolResult)
      const isParent = request.tools.length > 0 && request.userTexts.includes('Delegate.')
      return isParent ? call('subagent', task) : echoModel(request)
    }
    const sessionId = await web.createSession({ agentPreset: 'codex' })
    await web.prompt(sessionId, 'Delegate.')
    const isChild = ({ userTexts }) => userTexts.some((text) => text.startsWith(task.prompt))
    const { body } = await until('the subagent', () => world.model.requests.find(isChild))
    assert.match(body.model, /^gpt-/)
  })

  test('keeps a first prompt that Codex could not start for, and gives it to nobody else', async () => {
    const { web, world, backend } = stage
    const seen = web.notices.length
    world.write(join(world.codexHome, 'config.toml'), 'model = ')
    await stage.menuIsTold(seen)
    const sessionId = await web.createSession({ agentPreset: 'codex' })
    world.model.requests.length = 0
    const { end } = await web.prompt(sessionId, 'The word is quince')
    assert.match(end.error.message, /config\.toml/)
    assert.deepEqual(world.model.requests, [])

    backend.configureCodex()
    assert.match(await who(sessionId), /^I am gpt-/)
    const { userTexts } = world.model.requests.findLast(({ tools }) => tools.length > 0)
    assert.ok(userTexts.includes('The word is quince'))
  })
})

describe('the picker', () => {
  test('keeps the preset, and refuses a session that has started', async () => {
    const sessionId = await stage.web.createSession({ agentPreset: 'minimal' })
    await route(sessionId, 'session')
    assert.match(await who(sessionId), /^I am gpt-/)
    assert.equal(await stage.presetOf(sessionId), 'minimal')
    await assert.rejects(route(sessionId, 'default'), /already started/)
    await assert.rejects(route(`session-${randomUUID()}`, 'session'), /not found/)
  })

  test('gives a prompt to Codex while the list of models is still on its way', async () => {
    await stage.boot()
    const { web } = stage
    const release = stage.holdModels()
    const [sent, regretted] = [await web.createSession(), await web.createSession()]
    const routing = [route(sent, 'session'), route(regretted, 'relay')]
    await onCodex(sent)
    await web.send(sent, 'Who are you?')
    await route(regretted, 'default')
    release()
    await Promise.all(routing)
    assert.match((await web.turnEnd(sent)).text, /^I am gpt-/)
    assert.match((await stage.routeOf(sent)).model, /^gpt-/)
    assert.deepEqual(await stage.routeOf(regretted), OTHER)
  })
})

describe("DSH's default model", () => {
  test('is left alone by the menu of a session that we put on Codex, after a restart too', async () => {
    const picked = await stage.web.createSession()
    await route(picked, 'session')
    const preset = await stage.web.createSession({ agentPreset: 'codex' })
    await who(preset)
    for (const reasoningEffort of ['high', 'low']) {
      for (const sessionId of [picked, preset]) {
        for (const provider of ['codex-relay', 'codex-local']) {
          await stage.web.selectModel(sessionId, { ...CODEX, provider, reasoningEffort })
        }
        assert.deepEqual(await stage.routeOf(sessionId), CODEX)
      }
      assert.deepEqual(await stage.defaultRoute(), OTHER)
      await stage.boot()
    }
    assert.deepEqual(await route(picked, 'default'), OTHER)
  })

  test('follows a choice of Codex in the menu, and "DSH default" still leads back', async () => {
    await stage.makeDefault(CODEX)
    await stage.boot()
    assert.equal(await who(await stage.web.createSession()), 'I am gpt-5.5.')
    const sessionId = await stage.web.createSession()
    await route(sessionId, 'default')
    assert.equal(await who(sessionId), 'I am plain.')
    assert.deepEqual(await stage.defaultRoute(), CODEX)
  })

  test('gives way to "Model for new sessions"', async () => {
    const { web } = stage
    await web.ask('settings.set', { key: 'model', value: 'gpt-5.6-luna' })
    assert.equal(await who(await web.createSession()), 'I am gpt-5.6-luna.')
    assert.equal((await stage.defaultRoute()).model, 'gpt-5.6-luna')
    await web.ask('settings.set', { key: 'model', value: null })
    assert.equal(await who(await web.createSession()), 'I am gpt-5.5.')
  })

  test('is the earlier one while the plugin is off, and after a choice in the menu', async () => {
    await stage.switchPlugin(false)
    assert.equal(await who(await stage.web.createSession()), 'I am plain.')
    await stage.switchPlugin(true)
    await until('Codex', async () => (await stage.defaultRoute()).provider === CODEX.provider)
    await stage.makeDefault(OTHER)
    await stage.boot()
    assert.deepEqual(await stage.defaultRoute(), OTHER)
  })

  test('stays as a patch above the profile has fixed it', async () => {
    await stage.boot([defaultModel(OTHER.provider, 'fixed')])
    await stage.web.selectModel(await stage.web.createSession(), CODEX)
    assert.equal((await stage.defaultRoute()).model, 'fixed')
  })

  test('may name Codex in a file, and "DSH default" is then what DSH came with', async () => {
    await stage.boot([defaultModel()])
    assert.match((await route(await stage.web.createSession(), 'default')).provider, /^deepseek/)
  })
})

test("DSH's menu is told of a sign-in, a refresh, a setting and a mended config.toml", async () => {
  await stage.boot()
  const { web, world, backend } = stage
  async function listedAfter(change) {
    const seen = web.notices.length
    await change()
    await stage.menuIsTold(seen)
    const { groups } = await web.call('session/modelCatalog')
    return groups.find(({ id }) => id === 'codex-local')?.models.map(({ id }) => id) ?? []
  }
  const offer = (slug) => (backend.editCatalog = (all) => [...all, { ...all[0], slug }])
  await web.call('session/modelCatalog')

  offer('for-another')
  backend.email = 'another@example.com'
  assert.ok((await listedAfter(backend.signIn)).includes('for-another'))
  offer('just-released')
  assert.ok((await listedAfter(() => web.ask('models.refresh'))).includes('just-released'))
  const config = join(world.codexHome, 'config.toml')
  assert.deepEqual(await listedAfter(() => world.write(config, 'model = ')), [])
  const mend = () => backend.configureCodex({ top: 'model = "my-own"' })
  assert.equal((await listedAfter(mend))[0], 'my-own')
  assert.notEqual((await listedAfter(backend.configureCodex))[0], 'my-own')
})

test('a turn that the off switch ends is told so, on both routes', async (t) => {
  const { web, world } = stage
  t.after(() => (world.model.script = echoModel))
  world.model.script = () => [say('Halfway').slice(0, 2), new Promise(() => {})]
  for (const type of ['session', 'relay']) {
    const sessionId = await web.createSession()
    await route(sessionId, type)
    await web.send(sessionId, 'Begin')
    await until('the reply', () => web.hasShown(sessionId, 'Halfway'))
    await stage.switchPlugin(false)
    const { message } = (await web.turnEnd(sessionId)).end.error
    assert.match(message, /switched off or reloaded/)
    assert.doesNotMatch(message, /repair/)
    await stage.switchPlugin(true)
    await until('the plugin', () => web.ask('state').catch(() => {}))
  }
})

test('the off switch during a native command leaves no tool of ours to the next model', async (t) => {
  const { web, world } = stage
  t.after(() => (world.model.script = echoModel))
  world.model.script = runAndRepeat('sleep 600')
  const sessionId = await web.createSession()
  await route(sessionId, 'relay')
  await web.send(sessionId, 'Begin')
  await until('the command', () => web.hasShown(sessionId, '"tool/call"'))
  await stage.switchPlugin(false)
  await web.turnEnd(sessionId)
  world.model.script = echoModel
  await web.selectModel(sessionId, OTHER)
  assert.equal(await who(sessionId), 'I am plain.')
  const { tools } = world.model.requests.findLast(({ tools }) => tools.length > 0)
  assert.deepEqual(
    tools.filter(({ name }) => name.startsWith('codex_')),
    [],
  )
  await stage.switchPlugin(true)
  await until('the plugin', () => web.ask('state').catch(() => {}))
})

describe("as DSH's default, the preset", () => {
  const makeDefault = (selectedDefault) =>
    stage.web.call('settings/update', { ns: 'agent-preset-registry', patch: { selectedDefault } })
  const defaultPreset = async () =>
    (await stage.web.call('agentPresets/list')).presets.find(({ isDefault }) => isDefault)?.id

  async function assertEarlierDefaultsServe(preset) {
    const sessionId = await stage.web.createSession()
    assert.deepEqual(
      [await who(sessionId), await stage.presetOf(sessionId)],
      ['I am plain.', preset],
    )
  }

  test('lasts through a restart, and gives way to the next choice', async () => {
    await makeDefault('ptc')
    await makeDefault('codex')
    await stage.boot()
    assert.equal(await defaultPreset(), 'codex')
    assert.match(await who(await stage.web.createSession()), /^I am gpt-/)
    await makeDefault('ptc')
    assert.equal(await defaultPreset(), 'ptc')
  })

  test('yields to the earlier one when the plugin is switched off', async () => {
    await makeDefault('codex')
    await stage.switchPlugin(false)
    await assertEarlierDefaultsServe('ptc')
    await stage.boot()
    await assertEarlierDefaultsServe('ptc')
    await stage.switchPlugin(true)
    await until('the preset', async () => (await defaultPreset()) === 'codex')
  })

  test('yields when the plugin cannot even load', async (t) => {
    const entry = join(profileOf(stage.world).package, 'installation.json')
    renameSync(entry, `${entry}.away`)
    t.after(() => renameSync(`${entry}.away`, entry))
    await stage.boot()
    await assertEarlierDefaultsServe('ptc')
  })

  test("is taken over from a profile that names it, so that DSH's Remove does no harm", async () => {
    const { world } = stage
    await stage.web.stop()
    const row = {
      id: 'agent-preset-registry',
      config: { default: 'standard', selectedDefault: 'codex' },
    }
    const rows = [defaultModel(OTHER.provider, OTHER.model), otherProvider(world), row]
    world.write(patchFile(), JSON.stringify(rows))
    await stage.boot()
    await until(
      'the row to go',
      () => !readFileSync(patchFile(), 'utf8').includes('selectedDefault'),
    )
    await until('the preset', async () => (await defaultPreset()) === 'codex')
    const earlier = await stage.web.createSession()
    assert.match(await who(earlier), /^I am gpt-/)

    await stage.web.call('pluginManager/removeBundle', { name: ours })
    assert.ok(!profileOf(world).bundles().includes(ours))
    await assertEarlierDefaultsServe('standard')
    await stage.boot()
    await assertEarlierDefaultsServe('standard')
    await stage.web.selectModel(earlier, OTHER)
    assert.equal(await who(earlier), 'I am plain.')
  })
})
