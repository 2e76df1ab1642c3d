// The session route gives the model exactly DSH's history, and DSH exactly the model's reply.
import assert from 'node:assert/strict'
import { readdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { asOnOldHost, assistantMessage, resultMessage } from '../support/chat.mjs'
import { text, tool, userMessage } from '../support/chat.mjs'
import { codexVersions } from '../support/fixtures.mjs'
import { call, completed, cut, output, pause, say, textOf, think } from '../support/model.mjs'
import { noisePng } from '../support/png.mjs'
import { historyOf, kill, onEachCodex } from '../support/session.mjs'

/** The one model that Codex lets make several calls in a response. */
const PARALLEL_MODEL = 'gpt-5.5'

const outline = ({ history }) =>
  history.map((item) => `${item.role ?? item.type}: ${item.name ?? textOf(item)}`)

onEachCodex((host) => {
  /** Checks that a new thread shows the model what the chat's own thread showed it last. */
  async function assertRebuildsAlike(chat) {
    const warm = host.seen
    await chat.fork({ messages: chat.messages.slice(0, -1) }).step()
    assert.notEqual(host.seen.thread, warm.thread)
    assert.deepEqual(historyOf(host.seen), historyOf(warm))
  }

  test('reasoning and text stream before the response ends, and usage follows', async () => {
    const firstText = Promise.withResolvers()
    const [added, first, ...rest] = say(['Hel', 'lo'])
    const usage = completed({ input: 1000, cached: 900, output: 30, reasoning: 20 })
    host.replies([think('Pondering'), added, first, firstText.promise, rest, usage])
    const onValue = (chunk) => chunk.text === 'Hel' && firstText.resolve()
    const reply = await host.runtime.chat().say('Hi', { onValue })
    assert.deepEqual(reply.blocks, [{ type: 'reasoning', text: 'Pondering' }, text('Hello')])
    assert.equal(reply.kind, 'stop')
    assert.deepEqual(reply.usage, {
      inputTokens: 100,
      cacheReadTokens: 900,
      cacheWriteTokens: 0,
      outputTokens: 30,
      reasoningTokens: 20,
    })
    assert.equal(host.seen.instructions, 'You are under test.')
    assert.deepEqual(outline(host.seen), ['user: Hi'])
  })

  test('any Unicode crosses both pipes, and a large result arrives whole', async () => {
    const odd = '汉字🧑‍🚀é\u2028\u2029\u0000\r\n\\ud83d"\ufeff'
    const large = odd.repeat(20_000)
    host.replies(call('echo', { odd }), say([...odd, large]))
    const chat = host.runtime.chat()
    assert.deepEqual(JSON.parse((await chat.say(`${odd}\ud83d`)).calls[0].arguments), { odd })
    const reply = await chat.results(large).step()
    assert.deepEqual(host.seen.userTexts, [`${odd}\ufffd`])
    assert.ok(host.seen.toolResult === large)
    assert.ok(reply.text === odd + large)
    await assertRebuildsAlike(chat)
  })

  test('several calls are one step, and a message that arrives meanwhile follows them', async () => {
    host.replies([
      think('Plan', 'SECRET'),
      say('Running', { phase: 'commentary' }),
      ...[1, 2, 3].map((n) => call('echo', { n })),
    ])
    const chat = host.runtime.chat({ model: PARALLEL_MODEL })
    const { calls, kind } = await chat.say('Go')
    assert.deepEqual(
      [kind, calls.map((one) => JSON.parse(one.arguments).n)],
      ['tool-calls', [1, 2, 3]],
    )
    chat.messages.push(
      resultMessage(calls[2].id, []),
      resultMessage(calls[0].id, [text('one'), text('more')]),
      resultMessage(calls[1].id, 'no such file', true),
      userMessage('Also this'),
    )
    await chat.step()
    assert.equal(host.seen.thread, host.model.requests[0].thread)
    assert.deepEqual(outline(host.seen).slice(6), [
      'function_call_output: one\nmore',
      'function_call_output: [The tool failed.]\nno such file',
      'function_call_output: ',
      'user: Also this',
    ])
    await assertRebuildsAlike(chat)
    assert.equal(host.seen.history[1].encrypted_content, 'SECRET')
    assert.equal(host.seen.history[2].phase, 'commentary')
  })

  test('images reach the model warm and after a rebuild, and stay out of replay state', async () => {
    const pngs = [noisePng(40), noisePng(50)]
    const [prompt, result] = await Promise.all(pngs.map(host.runtime.saveImage))
    host.replies(call('echo'))
    const chat = host.runtime.chat()
    await chat.say([text('Look'), { type: 'image', attachment: prompt }])
    await chat.results([{ type: 'image', attachment: result }]).step()
    const parts = host.seen.history.flatMap((item) => item.content ?? item.output ?? [])
    assert.deepEqual(
      parts.filter(({ type }) => type === 'input_image').map((part) => part.image_url),
      pngs.map((png) => `data:image/png;base64,${png.toString('base64')}`),
    )
    await assertRebuildsAlike(chat)
    assert.doesNotMatch(JSON.stringify(chat.messages), /base64/)

    host.runtime.configure({ models: [{ id: 'gpt-5.5', inputModalities: ['text'] }] })
    await chat.fork({ model: 'gpt-5.5' }).say('And now?')
    assert.match(host.seen.userTexts[0], /^Look\n.*(takes no images|accepts text only)/s)
  })

  test('past the image budget, the oldest images become notes', async () => {
    const pngs = Array.from({ length: 12 }, () => noisePng(1000))
    const attachments = await Promise.all(pngs.map(host.runtime.saveImage))
    const messages = attachments.map((attachment) => userMessage([{ type: 'image', attachment }]))
    await host.runtime.chat({ messages }).step()
    const kinds = host.seen.history.map(({ content }) => content.at(-1).type)
    assert.deepEqual(kinds, [...Array(7).fill('input_text'), ...Array(5).fill('input_image')])
    assert.match(host.seen.userTexts[0], /left out.*size limit/)
  })

  test('an image is read once for a live thread, and a lost one becomes a note', async () => {
    const attachment = await host.runtime.saveImage(noisePng(30))
    const chat = host.runtime.chat()
    await chat.say([{ type: 'image', attachment }])
    const folder = join(host.world.dshHome, 'attachments')
    for (const file of readdirSync(folder, { recursive: true, withFileTypes: true })) {
      if (file.isFile()) rmSync(join(file.parentPath, file.name))
    }
    await chat.say('Again')
    assert.equal(host.seen.history[0].content.at(-1).type, 'input_image')
    await chat.fork().say('Once more')
    assert.match(host.seen.userTexts[0], /could not be read/)
  })

  test('calls that Codex answers itself become DSH steps too', async () => {
    const native = output({ type: 'custom_tool_call', call_id: 'c', name: 'exec', input: 'x' })
    for (const [reply, name] of [
      [call('echo', '{broken'), 'echo'],
      [call('missing'), 'missing'],
      [call('echo', {}, { namespace: undefined }), 'echo'],
      [native, 'exec'],
    ]) {
      // Codex may ask the model again before it is interrupted, so the order of requests is open.
      host.model.script = ({ toolResult }) => (toolResult === undefined ? reply : say(toolResult))
      const chat = host.runtime.chat()
      assert.deepEqual(
        (await chat.say('Go')).calls.map((one) => one.name),
        [name],
      )
      assert.equal((await chat.results('From DSH').step()).text, 'From DSH')
    }
  })

  test('a stream that is cut after a call does not hang the turn', async () => {
    host.replies([call('echo'), cut])
    const chat = host.runtime.chat()
    host.runtime.configure({ timeoutMs: 3000 })
    assert.equal((await chat.say('Go')).kind, 'tool-calls')
    host.runtime.configure({})
    assert.equal((await chat.results('ran').step()).text, 'ok')
    assert.equal(host.seen.toolResult, 'ran')
  })

  test('a second call that takes the model long to write is not lost', async () => {
    const chat = host.runtime.chat({ model: PARALLEL_MODEL })
    const numbers = ({ calls }) => calls.map((one) => JSON.parse(one.arguments).n)
    const slowly = (ms) => [call('echo', { n: 1 }), pause(ms), call('echo', { n: 2 })]
    if (host.version === codexVersions[0]) {
      host.replies(slowly(25_000))
      assert.deepEqual(numbers(await chat.say('Go')), [1, 2])
      await chat.results().step()
      assert.equal(host.seen.thread, host.model.requests[0].thread)
    }

    // Past half of this limit Codex is asked whether its stream is alive, which costs the thread.
    host.runtime.configure({ timeoutMs: 6000 })
    host.model.requests.length = 0
    host.replies(slowly(4500))
    assert.deepEqual(numbers(await chat.say('Again')), [1, 2])
    await chat.results('first', 'second').step()
    assert.deepEqual(host.seen.history.slice(-2).map(textOf), ['first', 'second'])
    assert.equal(host.model.requests.length, 2)

    host.runtime.configure({ timeoutMs: 2000 })
    host.replies([call('echo', { n: 1 }), new Promise(() => {})])
    assert.equal((await chat.say('Once more')).failure.code, 'TIMEOUT')
  })

  test('every tool name works, under an alias that does not depend on the other tools', async () => {
    const names = [
      'mcp__files__read',
      'mcp',
      'a.b',
      'a_b',
      'a/b',
      'x'.repeat(200),
      '读取',
      'shell_command',
    ]
    const tools = names.map((name) => tool(name))
    host.model.script = (request) =>
      request.toolResult ? say('ok') : request.tools.map(({ name }) => call(name))
    const chat = host.runtime.chat({ tools, model: PARALLEL_MODEL })
    const { calls } = await chat.say('Call them all')
    assert.deepEqual(calls.map(({ name }) => name).sort(), names.toSorted())
    const aliases = host.seen.tools.map(({ name }) => name)
    assert.ok(aliases.every((alias) => /^[\w-]{1,64}$/.test(alias)))
    await chat.results().step()
    assert.equal(host.seen.thread, host.model.requests[0].thread)
    await assertRebuildsAlike(chat)
    await host.runtime.chat({ tools: [tools[2]] }).say('One')
    assert.ok(aliases.includes(host.seen.tools[0].name))
  })

  test('every schema works, and the model is told all that it says', async () => {
    const field = (n) => [
      `field${n}`,
      { type: 'string', description: `Meaning ${n}. ${'x'.repeat(80)}` },
    ]
    const object = (properties) => ({ type: 'object', properties })
    let deep = { type: 'string', description: 'Deepest' }
    for (let level = 0; level < 100; level++) deep = object({ deep })
    const tools = [
      tool('large', object(Object.fromEntries(Array.from({ length: 90 }, (_, n) => field(n))))),
      tool('union', {
        anyOf: [object({ a: { type: 'string' } }), object({ b: { type: 'number' } })],
      }),
      tool(
        'tuple',
        object({ pair: { type: 'array', items: [{ type: 'string', description: 'Left' }] } }),
      ),
      tool('draft3', object({ a: { type: 'string', required: true, description: 5 }, b: true })),
      tool(
        'untyped',
        object({ value: { description: 'Anything' }, n: { type: 'integer', minimum: 3 } }),
      ),
      tool('dangling', object({ a: { $ref: '#/nowhere' } })),
      tool('nothing', { type: 'null' }),
      tool('empty', {}),
      tool('deep', deep),
    ]
    assert.equal((await host.runtime.chat({ tools }).say('Hi')).text, 'ok')
    assert.equal(host.seen.tools.length, tools.length)
    for (const { parameters } of host.seen.tools) {
      assert.equal(parameters.type, 'object')
      assert.ok(parameters.properties && !parameters.anyOf)
    }
    const told = JSON.stringify(host.seen.tools)
    for (const words of [
      'Meaning 0.',
      'Meaning 89.',
      'Left',
      'Anything',
      'minimum: 3',
      'Deepest',
    ]) {
      assert.ok(told.includes(words), words)
    }
    const union = host.seen.tools.find(({ name }) => name === 'union')
    assert.deepEqual(Object.keys(union.parameters.properties), ['a', 'b'])
  })

  test('history from another provider replays, in the shapes of both hosts', async () => {
    const long = `call_${'z'.repeat(90)}|fc_1`
    const callOf = (id) => ({ type: 'tool-call', id, name: 'gone.tool', arguments: '{}' })
    const foreignState = { provider: 'codex-local', replayState: { response: { kind: 'other' } } }
    const messages = [
      userMessage('Start'),
      assistantMessage([{ type: 'reasoning', text: 'Theirs' }, text('Sure'), callOf('call_0')]),
      resultMessage('call_0', 'first'),
      assistantMessage([callOf('call_0'), callOf(long), callOf('unanswered')], foreignState),
      resultMessage('call_0', 'second'),
      resultMessage(long, 'third', true),
      resultMessage('orphan', 'fourth'),
    ]
    await host.runtime.chat({ messages: messages.map(asOnOldHost) }).step()
    const older = host.seen
    const ids = (type) =>
      older.history.filter((item) => item.type === type).map((item) => item.call_id)
    assert.deepEqual(ids('function_call'), ids('function_call_output'))
    assert.equal(new Set(ids('function_call').filter((id) => id.length <= 64)).size, 4)
    assert.deepEqual(older.history.map(textOf).filter(Boolean), [
      'Start',
      'Sure',
      'first',
      'second',
      '[The tool failed.]\nthird',
      '[The tool gave no result: it was interrupted.]',
      '[Result of the tool call orphan]\nfourth',
    ])

    const newer = [...messages]
    newer[0] = { role: 'user', content: newer[0].content }
    newer.unshift({
      role: 'system',
      content: [text(older.instructions)],
      source: { kind: 'plugin' },
    })
    await host.runtime.chat({ system: undefined, messages: newer }).step()
    assert.equal(host.seen.instructions, older.instructions)
    assert.deepEqual(outline(host.seen), outline(older))
  })

  test('replay state of format 1 opens whole', async () => {
    const stored = JSON.parse(readFileSync(new URL('../fixtures/replay-1.json', import.meta.url)))
    await host.runtime
      .chat({ messages: [userMessage('Go'), stored, resultMessage('call_1', 'ran')] })
      .step()
    const [, reasoning, words, called] = host.seen.history
    assert.deepEqual([reasoning.id, reasoning.encrypted_content], ['rs_1', 'SEALED'])
    assert.deepEqual([words.id, words.phase, textOf(words)], ['msg_1', 'commentary', 'Listing'])
    assert.deepEqual(
      [called.id, JSON.parse(called.arguments).sandbox_permissions],
      ['fc_1', 'workspace-write'],
    )
  })

  test('reasoning that the backend refuses is dropped, and stays dropped', async () => {
    const error = { code: 'invalid_encrypted_content', message: 'It could not be verified.' }
    const sealed = (request) =>
      request.history.map((item) => item.encrypted_content).filter(Boolean)
    const chat = host.runtime.chat()
    host.replies([think('Old', 'STALE'), say('One')])
    await chat.say('First')
    host.model.script = (request) =>
      sealed(request).includes('STALE')
        ? { status: 400, body: { error } }
        : [think('New', 'FRESH'), say('Two')]
    assert.equal((await chat.say('Second')).text, 'Two')
    host.model.requests.length = 0
    await chat.fork().say('Third')
    assert.deepEqual(host.model.requests.map(sealed), [['FRESH']])
  })

  test('effort follows the conversation, and Fast its setting', async () => {
    const chat = host.runtime.chat({ reasoningEffort: 'high' })
    const options = () => [host.seen.body.reasoning.effort, host.seen.body.service_tier]
    await chat.say('One')
    assert.deepEqual(options(), ['high', undefined])
    host.runtime.configure({ fast: true })
    chat.request.reasoningEffort = 'low'
    host.replies(call('echo'))
    await chat.say('Two')
    assert.deepEqual(options(), ['low', 'priority'])
    assert.equal(host.seen.thread, host.model.requests[0].thread)
    host.runtime.configure({})
    await chat.results().step()
    assert.deepEqual(options(), ['low', undefined])
  })

  test('random conversations read the same warm as cold', async () => {
    let seed = 20261231
    const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit
    const word = () => ['alpha', '汉字', '🧪', 'line\nbreak', ' '][below(5)] + below(1000)
    host.model.script = () => [
      below(2) ? think(word(), word()) : [],
      ...[
        [say(word())],
        [call('echo', { word: word() })],
        [say(word()), call('echo'), call('other')],
      ][below(3)],
    ]
    const disturbances = {
      fork: (chat) => chat.fork(),
      edit: (chat) => void (chat.messages[0] = userMessage(word())),
      compact: (chat) =>
        void chat.messages.splice(0, chat.messages.length - 2, userMessage('Summary')),
      switchModel: ({ request }) =>
        void (request.model = request.model === 'gpt-5.5' ? 'gpt-5.6-sol' : 'gpt-5.5'),
      reorderTools: (chat) => void chat.request.tools.reverse(),
      retry: ({ messages }) =>
        void messages.splice(messages.findLastIndex(({ role }) => role === 'assistant')),
      killCodex: () => kill(host.runtime.codexes()),
      killSidecar: () => kill(host.runtime.sidecars()),
    }
    const toCome = [
      ...Object.values(disturbances),
      ...Object.values(disturbances),
      ...Array(16).fill(() => {}),
    ]
    let chat = host.runtime.chat({ tools: [tool('echo'), tool('other')] })
    let reply = await chat.say(word())
    let warmSteps = 0
    while (toCome.length > 0) {
      if (reply.calls.length > 0) {
        if (!reply.text && below(2))
          chat.messages.at(-1).content.splice(-1, 0, text('Progress line'))
        chat.results(word(), word())
      }
      if (reply.calls.length === 0 || below(4) === 0) chat.messages.push(userMessage(word()))
      const [disturb] = toCome.splice(below(toCome.length), 1)
      chat = (await disturb(chat)) ?? chat
      const known = new Set(host.model.requests.map(({ thread }) => thread))
      reply = await chat.step()
      if (reply.failure?.code === 'TRANSPORT') reply = await chat.step()
      assert.equal(reply.failure, undefined)
      warmSteps += known.has(host.seen.thread)
      await assertRebuildsAlike(chat)
    }
    assert.equal(warmSteps, 18, 'every undisturbed step, and those with reordered tools')
  })
})
