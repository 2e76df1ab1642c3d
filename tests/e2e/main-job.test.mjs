// The main job through DSH's own agent loop, after one install.
import assert from 'node:assert/strict'
import { existsSync, readFileSync, renameSync } from 'node:fs'
import { join } from 'node:path'
import { after, before, describe, test } from 'node:test'
import { call, failed, say, textOf } from '../support/model.mjs'
import { noisePng } from '../support/png.mjs'
import { descendants, succeeded, survivors, until } from '../support/processes.mjs'
import { RANDOM_VALUE, runAndRepeat } from '../support/round-trip.mjs'
import { startRuntime } from '../support/runtime.mjs'
import { kill } from '../support/session.mjs'
import { createWorld, defaultModel } from '../support/world.mjs'

let world
const bash = (command, more) => call('bash', { command, description: 'Run it', ...more })
const chatRequests = () => world.model.requests.filter(({ tools }) => tools.length > 0)

/** Scripts the chat's next responses. After them, the model repeats the last tool result. */
function replies(...list) {
  world.model.requests.length = 0
  world.model.script = ({ tools, toolResult, last }) =>
    tools.length === 0 || textOf(last).includes('compaction engine')
      ? say('Summary')
      : (list.shift() ?? say(`Result: ${toolResult}`))
}

function headless(task, rows = []) {
  const patch = world.write(join(world.dir, 'patch.yml'), JSON.stringify(rows))
  return world.dsh(['--profile', 'headless', '--patch', patch, task])
}

before(async () => {
  world = await createWorld()
  await world.install('headless', '--profile', 'web')
  world.patchDsh([defaultModel()])
})
after(() => world.close())

test("the model calls DSH's bash tool, and answers with what it printed", async () => {
  replies(bash(RANDOM_VALUE))
  const { stdout } = succeeded(await headless('Print a random value'))
  const value = readFileSync(join(world.workspace, 'value'), 'utf8')
  assert.match(value, /^[0-9a-f]{24}$/)
  assert.ok(stdout.includes(`Result: ${value}`), stdout)
  const [first, second] = chatRequests()
  assert.ok(!JSON.stringify(first.body).includes(value))
  assert.equal(second.thread, first.thread)
})

test('DSH boots and says what is wrong when a setting is bad or the sidecar is gone', async (t) => {
  const bad = await headless('Hi', [{ id: 'dsh-codex', config: { timeoutMs: -1 } }])
  assert.match(bad.stderr, /INVALID_SETTINGS.*`timeoutMs`/)
  const odd = await headless('Hi', [{ id: 'dsh-codex', config: 'fast' }])
  assert.match(odd.stderr, /INVALID_SETTINGS.*not a mapping/)

  renameSync(world.store, `${world.store}-away`)
  t.after(() => renameSync(`${world.store}-away`, world.store))
  const gone = await headless('Hi')
  assert.match(gone.stderr, /CODEX_UNAVAILABLE.*Run `dsh-codex-setup`/)
  assert.equal(gone.code, 1)
})

test("the row's `provider` and `retryPolicy` are obeyed", async () => {
  const config = {
    provider: 'mine',
    retryPolicy: { maxRetries: 2, backoff: { initialDelayMs: 1 } },
  }
  replies(...Array(9).fill({ status: 429 }))
  const { stderr } = await headless('Hi', [{ id: 'dsh-codex', config }, defaultModel('mine')])
  assert.match(stderr, /RATE_LIMIT/)
  assert.equal(chatRequests().length, 3)
})

