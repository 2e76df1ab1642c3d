// The relay route's turns and transcript, through the real DSH and the real Codex.
import assert from 'node:assert/strict'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { after, before, beforeEach, describe, test } from 'node:test'
import { codexVersions } from '../support/fixtures.mjs'
import { completed, failed, isCompaction, output, say, textOf, think } from '../support/model.mjs'
import { descendants, survivors, until } from '../support/processes.mjs'
import { addFile, escalate, exec, native, records, startRelay } from '../support/relay.mjs'

const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=='

const ROWS = [
  // The policy under which a repeat is hardest to prevent.
  { id: 'dsh-codex', config: { retryPolicy: { mode: 'always', backoff: { initialDelayMs: 10 } } } },
  { insert: [{ id: 'hook', name: new URL('../support/refusing-hook.mjs', import.meta.url).href }] },
]

let relay, world, kept
before(async () => ({ world } = relay = await startRelay(ROWS)))
after(() => world.close())

const ofType = (events, wanted) => events.filter(({ type }) => type === wanted)
const seenInDsh = (session, text) => until(text, () => relay.web.hasShown(session.id, text))
const history = ({ id }) => relay.web.history(id)
const relayProcesses = () =>
  descendants(relay.web.pid).filter(({ command }) =>
    /multi_agent_v2=false.*update_plan\.enabled=true/.test(command),
  )

test('the route lists its models, and its Codex waits for its first use', async () => {
  const { groups } = await relay.web.call('session/modelCatalog')
  const { models } = groups.find(({ id }) => id === 'codex-relay')
  assert.ok(models.find(({ id }) => id === 'gpt-5.5').reasoning.efforts.length > 1)
  assert.deepEqual(relayProcesses(), [])
})

