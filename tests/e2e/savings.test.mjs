// What spares the user's quota: one cache key for a conversation, several calls in one response,
// and a small model for small jobs.
import assert from 'node:assert/strict'
import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { after, before, test } from 'node:test'
import { startAppServer } from '../support/app-server.mjs'
import { startBackend } from '../support/backend.mjs'
import { call, isCompaction, passOn, say, think } from '../support/model.mjs'
import { descendants, until } from '../support/processes.mjs'
import { exec } from '../support/relay.mjs'
import { readToken } from '../support/round-trip.mjs'
import { kill } from '../support/session.mjs'
import { report } from '../support/setup.mjs'
import { startWeb } from '../support/web.mjs'
import { createWorld, defaultModel } from '../support/world.mjs'

const FILES = ['a', 'b', 'c', 'd', 'e']
const SMALL = 'gpt-6-luna'
const refusal = (message) => ({ status: 400, body: { error: { message } } })
let world, web

before(async () => {
  world = await createWorld()
  await startBackend(world, { signedIn: true })
  await world.install('web')
  world.patchDsh([defaultModel()])
  for (const name of FILES)
    world.write(join(world.workspace, name), `${name} is long. `.repeat(600))
  web = await startWeb(world)
})
after(() => world.close())

async function restart(stop = () => web.stop()) {
  await stop()
  web = await startWeb(world)
}

/** Starts a session, and gives it with the requests that follow, titles aside. */
async function begin(provider, model, script) {
  const [id, seen] = [await web.createSession(), []]
  // Not the model's default, which would hide what Codex does for any other.
  await web.selectModel(id, { provider, model, reasoningEffort: 'high' })
  world.model.script = (request) => {
    if (request.tools.length === 0) return say('A title')
    seen.push(request)
    return script(request)
  }
  return { id, seen }
}

function readFiles({ tools, toolResult, userTexts }) {
  if (userTexts.findLast((text) => /^(Read|Wait)/.test(text)) === 'Wait')
    return [new Promise(() => {})]
  if (toolResult !== undefined) return [think('Enough.', 'sealed'), say('Read.')]
  const isNative = tools.every(({ name }) => name !== 'read')
  return [
    think('Look.', 'sealed'),
    isNative ? exec('cat a b') : FILES.flatMap((file_path) => call('read', { file_path })),
  ]
}

function storedThreads() {
  const folder = join(world.codexHome, 'sessions')
  const files = existsSync(folder) ? readdirSync(folder, { recursive: true }) : []
  return files.filter((name) => name.endsWith('.jsonl'))
}

for (const provider of ['codex-local', 'codex-relay']) {
  test(`${provider}: a conversation keeps its cache key, its cache and its tools`, async () => {
    const { id, seen } = await begin(provider, 'gpt-6.2-sol', readFiles)
    async function cancel() {
      const count = seen.length
      const turn = web.prompt(id, 'Wait')
      await until('the request', () => seen.length > count)
      await web.cancel(id)
      await turn
    }
    const upsets = {
      restart: () => restart(),
      cancel,
      plan: () => web.command(id, '/plan'),
      'restart after a plan': async () => (
        await web.command(id, '/plan off'),
        await web.prompt(id, 'Read'),
        restart()
      ),
      mode: () => web.command(id, '/codex-mode on'),
      'mode off': () => web.command(id, '/codex-mode off'),
    }
    await web.prompt(id, 'Read')
    for (const [name, upset] of Object.entries(upsets)) {
      await upset()
      const count = seen.length
      assert.equal((await web.prompt(id, 'Read again')).text, 'Read.')
      const [before, { usage, tools }] = seen.slice(count - 1)
      assert.deepEqual(tools, seen[0].tools, name)
      // DSH itself rewrites the start of its history when a new prompt meets a restart.
      if (provider === 'codex-local' && name === 'restart after a plan') continue
      assert.ok(
        usage.cached > before.usage.input - 400,
        `${name}: ${usage.cached} of ${before.usage.input}`,
      )
    }
    assert.deepEqual([...new Set(seen.map((it) => it.cacheKey))], [seen[0].thread])

    const codex = await startAppServer({ env: world.env, cwd: world.workspace })
    const { data: listed } = await codex.request('thread/list', {}).finally(codex.close)
    assert.deepEqual([listed, storedThreads().length > 0], [[], true])
    await web.stop()
    await until('the threads to be deleted', () => storedThreads().length === 0)
    await restart()
  })
}

for (const provider of ['codex-local', 'codex-relay']) {
  test(`${provider}: a change of effort keeps the cache, and after a restart the reasoning`, async () => {
    const { id, seen } = await begin(provider, 'gpt-6.2-sol', readFiles)
    await web.prompt(id, 'Read')
    await web.selectModel(id, { provider, model: 'gpt-6.2-sol', reasoningEffort: 'medium' })
    await web.prompt(id, 'Read again')
    assert.ok(seen[2].usage.cached > seen[1].usage.input - 400)
    await restart()
    await web.prompt(id, 'Read once more')
    assert.deepEqual(
      seen.map((it) => it.effort),
      ['high', 'high', 'medium', 'medium', 'medium', 'medium'],
    )
    assert.equal(seen[4].history.filter((it) => it.encrypted_content).length, 4)
  })
}

test('the threads of a run that was killed are deleted by the next', async () => {
  const { id } = await begin('codex-local', 'gpt-5.5', () => say('Hello.'))
  await web.prompt(id, 'Hello')
  await restart()
  await web.prompt(id, 'Hello')
  await kill([...descendants(web.pid), web])
  assert.notDeepEqual(storedThreads(), [])
  await restart()
  const claims = join(world.store, 'cache', 'stored-threads')
  await until(
    'the threads to be deleted',
    () => storedThreads().length + readdirSync(claims).length === 0,
  )
})

