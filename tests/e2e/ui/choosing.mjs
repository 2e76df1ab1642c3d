import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { ask } from '../../support/browser.mjs'
import { call, say } from '../../support/model.mjs'
import { until } from '../../support/processes.mjs'
import { echoModel, OTHER } from './stage.mjs'

export function choosing(stage) {
  const content = async (agentPreset) =>
    (await stage.web.call('agentPreset.read', { agentPreset })).content
  const onCodex = (sessionId) =>
    until('the route', async () => (await stage.routeOf(sessionId)).provider === 'codex-local')

  test('the preset is rewritten from the standard preset of this DSH', async () => {
    const standard = await content('standard')
    await until('the preset', async () => (await content('codex')).endsWith(standard))
    const { presets } = await stage.web.call('agentPreset.list')
    assert.equal(presets.find(({ id }) => id === 'codex').name, 'Codex')
  })

  test('a session created with it is on Codex from its first prompt, and no other is', async () => {
    const { web } = stage
    const bystander = await web.createSession()
    const sessionId = await web.createSession({ agentPreset: 'codex' })
    assert.match((await web.prompt(sessionId, 'Who are you?')).text, /^I am gpt-/)
    assert.equal((await stage.routeOf(sessionId)).provider, 'codex-local')
    assert.equal(await stage.presetOf(sessionId), 'standard')
    assert.deepEqual(await stage.routeOf(bystander), OTHER)
    assert.deepEqual(await stage.defaultModelSection(), {})
  })

  test('switching a blank session to it keeps the default that the user saved', async () => {
    const { web } = stage
    const sessionId = await web.createSession({ agentPreset: 'minimal' })
    await web.call('session.selectModel', { sessionId, ...OTHER })
    await web.call('agentPreset.select', { sessionId, agentPreset: 'codex' })
    await onCodex(sessionId)
    assert.match((await web.prompt(sessionId, 'Who are you?')).text, /^I am gpt-/)
    assert.equal(await stage.presetOf(sessionId), 'standard')
    assert.deepEqual(await stage.defaultModelSection(), OTHER)
  })

  test('sessions routed at the same moment leave the default alone', async () => {
    const { web } = stage
    const types = ['session', 'default', 'relay', 'default']
    const sessions = await Promise.all(types.map(() => web.createSession()))
    await Promise.all(types.map((type, at) => ask(web, 'route', { sessionId: sessions[at], type })))
    const routes = await Promise.all(sessions.map((sessionId) => stage.routeOf(sessionId)))
    assert.deepEqual(
      routes.map(({ provider }) => provider),
      ['codex-local', 'other', 'codex-relay', 'other'],
    )
    assert.deepEqual(await stage.defaultModelSection(), OTHER)
  })

  test('the picker keeps the preset, and refuses a session that has started', async () => {
    const { web } = stage
    const sessionId = await web.createSession({ agentPreset: 'minimal' })
    await ask(web, 'route', { sessionId, type: 'session' })
    assert.match((await web.prompt(sessionId, 'Who are you?')).text, /^I am gpt-/)
    assert.equal(await stage.presetOf(sessionId), 'minimal')
    await assert.rejects(ask(web, 'route', { sessionId, type: 'default' }), /already started/)
    const unknown = { sessionId: `session-${randomUUID()}`, type: 'session' }
    await assert.rejects(ask(web, 'route', unknown), /not found/)
  })

  test('the subagent of a Codex session is on Codex too', async (t) => {
    const { web, world } = stage
    t.after(() => (world.model.script = echoModel))
    const task = { description: 'Ask', prompt: 'Child: who are you?', run_in_background: false }
    world.model.script = (request) => {
      if (request.toolResult) return say(request.toolResult)
      const isParent = request.tools.length > 0 && request.userTexts.includes('Delegate.')
      return isParent ? call('subagent', task) : echoModel(request)
    }
    const sessionId = await web.createSession({ agentPreset: 'codex' })
    assert.match((await web.prompt(sessionId, 'Delegate.')).text, /I am gpt-/)
  })

  test('the channel takes no command, path, environment or bypass', async () => {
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
      await assert.rejects(ask(stage.web, method, params), reason)
    }
    assert.ok(!existsSync(join(stage.world.store, 'settings.json')))
  })
}