for (const version of codexVersions) {
  describe(`Codex ${version}`, () => {
    beforeEach(() => relay.configure(version))

    test('all that Codex does is shown as it happens, runs once and stays in the log', async () => {
      const session = (kept = await relay.session())
      const search = { type: 'search', query: 'left-pad' }
      const seen = relay.replies(
        [
          think('Weighing it.'),
          seenInDsh(session, 'Weighing it.'),
          say('On it.', { phase: 'commentary' }),
          exec('echo once >> count; until test -e go; do sleep 0.05; done; echo out; exit 3'),
        ],
        addFile('new.txt'),
        native('update_plan', { plan: [{ step: 'Ship', status: 'in_progress' }] }),
        [
          output({ type: 'web_search_call', id: 'ws', status: 'completed', action: search }),
          exec('touch ../no'),
        ],
        [say('Finished.'), completed({ input: 900, cached: 600, output: 40 })],
      )
      seenInDsh(session, '"tool/call"').then(() => world.write(join(session.cwd, 'go'), ''))
      const image = { type: 'image', mediaType: 'image/png', data: PIXEL }
      const turn = await relay.prompt(session, [{ type: 'text', text: 'do it all' }, image])

      assert.equal(turn.text, 'Finished.')
      assert.equal(readFileSync(join(session.cwd, 'count'), 'utf8'), 'once\n')
      const shown = turn.records.map(({ name, text }) => [name, text])
      assert.deepEqual(shown.slice(0, 4), [
        ['exec_command', 'out\n[exit code: 3]'],
        ['apply_patch', 'add new.txt'],
        ['todo_write', '[>] Ship'],
        ['web_search', '[done]'],
      ])
      assert.match(shown[4].join(), /^exec_command,touch: .*\n\[exit code: 1]$/)
      assert.equal(shown.length, 5)
      assert.deepEqual(ofType(turn.events, 'todo/write')[0].data.todos, [
        { content: 'Ship', status: 'in_progress' },
      ])
      const messages = ofType(turn.events, 'assistant/message').map(({ data }) => data)
      assert.deepEqual(
        messages[0].message.content.map(({ text, name }) => text ?? name),
        ['Weighing it.', 'On it.', 'exec_command'],
      )
      const { inputTokens, cacheReadTokens, outputTokens } = messages.at(-1).usage
      assert.deepEqual([inputTokens, cacheReadTokens, outputTokens], [300, 600, 40])

      const sent = JSON.stringify(seen[0].body)
      assert.ok(sent.includes('data:image/') && sent.includes(session.cwd))
      assert.match(seen[0].instructions, /inside DeepSeek Harness/)
      assert.ok(
        !/todo_write|codex_tool|spawn_agent|create_goal|You are (an AI agent|DSH)/.test(sent),
      )
    })

    test('each step has its own usage, however far Codex is ahead of DSH', async () => {
      const signal = (name) => process.kill(relay.web.pid, name)
      relay.replies(
        () => signal('SIGSTOP') && [exec('true'), completed({ input: 100 })],
        [say('Once more.', { phase: 'commentary' }), exec('true'), completed({ input: 200 })],
        () => {
          setTimeout(signal, 500, 'SIGCONT')
          return [say('Finished.'), completed({ input: 300 })]
        },
      )
      const { events } = await relay.prompt(await relay.session(), 'go')
      assert.deepEqual(
        ofType(events, 'assistant/message').map(({ data }) => data.usage?.inputTokens),
        [100, 200, 300],
      )
    })

    test('the thread stays warm, and a fork is rebuilt from the log', async () => {
      const seen = relay.replies()
      await relay.prompt(kept, 'second turn')
      await relay.prompt(kept, 'third turn')
      const fork = await relay.web.session('fork', { sessionId: kept.id })
      await relay.prompt({ id: fork.sessionId }, 'forked turn')
      assert.equal(seen[0].thread, seen[1].thread)
      assert.notEqual(seen[2].thread, seen[1].thread)
      const human = ({ userTexts }) =>
        userTexts.flatMap((text) => text.match(/^(?:do it all|\w+ turn)/) ?? [])
      assert.deepEqual(human(seen[1]), ['do it all', 'second turn', 'third turn'])
      assert.deepEqual(human(seen[2]), [...human(seen[1]), 'forked turn'])
      assert.ok(seen[2].history.some((item) => textOf(item).includes('[exit code: 3]')))
      assert.equal(readFileSync(join(kept.cwd, 'count'), 'utf8'), 'once\n')
    })

    test('commands in a code-mode script are shown, and the effort is passed on', async () => {
      const session = await relay.session()
      const route = { provider: 'codex-relay', model: 'gpt-5.6-sol', reasoningEffort: 'high' }
      await relay.web.selectModel(session.id, route)
      const seen = relay.replies([exec('echo inner'), exec('touch ../no')])
      const turn = await relay.prompt(session, 'script it')
      const calls = seen.at(-1).history.filter(({ type }) => type.endsWith('_call'))
      assert.deepEqual(
        calls.map(({ name }) => name),
        ['exec', 'exec'],
      )
      assert.equal(seen[0].body.reasoning.effort, 'high')
      assert.ok(seen[0].tools.every(({ namespace }) => namespace !== 'collaboration'))
      assert.equal(turn.records[0].text, 'inner\n[exit code: 0]')
      assert.match(turn.records[1].text, /Read-only file system|not permitted/)
    })

    test('a command left running holds nothing up, and its end is recorded', async () => {
      const session = await relay.session()
      const waiting = 'until test -e go; do sleep 0.05; done; echo late'
      const seen = relay.replies(exec(waiting, { yield_time_ms: 250 }), say('Started.'))
      const first = await relay.prompt(session, 'start it')
      assert.deepEqual([first.records[0].text, first.text], ['[still running]', 'Started.'])
      const session_id = Number(/session ID (\d+)/.exec(seen[1].toolResult)[1])
      world.write(join(session.cwd, 'go'), '')
      relay.replies(native('write_stdin', { session_id, chars: '' }), exec('true'))
      const second = await relay.prompt(session, 'is it over?')
      assert.ok(second.records.some(({ text }) => text === 'late\n[exit code: 0]'))
    })

    test('a message sent during a turn reaches Codex once', async () => {
      const session = await relay.session()
      const seen = relay.replies(exec('until test -e go; do sleep 0.05; done'), exec('sleep 0.3'))
      const turn = relay.prompt(session, 'begin')
      await seenInDsh(session, '"tool/call"')
      await relay.web.send(session.id, 'use tabs', 'steer')
      world.write(join(session.cwd, 'go'), '')
      assert.equal((await turn).end.kind, 'completed')
      assert.equal(seen.at(-1).userTexts.filter((text) => text === 'use tabs').length, 1)
      assert.equal(new Set(seen.map(({ thread }) => thread)).size, 1)
    })

    test("a question goes to DSH's question form", async () => {
      const options = ['Red', 'Blue'].map((label) => ({ label, description: label }))
      const questions = [{ id: 'hue', header: 'Hue', question: 'Which one?', options }]
      const seen = relay.replies(native('request_user_input', { questions }))
      const answer = () => ({ answers: [{ id: 'hue', selected: ['Blue'] }] })
      const turn = await relay.prompt(await relay.session(), 'ask me', answer)
      assert.deepEqual(turn.asked[0].questions, questions)
      assert.deepEqual(JSON.parse(seen[1].toolResult), { answers: { hue: { answers: ['Blue'] } } })
      assert.deepEqual(turn.records, [
        {
          name: 'request_user_input',
          args: { questions },
          text: 'Which one?\nBlue',
          failed: false,
        },
      ])
    })

    test('a failure is retried before Codex has acted, and never after', async () => {
      const session = await relay.session()
      relay.replies({ status: 500 })
      assert.equal((await relay.prompt(session, 'try')).text, 'Done.')
      for (const failure of [{ status: 500 }, failed('context_length_exceeded')]) {
        const seen = relay.replies(exec('echo once >> count'), failure)
        const turn = await relay.prompt(session, 'act, then fail')
        assert.deepEqual([turn.end.error.code, seen.length], ['CODEX_INTERRUPTED', 2])
      }
      assert.equal(readFileSync(join(session.cwd, 'count'), 'utf8'), 'once\nonce\n')
    })

    test('no tool runs for a title or a compaction, even in the bypass mode', async () => {
      relay.configure(version, {
        relay: { permissionMode: 'dangerously-bypass-approvals-and-sandbox' },
      })
      const session = await relay.session()
      const answers = [say('A long answer. '.repeat(500)), say('Done.')]
      // Only the newer Codex is asked on a native thread first.
      if (version === codexVersions[0]) answers.push(exec('touch made'))
      const since = world.model.requests.length
      const seen = relay.replies(...answers)
      await relay.prompt(session, 'talk a lot')
      await relay.prompt(session, 'and a little')
      await seenInDsh(session, 'A title')
      const { result } = await relay.web.command(session.id, '/compact')
      assert.equal(result.kind, 'success', result.text)
      const contained = world.model.requests.length - since - seen.length
      assert.deepEqual([seen.length, contained], [answers.length, 2])
      await relay.prompt(session, 'after it')
      assert.ok(!JSON.stringify(seen.at(-1).history).includes('A long answer.'))
      assert.ok(!readdirSync(session.cwd).includes('made'))
    })
  })
}

