// Codex mode in the real DSH, on one of DSH's own providers and with the sidecar deleted.
import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { readdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { after, before, test } from 'node:test'
import { call, failed, say, think } from '../support/model.mjs'
import { until } from '../support/processes.mjs'
import { startWeb } from '../support/web.mjs'
import { createWorld, defaultModel, OTHER, otherProvider } from '../support/world.mjs'

let world, web
const boot = async () => (web = await startWeb(world))

before(async () => {
  world = await createWorld()
  await world.install('web')
  const bundle = join(world.dshHome, 'profiles', 'web', 'node_modules', 'dsh-codex-setup')
  rmSync(JSON.parse(readFileSync(join(bundle, 'installation.json'))).sidecar)
  world.patchDsh([defaultModel(OTHER.provider, OTHER.model), otherProvider(world)])
  await boot()
})
after(() => world.close())

/** Scripts the chat requests that follow, and returns the list that collects them. */
function replies(...steps) {
  const seen = []
  world.model.script = (request) => {
    if (request.tools.length === 0) return say('A title')
    const step = steps[seen.push(request) - 1] ?? say('Done.')
    return typeof step === 'function' ? step(request) : step
  }
  return seen
}

const use = (name, args) => call(name, args, { namespace: undefined, id: `fc_${randomUUID()}` })
const bash = (command) => use('bash', { command, description: 'A command' })
const plan = (...statuses) =>
  use('todo_write', { todos: statuses.map((status, step) => ({ content: `s${step}`, status })) })
const guided = (request) => JSON.stringify(request.body.input).includes('Codex mode is on.')
const ofType = (events, wanted) => events.filter(({ type }) => type === wanted)
const steers = ({ events }) =>
  ofType(events, 'user/message').filter(({ data }) => data.source.kind === 'plugin:dsh-codex-setup')
const logged = async (sessionId, type) =>
  ofType(await web.history(sessionId), type).map(({ data }) => data)
const preset = async (sessionId) => (await logged(sessionId, 'permission/preset')).at(-1).preset
const firstMessage = ({ events }) => ofType(events, 'assistant/message')[0].data.message
const switchTo = async (sessionId, word) =>
  (await web.command(sessionId, `/codex-mode ${word}`)).result

let first

test('it is off by default and then changes nothing', async () => {
  first = await web.createSession()
  const seen = replies(plan('pending'))
  const turn = await web.prompt(first, 'make a plan')
  assert.deepEqual(
    firstMessage(turn).content.map(({ type }) => type),
    ['tool-call'],
  )
  assert.equal(seen.length, 2)
  assert.ok(!guided(seen[0]))
  assert.equal(await preset(first), 'workspace-write')
})

test('the command reaches live sessions and forks, and leaves their permissions alone', async () => {
  const fork = (await web.session('fork', { sessionId: first })).sessionId
  const other = await web.createSession()
  assert.equal((await switchTo(other, 'maybe')).kind, 'error')
  assert.match((await switchTo(other, ' ON ')).text, /^On/)
  for (const session of [first, fork, other]) {
    assert.equal(await preset(session), 'codex-workspace-write')
    assert.deepEqual(await logged(session, 'sandbox/mode'), [{ mode: 'workspace-write' }])
    assert.deepEqual(await logged(session, 'approval/policy'), [{ policy: 'ask' }])
  }
  const seen = replies()
  await web.prompt(fork, 'hello there')
  assert.ok(guided(seen[0]))

  for (const level of ['read-only', 'danger-full-access']) {
    await web.command(other, `/permission ${level}`)
    await until(`codex-${level}`, async () => (await preset(other)) === `codex-${level}`)
    assert.equal((await web.projections(other)).permissions.currentValue, level)
  }
  assert.doesNotMatch(JSON.stringify(await web.call('permissionPresets/catalog')), /codex/)
})

test('a silent tool call is stored with a line before it, and replay state survives', async () => {
  const seen = replies([think('hm', 'sealed-reasoning'), bash('echo `date` > out.txt')])
  const turn = await web.prompt(await web.createSession(), 'write the date down')
  const { content, source } = firstMessage(turn)
  assert.deepEqual(
    content.map(({ type }) => type),
    ['reasoning', 'text', 'tool-call'],
  )
  assert.equal(content[1].text, 'Running `echo date > out.txt`.')
  assert.equal(source.replayState.blocks.length, 3)
  assert.ok(seen[1].history.some((item) => item.encrypted_content === 'sealed-reasoning'))
  const types = turn.events.map(({ type }) => type)
  assert.ok(types.indexOf('assistant/message') < types.indexOf('tool/call'))
  assert.ok(readdirSync(world.workspace).includes('out.txt'))
})

test("the line is in the user's language, and the model's own words get none", async () => {
  const session = await web.createSession()
  replies(use('read', { file_path: join(world.workspace, 'out.txt') }))
  const silent = await web.prompt(session, '看看 out.txt 里有什么')
  assert.equal(firstMessage(silent).content[0].text, '正在读取 `out.txt`。')
  replies([say('Let me look.'), bash('ls')])
  const { content } = firstMessage(await web.prompt(session, 'now list the files'))
  assert.deepEqual(
    content.map((block) => block.text ?? block.name),
    ['Let me look.', 'bash'],
  )
})

test('a turn is steered on while its plan advances', async () => {
  const seen = replies(
    plan('in_progress', 'pending'),
    say('I have a plan.'),
    plan('completed', 'in_progress'),
    say('One down.'),
    plan('completed', 'completed'),
    say('All done.'),
  )
  const turn = await web.prompt(first, 'do both steps')
  assert.equal(turn.text, 'All done.')
  assert.deepEqual(
    steers(turn).map(({ data }) => data.source.summary),
    ['Codex mode: continuing the plan (2 left)', 'Codex mode: continuing the plan (1 left)'],
  )
  assert.match(seen[4].userTexts.join('\n'), /unfinished steps\.\n- s1\n/)
})

test('steering stops at a stalled plan, and never follows a question, error or cancel', async () => {
  const session = await web.createSession()
  const cancel = () => {
    web.cancel(session)
    return [new Promise(() => {})]
  }
  for (const [reply, count, end] of [
    [say('I am stuck.'), 1, 'completed'],
    [say('Which one do you want?\n\n1. This\n2. That'), 0, 'completed'],
    [failed('invalid_prompt'), 0, 'error'],
    [cancel, 0, 'aborted'],
  ]) {
    replies(plan('pending'), reply)
    const turn = await web.prompt(session, 'do the step')
    assert.deepEqual([steers(turn).length, turn.end.kind], [count, end])
  }
})

test('a subagent is left alone', async () => {
  const task = { description: 'Look', prompt: 'look around' }
  const seen = { parent: [], child: [] }
  world.model.script = (request) => {
    if (request.tools.length === 0) return say('A title')
    const isParent = request.userTexts.includes('delegate it')
    const count = seen[isParent ? 'parent' : 'child'].push(request)
    return count > 1 ? say('Done.') : isParent ? use('subagent', task) : bash('true')
  }
  await web.prompt(await web.createSession(), 'delegate it')
  await until('the subagent to report', () => seen.child.length === 2)
  assert.deepEqual([seen.parent.every(guided), seen.child.some(guided)], [true, false])
  assert.ok(!JSON.stringify(seen.child[1].history).includes('Running `'))
})

test('the switch survives a restart, and off restores the plain name', async () => {
  await web.stop()
  await boot()
  const seen = replies()
  await web.prompt(first, 'still there?')
  await switchTo(first, 'off')
  assert.equal(await preset(first), 'workspace-write')
  await web.prompt(first, 'and now?')
  assert.deepEqual(seen.map(guided), [true, false])
  await switchTo(first, 'on')
})

test('a steered session resumes after removal', async () => {
  await web.stop()
  assert.equal((await world.setup(['remove', '--profile', 'web'])).code, 0)
  await boot()
  assert.equal(await preset(first), 'codex-workspace-write')
  replies()
  assert.equal((await web.prompt(first, 'go on')).text, 'Done.')
})