const hasSummary = (id) => web.events(id).some(({ type }) => type === 'compaction/summary')

/** A conversation long enough to compact, whose compactions `summarize` answers. */
async function beginLong(provider, summarize) {
  const { id, seen } = await begin(provider, 'gpt-6.2-sol', (request) => {
    if (isCompaction(request)) return summarize(request)
    return request.userTexts.includes('Thanks') ? say('Welcome.') : readFiles(request)
  })
  for (const text of ['Read', 'Read again', 'Thanks']) await web.prompt(id, text)
  return { id, seen }
}

for (const provider of ['codex-local', 'codex-relay']) {
  test(`${provider}: a compaction reads the cache, with the session's model and effort`, async () => {
    const { id, seen } = await beginLong(provider, () => say('A summary.'))
    await web.command(id, '/compact')
    await until('the summary', () => hasSummary(id))
    const { usage, body, effort, history } = seen.at(-1)
    assert.ok(isCompaction(seen.at(-1)))
    assert.deepEqual([body.model, effort], ['gpt-6.2-sol', 'high'])
    assert.doesNotMatch(JSON.stringify(history), /turn_aborted/)
    assert.ok(usage.input - usage.cached < 1500, JSON.stringify(usage))
    await web.prompt(id, 'Read more')
    assert.match(JSON.stringify(seen.at(-1).history), /A summary/)
  })
}

test('a native compaction that is stopped ends its request', async () => {
  const { id, seen } = await beginLong('codex-relay', () => [new Promise(() => {})])
  const compacting = web.command(id, '/compact').catch(() => {})
  await until('the request', () => seen.some(isCompaction))
  await web.cancel(id)
  await until('its end', () => seen.at(-1).signal.aborted)
  await compacting
})

test('a native turn whose reasoning is refused later is rebuilt from its rows', async () => {
  let refuses = false
  const { id, seen } = await begin('codex-relay', 'gpt-5.5', (request) =>
    refuses && request.history.some((it) => it.encrypted_content)
      ? refusal('The encrypted content could not be verified.')
      : request.userTexts.includes('More')
        ? say('More.')
        : readFiles(request),
  )
  await web.prompt(id, 'Read')
  await restart()
  refuses = true
  assert.equal((await web.prompt(id, 'More')).text, 'More.')
  assert.match(JSON.stringify(seen.at(-1).history), /a is long/)
})

test('five files are read by one request', async () => {
  const { id, seen } = await begin('codex-local', 'gpt-6.2-sol', readFiles)
  await web.prompt(id, 'Read')
  const results = ({ history }) =>
    history.filter(({ type }) => type === 'function_call_output').length
  assert.deepEqual(seen.map(results), [0, 5])
})

test('a refused request shape is given up unseen and for good, and `doctor --live` says so', async () => {
  const shapeInDoctor = async () => {
    const { checks } = (await report(world, ['doctor', '--live'])).profiles[0]
    return checks.find(({ link }) => link === 'live').detail
  }
  world.model.script = readToken()
  assert.match(await shapeInDoctor(), /^several tool calls/)

  const onlyLite = (script) => (request) =>
    request.body.parallel_tool_calls
      ? refusal('This model requires Responses Lite.')
      : script(request)
  const { id, seen } = await begin(
    'codex-local',
    'gpt-6.3-astra',
    onlyLite(() => say('Hello.')),
  )
  const { text, events } = await web.prompt(id, 'Hello')
  assert.deepEqual([text, events.filter(({ type }) => type.includes('retry'))], ['Hello.', []])
  await restart()
  await web.prompt(id, 'Hello')
  assert.deepEqual(
    seen.map(({ body }) => body.parallel_tool_calls),
    [true, false, false],
  )
  world.model.script = onlyLite(readToken())
  assert.match(await shapeInDoctor(), /^one tool call/)
})

test('a request that fails in both shapes does not cost the full one', async () => {
  let fails = true
  const { id, seen } = await begin('codex-local', 'gpt-6-sol', () =>
    fails ? refusal('Bad input.') : say('Hello.'),
  )
  assert.match((await web.prompt(id, 'Hello')).end.error.message, /Bad input/)
  fails = false
  await web.prompt(id, 'Hello')
  assert.deepEqual(
    seen.map(({ body }) => body.parallel_tool_calls),
    [true, false, true],
  )
})

test("titles and searches use the small model, or the session's where that is refused", async () => {
  async function modelsOfSmallJobs(hasSmall) {
    const [id, used] = [await web.createSession(), { title: [], search: [] }]
    await web.selectModel(id, { provider: 'codex-local', model: 'gpt-5.5' })
    world.model.script = (request) => {
      const { tools, body, toolResult } = request
      used[tools.length === 0 ? 'title' : passOn(request) && 'search']?.push(body.model)
      if (body.model === SMALL && !hasSmall)
        return refusal(`The '${SMALL}' model is not supported.`)
      if (tools.length === 0) return say('A title')
      return (
        passOn(request) ??
        (toolResult ? say(toolResult) : call('web_search', { queries: ['tides'] }))
      )
    }
    assert.match((await web.prompt(id, 'Search')).text, /found\.example/)
    await until('the title', () => web.hasShown(id, 'A title'))
    return used
  }
  assert.deepEqual(await modelsOfSmallJobs(true), { title: [SMALL], search: [SMALL] })
  const { title, search } = await modelsOfSmallJobs(false)
  assert.deepEqual([title.at(-1), search.at(-1)], ['gpt-5.5', 'gpt-5.5'])
  assert.deepEqual(await modelsOfSmallJobs(false), { title: ['gpt-5.5'], search: ['gpt-5.5'] })
})
