// The session route keeps threads warm, and survives what goes wrong.
import assert from 'node:assert/strict'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { setTimeout as later } from 'node:timers/promises'
import { text, tool, userMessage } from '../support/chat.mjs'
import { codexVersions } from '../support/fixtures.mjs'
import { serve } from '../support/loopback.mjs'
import { call, codexConfig, cut, failed, output, pause, say } from '../support/model.mjs'
import { survivors, until } from '../support/processes.mjs'
import { kill, onEachCodex } from '../support/session.mjs'

/** A model that a refusal has no other request shape to fall back on for. */
const IN_ONE_SHAPE = { model: 'gpt-5.5' }
const never = new Promise(() => {})
const http = (status, error) => ({ status, body: { error } })

onEachCodex((host) => {
  const threads = () => new Set(host.model.requests.map(({ thread }) => thread)).size
  const writeCodexConfig = (config) =>
    host.world.write(join(host.world.codexHome, 'config.toml'), config)

  test('an unchanged prefix keeps its thread, whatever the tool order or progress lines', async () => {
    host.replies(call('a'))
    const chat = host.runtime.chat({ tools: [tool('a'), tool('b')] })
    await chat.say('One')
    chat.messages.at(-1).content.unshift(text('Running a.'))
    chat.request.tools.reverse()
    await chat.results().step()
    await chat.say('Two')
    assert.deepEqual([host.model.requests.length, threads()], [3, 1])
    await host.runtime.chat().say('Another conversation')
    assert.equal(host.runtime.codexes().length, 1)
  })

  test('side requests leave the thread alone, and only a compaction is shown its tools', async () => {
    host.replies(call('echo'))
    const chat = host.runtime.chat()
    await chat.say('One')
    chat.results()
    for (const purpose of ['session-title', 'compaction', 'auto-review']) {
      await chat.fork({ sessionId: chat.request.sessionId, purpose }).say('Sum up')
      assert.equal(host.seen.tools.length, purpose === 'compaction' ? 1 : 0)
    }
    await chat.step()
    assert.equal(threads(), 4)
    assert.equal(host.seen.thread, host.model.requests[0].thread)
  })

  test('the least recently used thread goes first, and an idle Codex exits', async () => {
    host.runtime.configure({ maxCachedSessions: 2 })
    const [first, second, third] = [1, 2, 3].map(() => host.runtime.chat())
    for (const chat of [first, second, first, third, first]) await chat.say('Hi')
    assert.equal(threads(), 3)
    await second.say('Hi')
    assert.equal(threads(), 4)

    host.runtime.configure({ sessionIdleTimeoutMs: 200 })
    await kill(host.runtime.sidecars())
    await second.say('Restarted').then(({ failure }) => failure && second.step())
    await until('Codex to exit', () => host.runtime.codexes().length === 0)
    assert.equal((await second.say('Still there?')).text, 'ok')
    assert.equal(host.seen.userTexts.length, 4)

    // A call that waits, as for an approval, is not idle.
    host.replies(call('echo'))
    await second.say('Use a tool')
    const { thread } = host.seen
    await later(1000)
    await second.results().step()
    assert.equal(host.seen.thread, thread)
  })

  test("Codex's errors get DSH's codes, after one attempt", async () => {
    const tooOld = { detail: "The 'x' model requires a newer version of Codex." }
    const incomplete = (reason) => [
      { type: 'response.incomplete', response: { id: 'r', incomplete_details: { reason } } },
    ]
    // Codex would retry most of these, were it left to.
    writeCodexConfig(codexConfig(host.model).replaceAll('_retries = 0', '_retries = 4'))
    for (const [reply, code, words = /./] of [
      [failed('context_length_exceeded'), 'CONTEXT_WINDOW_EXCEEDED'],
      [http(400, { code: 'context_length_exceeded', message: 'Long' }), 'CONTEXT_WINDOW_EXCEEDED'],
      [http(429, { message: 'Slow down' }), 'RATE_LIMIT'],
      [failed('rate_limit_exceeded', 'Rate limit reached. Try again in 2s.'), 'RATE_LIMIT'],
      [
        http(429, { type: 'usage_limit_reached', resets_at: 4102488000 }),
        'CODEX_QUOTA',
        /Jan \w+, 2100.*reset/,
      ],
      [failed('insufficient_quota'), 'CODEX_QUOTA'],
      [
        http(401, { message: 'No' }),
        'INVALID_CREDENTIAL',
        /dsh-codex-setup login.*Settings > Models/,
      ],
      [{ status: 400, body: tooOld }, 'CODEX_TOO_OLD', /dsh-codex-setup update/],
      [http(404, { code: 'model_not_found', message: 'No such model' }), 'MODEL_NOT_FOUND'],
      [http(500, {}), 'SERVER'],
      [http(502, {}), 'SERVER'],
      [http(400, { message: 'Something else' }), 'CODEX_ERROR', /Something else/],
      [[say('Half'), cut], 'TRANSPORT'],
      [[], 'EMPTY_RESPONSE'],
    ]) {
      host.model.requests.length = 0
      host.replies(reply)
      const { failure } = await host.runtime.chat(IN_ONE_SHAPE).say('Hi')
      assert.equal(failure?.code, code, JSON.stringify([reply, failure]))
      assert.match(failure.message, words)
      assert.equal(host.model.requests.length, 1)
    }
    host.replies([say('As far as'), incomplete('max_output_tokens'), cut])
    const reply = await host.runtime.chat().say('Hi')
    assert.deepEqual([reply.kind, reply.text], ['max-tokens', 'As far as'])
  })

  test('the retry after a rate limit keeps the thread and its history', async () => {
    host.replies(call('echo'), http(429, {}))
    const chat = host.runtime.chat()
    await chat.say('Go')
    assert.equal((await chat.results('ran').step()).failure.code, 'RATE_LIMIT')
    assert.equal((await chat.step()).text, 'ok')
    assert.equal(threads(), 1)
    assert.deepEqual(host.seen.history, host.model.requests[1].history)
  })

  test('silence times out, and holds up no other conversation', async () => {
    host.replies([say('Begun')[0], never])
    const silent = new AbortController()
    const stuck = host.runtime.chat().say('Stuck', { signal: silent.signal })
    const { signal } = await until('the stuck request', () => host.seen)
    assert.equal((await host.runtime.chat().say('Other')).text, 'ok')
    silent.abort()
    await assert.rejects(stuck)
    // Codex 0.147 leaves the HTTP stream open after an interrupt.
    if (host.version !== '0.147.0' && !signal.aborted) await once(signal, 'abort')

    host.runtime.configure({ timeoutMs: 1000 })
    host.model.script = () => [never]
    const { failure } = await host.runtime.chat().say('Silent')
    assert.deepEqual([failure.code, /timeoutMs/.test(failure.message)], ['TIMEOUT', true])
  })

  test('a long response is no silence', async () => {
    host.runtime.configure({ timeoutMs: 2500 })
    host.model.script = () => say(Array(30).fill('.')).map((event) => [pause(100), event])
    assert.equal((await host.runtime.chat().say('Slowly')).text.length, 30)
  })

  for (const victim of ['codexes', 'sidecars']) {
    test(`the conversation goes on after its ${victim} die, mid-stream or mid-call`, async () => {
      const [added, delta] = say('Half')
      host.replies([added, delta, never], call('echo'))
      const chat = host.runtime.chat()
      const onValue = (chunk) => chunk.text === 'Half' && kill(host.runtime[victim]())
      assert.equal((await chat.say('Go', { onValue })).failure.code, 'TRANSPORT')
      assert.equal((await chat.step()).kind, 'tool-calls')
      await kill(host.runtime[victim]())
      // DSH repeats a step that raced with the death.
      const reply = await chat.results('ran').step()
      assert.equal((reply.failure?.code === 'TRANSPORT' ? await chat.step() : reply).text, 'ok')
      assert.deepEqual([host.seen.history.length, host.seen.toolResult], [3, 'ran'])
    })
  }

  test('a Codex that hangs is given up after handshakeTimeoutMs, and then killed', async (t) => {
    if (host.version !== codexVersions[0]) return t.skip('nothing here depends on the version')
    host.runtime.configure({ handshakeTimeoutMs: 5000, disposeGraceMs: 100 })
    await kill(host.runtime.codexes())
    const side = host.runtime.chat({ purpose: 'session-title' })
    await until('a Codex with these settings', async () => !(await side.say('Start')).failure)
    const hung = host.runtime.codexes()
    for (const { pid } of hung) process.kill(pid, 'SIGSTOP')
    t.after(() => kill(hung))
    assert.equal((await side.say('Hello?')).failure.code, 'TIMEOUT')
    assert.equal((await side.step()).text, 'ok')
    await until('the hung Codex to be killed', () => survivors(hung).length === 0)
  })

  test('a request past the frame limit fails alone', async () => {
    const other = host.runtime.chat()
    await other.say('One')
    const huge = host.runtime.chat({ messages: [userMessage('x'.repeat(65 << 20))] })
    assert.match((await huge.step()).failure.message, /larger than 64 MiB/)
    await other.say('Two')
    assert.equal(threads(), 1)
  })

  test('a native action stops the turn', async () => {
    const action = { type: 'search', query: 'x' }
    host.replies([
      output({ type: 'web_search_call', id: 'ws_1', status: 'completed', action }),
      say('Found'),
    ])
    const reply = await host.runtime.chat().say('Hi')
    assert.deepEqual([reply.failure.code, reply.text], ['CONTAINMENT_BREACH', ''])
  })

  test('the proxy setting carries model traffic', async (t) => {
    const proxied = []
    const proxy = await serve((request, response) => {
      proxied.push(request.url)
      host.model.server.emit('request', request, response)
    })
    t.after(proxy.close)
    // Loopback is exempt from the proxy unless the user's own NO_PROXY says otherwise.
    host.runtime.configure({ proxy: proxy.url, env: { NO_PROXY: 'elsewhere.invalid' } })
    assert.equal((await host.runtime.chat().say('Hi')).text, 'ok')
    assert.ok(proxied.includes(`${host.model.url}/v1/responses`))
  })

  test('the log has codes, and no prompt or secret', async () => {
    host.runtime.configure({ env: { TOKEN: 'private-token' } })
    host.replies(http(400, { message: 'private-echo' }))
    await host.runtime.chat(IN_ONE_SHAPE).say('private-prompt')
    const log = readFileSync(join(host.world.store, 'logs', 'bridge.log'), 'utf8')
    assert.match(log, /failed: CodexError/)
    assert.doesNotMatch(log, /private-/)
  })

  test('modelProvider, env and disabledFeatures reach Codex', async () => {
    const tables = `[model_providers.second]\nname = "second"\nbase_url = "${host.model.url}/second"\nenv_key = "SECOND_KEY"`
    host.world.configureCodex({ tables })
    host.runtime.configure({
      modelProvider: 'second',
      env: { SECOND_KEY: 'k' },
      disabledFeatures: ['no_such_feature'],
    })
    assert.equal((await host.runtime.chat().say('Hi')).failure, undefined)
    assert.equal(host.seen.headers.authorization, 'Bearer k')
    assert.ok(
      host.runtime
        .codexes()
        .some(({ command }) => command.includes('features.no_such_feature=false')),
    )
  })

  test('a bad setting or a broken config.toml fails the step with its cause', async () => {
    for (const [settings, cause] of [
      [{ timeoutMs: 'soon' }, /`timeoutMs`/],
      [{ command: 'no-such-codex' }, /`command`.*no-such-codex/],
    ]) {
      host.runtime.configure(settings)
      const { failure } = await host.runtime.chat().say('Hi')
      assert.equal(failure.code, 'INVALID_SETTINGS')
      assert.match(failure.message, cause)
    }
    host.runtime.configure({})
    writeCodexConfig('model = ')
    assert.match((await host.runtime.chat().say('Hi')).failure.message, /config\.toml/)
  })

  test('models, efforts, images and windows come from Codex, shaped by the settings', async () => {
    const list = () => host.runtime.llm('listModels', 'codex-local')
    const describe = (id) => host.runtime.llm('resolveModelInfo', 'codex-local', id)
    assert.equal((await list())[0].id, host.version === '0.147.0' ? 'gpt-5.6-sol' : 'gpt-6.3-astra')
    const model = await describe('gpt-5.6-sol')
    assert.deepEqual(model.inputModalities, ['text', 'image'])
    assert.equal(model.context.contextWindow, 258_400)
    const efforts = model.reasoning.efforts.map(({ id }) => id)
    assert.ok(efforts.includes('high') && !efforts.includes('ultra'))

    host.world.configureCodex({ top: 'model = "my-own"' })
    host.runtime.configure({ modelCacheTtlMs: 0 })
    await until("the user's model", async () => (await list())[0].id === 'my-own')

    const models = [
      { id: 'gpt-5.5' },
      { id: 'mine', contextWindow: 9000, reasoningEfforts: ['low'] },
    ]
    host.runtime.configure({ models, model: 'mine' })
    assert.deepEqual(
      (await list()).map(({ id }) => id),
      ['mine', 'gpt-5.5'],
    )
    assert.equal((await describe('mine')).context.contextWindow, 9000)
  })
})