test('the answer to a question that Codex does not wait for arrives as a message', async () => {
  relay.configure(codexVersions[0])
  const session = await relay.session()
  await relay.web.selectModel(session.id, { provider: 'codex-relay', model: 'gpt-6.3-astra' })
  const questions = [{ title: 'Which one?', options: ['Red', 'Blue'] }]
  const seen = relay.replies(native('request_user_input_async', { questions }), exec('sleep 0.5'))
  await relay.prompt(session, 'ask me', () => ({ answers: [{ id: '0', selected: ['Blue'] }] }))
  await until('the answer', () => seen.at(-1).userTexts.includes('Which one?\nBlue'))
})

test('a record that a hook refuses is written as text, and `env` reaches the command', async () => {
  relay.configure(codexVersions[0], { env: { FLAVOUR: 'plum' } })
  relay.replies(exec('echo "$FLAVOUR" # refuse this'))
  const turn = await relay.prompt(await relay.session(), 'run it')
  assert.equal(turn.records[0].failed, true)
  assert.match(turn.text, /\nplum\n\[exit code: 0]\n```\s*Done\.$/)
})

test("Codex mode steers by Codex's plan, and adds no line before a record", async () => {
  const session = await relay.session()
  const plan = (status) => native('update_plan', { plan: [{ step: 'Ship', status }] })
  const seen = relay.replies(plan('pending'), say('Planned.'), plan('completed'))
  await relay.web.command(session.id, '/codex-mode on')
  const turn = await relay.prompt(session, 'ship it')
  await relay.web.command(session.id, '/codex-mode off')
  assert.equal(turn.text, 'Done.')
  assert.match(seen[2].userTexts.at(-1), /unfinished steps/)
  assert.equal(seen[2].thread, seen[0].thread)
  assert.equal(ofType(turn.events, 'assistant/message')[0].data.message.content.length, 1)
})

test('a compaction in mid-turn leaves Codex working, and the next turn starts from it', async () => {
  const session = await relay.session()
  const seen = relay.replies(
    say('Old words. '.repeat(20_000)),
    [exec('echo once >> count'), completed({ input: 225_000 })],
    [exec('true'), completed({ input: 226_000 })],
  )
  const chat = world.model.script
  world.model.script = (request) => (isCompaction(request) ? say('A summary.') : chat(request))
  await relay.prompt(session, 'talk a lot')
  await relay.prompt(session, `now read this: ${'new words '.repeat(20_000)}`)
  await relay.prompt(session, 'after it')
  const types = relay.web.events(session.id).map(({ type }) => type)
  assert.ok(types.includes('compaction/summary'))
  assert.ok(types.lastIndexOf('compaction/start') < types.lastIndexOf('tool/call'))
  const sameThread = seen.map(({ thread }) => thread === seen[0].thread)
  assert.deepEqual(sameThread, [true, true, true, true, false])
  assert.ok(!JSON.stringify(seen[4].history).includes('Old words.'))
  assert.equal(readFileSync(join(session.cwd, 'count'), 'utf8'), 'once\n')
})

test("a switch to another provider in mid-turn ends Codex's own turn", async () => {
  const session = await relay.session()
  const isNative = ({ tools }) => tools.every(({ name }) => name !== 'bash')
  const later = (request) => (isNative(request) ? [new Promise(() => {})] : say('Taken over.'))
  const server = exec('sleep 765', { yield_time_ms: 250 })
  relay.replies(server, exec('until test -e go; do sleep 0.05; done'), later, later)
  const turn = relay.prompt(session, 'begin')
  await seenInDsh(session, 'still running')
  await until('both records', () => ofType(relay.web.events(session.id), 'tool/call').length === 2)
  const running = descendants(relay.web.pid).filter(({ command }) => command === 'sleep 765')
  assert.equal(running.length, 1)
  await relay.web.selectModel(session.id, { provider: 'codex-local', model: 'gpt-5.5' })
  world.write(join(session.cwd, 'go'), '')
  assert.equal((await turn).text, 'Taken over.')
  await until('the command to end', () => survivors(running).length === 0)
})

test('where nobody can be asked, approvals and questions are declined', async () => {
  const { cwd, outside } = await relay.session()
  await world.install('headless')
  const options = ['Yes', 'No'].map((label) => ({ label, description: label }))
  const questions = [{ id: 'sure', header: 'Sure', question: 'Sure?', options }]
  const seen = relay.replies(escalate('touch ../no'), native('request_user_input', { questions }))
  const { code, stdout } = await world.dsh(['--profile', 'headless', 'try it'], { cwd })
  assert.deepEqual([code, stdout.trim()], [0, 'Done.'])
  assert.deepEqual(readdirSync(outside), ['project'])
  assert.deepEqual(JSON.parse(seen[2].toolResult), { answers: {} })
})

test('the death of Codex or the sidecar after a command is not retried', async () => {
  const sidecars = () =>
    descendants(relay.web.pid).filter(({ command }) => / bridge$/.test(command))
  for (const victims of [relayProcesses, sidecars]) {
    const session = await relay.session()
    const seen = relay.replies(exec('true'), [say('Halfway'), new Promise(() => {})])
    const turn = relay.prompt(session, 'begin')
    await seenInDsh(session, 'Halfway')
    for (const { pid } of victims()) process.kill(pid, 'SIGKILL')
    assert.deepEqual([(await turn).end.error.code, seen.length], ['CODEX_INTERRUPTED', 2])
    assert.equal((await relay.prompt(session, 'go on')).text, 'Done.')
  }
})

test('the route can be turned off', async () => {
  relay.configure(codexVersions[0], { relay: { enabled: false } })
  const seen = relay.replies()
  const { end } = await relay.prompt(await relay.session(), 'hello')
  assert.match(end.error.message, /relay\.enabled/)
  assert.deepEqual(seen, [])
  relay.configure(codexVersions[0])
})

test('the transcript reopens after a restart and after removal', async () => {
  const original = records(await history(kept))
  assert.equal(original.length, 5)
  await relay.restart()
  assert.deepEqual(records(await history(kept)), original)
  relay.replies()
  assert.equal((await relay.prompt(kept, 'still here?')).text, 'Done.')
  await relay.web.stop()
  assert.equal((await world.setup(['remove', '--profile', 'web'])).code, 0)
  await relay.restart()
  assert.deepEqual(records(await history(kept)), original)
  assert.equal(readFileSync(join(kept.cwd, 'count'), 'utf8'), 'once\n')
})