describe('web', () => {
  let web
  before(async () => void (web = await startRuntime(world)))

  test('a second turn uses the same thread, and a killed sidecar loses nothing', async () => {
    replies(say('One'), say('Two'), bash('echo three'))
    const session = await web.createSession()
    await web.prompt(session, 'First')
    assert.equal((await web.prompt(session, 'Second')).text, 'Two')
    assert.equal(chatRequests()[1].thread, chatRequests()[0].thread)
    await kill(web.sidecars())
    assert.match((await web.prompt(session, 'Third')).text, /three/)
    const prompts = chatRequests()
      .at(-1)
      .userTexts.filter((text) => text.length < 10)
    assert.deepEqual(prompts, ['First', 'Second', 'Third'])
  })

  test('an escalation to the level in force runs, and a real one asks', async () => {
    const escalate = (level) =>
      bash('echo ran', { sandbox_permissions: level, justification: 'Needed' })
    const asked = () => web.asked.find(({ event }) => event === 'approval/request')
    replies(escalate('workspace-write'))
    const sessionId = await web.createSession()
    await web.command(sessionId, '/permission workspace-write')
    assert.match((await web.prompt(sessionId, 'Go')).text, /^Result: ran/)
    assert.equal(asked(), undefined)
    assert.equal(chatRequests()[1].thread, chatRequests()[0].thread)

    replies(escalate('danger-full-access'))
    const turn = web.prompt(sessionId, 'Wider')
    await web.answer(await until('an approval', asked), 'rejected')
    assert.match((await turn).text, /The tool failed/)
  })

  test('a cancel while the model streams or a tool runs leaves a conversation that goes on', async () => {
    const [added, delta] = say('Half')
    const sessionId = await web.createSession()
    const streamed = () => web.hasShown(sessionId, 'Half')
    const running = () => existsSync(join(world.workspace, 'running'))
    for (const [reply, isUnderWay] of [
      [[added, delta, new Promise(() => {})], streamed],
      [bash('touch running; sleep 100'), running],
    ]) {
      replies(reply, say('Back'))
      const turn = web.prompt(sessionId, 'Start')
      await until('the step to be under way', isUnderWay)
      await web.cancel(sessionId)
      assert.equal((await turn).end.kind, 'aborted')
      assert.equal((await web.prompt(sessionId, 'Again')).text, 'Back')
      assert.equal(chatRequests().length, 2)
      assert.doesNotMatch(JSON.stringify(chatRequests()[1].history), /turn_aborted/)
    }
  })

  test('an overflow makes DSH compact, and the step is repeated', async () => {
    const long = say('Long answer. '.repeat(3000))
    replies(long, long, failed('context_length_exceeded'), say('Fits now'))
    const session = await web.createSession()
    await web.prompt(session, 'One')
    await web.prompt(session, 'Two')
    assert.equal((await web.prompt(session, 'Three')).text, 'Fits now')
    const history = JSON.stringify(chatRequests().at(-1).history)
    assert.ok(history.includes('Summary') && history.length < 20_000)
  })

  test('an attached image comes with its name, and with a path that a command can copy', async () => {
    const image = { type: 'image', mediaType: 'image/png', name: 'my "logo".png' }
    const content = [
      { type: 'text', text: 'Keep this' },
      { ...image, data: noisePng(20).toString('base64') },
    ]
    for (const provider of ['codex-local', 'codex-relay']) {
      world.model.script = (request) => {
        const [, path] =
          /\[Image "my \\"logo\\".png".* is at (".*")\.]/.exec(request.userTexts.join()) ?? []
        return runAndRepeat(`cp ${path} ${provider}.png`)(request)
      }
      const sessionId = await web.createSession()
      await web.selectModel(sessionId, { provider, model: 'gpt-5.6-sol' })
      await web.prompt(sessionId, content)
      assert.ok(readFileSync(join(world.workspace, `${provider}.png`)).length > 100)
    }
  })

  test('Auto review takes the verdict of a model that speaks first, and so does a title', async () => {
    const name = '@deepseek-ai/dsh-experimental-auto-review'
    await web.call('pluginManager/setBundleEnabled', { name, enabled: true })
    const sessionId = await web.createSession()
    await web.command(sessionId, '/permission auto')
    const aside = say('Let me see.', { phase: 'commentary' })
    const verdict = '{"risk":"low","decision":"allow"}'
    for (const review of [[aside, say(verdict)], say(`It only prints.\n\n${verdict}`)]) {
      world.model.script = (request) => {
        if (request.instructions.includes('REVIEW_POLICY')) return review
        return request.tools.length ? runAndRepeat('echo ran')(request) : [aside, say('Printing')]
      }
      assert.equal((await web.prompt(sessionId, 'Go')).text, 'The command printed: ran')
    }
    await until('the title', () => web.hasShown(sessionId, '"title":"Printing"'))
  })

  test('killing DSH leaves no process of ours', async () => {
    replies(bash('true'), [new Promise(() => {})])
    await web.send(await web.createSession(), 'Go')
    await until('a request in flight', () => chatRequests().length === 2)
    const ours = descendants(web.pid)
    assert.ok(web.sidecars().length === 1 && web.codexes().length > 0)
    process.kill(web.pid, 'SIGKILL')
    await until('our processes to end', () => survivors(ours).length === 0, 5000)
  })
})
