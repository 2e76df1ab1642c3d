// The native route over a working day: scripts, servers, plans, goals and what goes wrong.
import assert from 'node:assert/strict'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { after, before, beforeEach, describe, test } from 'node:test'
import { codexVersions } from '../support/fixtures.mjs'
import { call, completed, cut, say, textOf } from '../support/model.mjs'
import { noisePng } from '../support/png.mjs'
import { descendants, survivors, until } from '../support/processes.mjs'
import { custom, escalate, exec, native, patch, startRelay } from '../support/relay.mjs'

const AUTO_REVIEW = {
  insert: [{ id: 'auto-review', name: '@deepseek-ai/dsh-experimental-auto-review' }],
}
const DIRECT = 'gpt-5.5'
const SCRIPTING = 'gpt-5.6-sol'

let relay, world
before(async () => ({ world } = relay = await startRelay([AUTO_REVIEW])))
after(() => world.close())

const processes = (pattern) =>
  descendants(relay.web.pid).filter(({ command }) => pattern.test(command))
const killCodex = () =>
  processes(/agents\.enabled=false/).forEach(({ pid }) => process.kill(pid, 'SIGKILL'))
const shown = ({ records }) => records.map(({ name, text }) => [name, text])
const poll = ({ history }) => {
  const [, id] = /session(?: ID |_id":)(\d+)/.exec(history.map(textOf).join())
  return native('write_stdin', { session_id: Number(id), chars: '', yield_time_ms: 5000 })
}

async function sessionOn(model, ...rest) {
  const session = await relay.session(...rest)
  await relay.web.selectModel(session.id, { provider: 'codex-relay', model })
  return session
}

for (const version of codexVersions) {
  describe(`Codex ${version}`, () => {
    beforeEach(() => {
      relay.configure(version)
      world.configureCodex()
    })

    for (const model of [DIRECT, SCRIPTING]) {
      test(`${model}: a command is as it was written, and one row however it is polled`, async () => {
        // Codex 0.147 does not report what a command that outlives its call prints at once.
        const command = `echo 'done' "$HOME" >/dev/null\nsleep 0.3; echo one; sleep 2.5; echo two`
        relay.replies(exec(command, { yield_time_ms: 250 }), (request) => [
          say('Waiting.', { phase: 'commentary' }),
          poll(request),
        ])
        const turn = await relay.prompt(await sessionOn(model), 'run it')
        assert.deepEqual(shown(turn), [['exec_command', 'one\ntwo\n[exit code: 0]']])
        assert.equal(turn.records[0].args.command, command)
      })

      test(`${model}: a patch that does not apply has a failed row`, async () => {
        relay.replies(patch('*** Update File: missing.txt\n@@\n-a\n+b'))
        const [{ name, text, failed }, ...more] = (
          await relay.prompt(await sessionOn(model), 'edit it')
        ).records
        assert.deepEqual([name, failed, more], ['apply_patch', true, []])
        assert.match(text, /\[failed].*missing\.txt/)
      })

      test(`${model}: a plan ends in DSH's approval, and only an approved one is carried out`, async () => {
        const session = await sessionOn(model)
        await relay.web.command(session.id, '/plan')
        const propose = () => call('exit_plan_mode', { plan: '# Add a file' })
        const seen = relay.replies(propose, exec('touch early'), propose, exec('touch late'))
        const choices = ['Keep planning', 'Approve']
        const turn = await relay.prompt(session, 'plan it', ({ questions: [{ id }] }) => ({
          answers: [{ id, selected: [choices.shift()] }],
        }))
        assert.deepEqual([turn.text, turn.asked.length, seen.length], ['Done.', 2, 5])
        assert.deepEqual(
          ['early', 'late'].map((name) => existsSync(join(session.cwd, name))),
          [false, true],
        )
        const lent = seen[0].tools.filter(({ namespace }) => namespace === 'dsh')
        assert.deepEqual(lent.map(({ name }) => name).sort(), [
          'exit_plan_mode',
          'get_goal',
          'update_goal',
        ])
        assert.equal(seen[4].thread, seen[0].thread)
      })

      test(`${model}: a goal is completed`, async () => {
        const { id } = await sessionOn(model)
        relay.replies(say('Round one.'), call('get_goal'), ({ toolResult }) => {
          const { id: goal_id, revision } = JSON.parse(toolResult).goal
          return call('update_goal', { goal_id, revision, action: 'complete' })
        })
        await relay.web.command(id, '/goal tidy the project')
        await until(
          'the goal to be complete',
          async () => (await relay.web.projections(id)).goal?.goal?.phase === 'complete',
        )
        await until('the last answer', () => relay.web.hasShown(id, 'Done.'))
      })
    }

    test('a script that does not parse is a failure, and a branch that never ran is not shown', async () => {
      relay.replies(
        custom('exec', 'await tools.exec_command({cmd: "touch a"'),
        custom('exec', 'if (false) await tools.exec_command({cmd: "rm -r src"}); text("skipped")'),
      )
      const { records } = await relay.prompt(await sessionOn(SCRIPTING), 'script it')
      assert.deepEqual(
        records.map(({ args, failed }) => [args.kind, failed]),
        [['script', true]],
      )
      assert.match(records[0].text, /SyntaxError/)
    })

    test('Stop keeps the output so far, for the user and for Codex', async () => {
      const session = await relay.session()
      const seen = relay.replies(exec('sleep 0.5; echo so-$((1+1))-far; sleep 600'))
      const turn = relay.prompt(session, 'run it')
      await until('the output', async () => {
        const callId = relay.web.events(session.id).find(({ type }) => type === 'tool/call')
          ?.data.callId
        return callId && (await relay.web.ask('output', { callId })) === 'so-2-far\n'
      })
      await relay.web.session('cancel', { sessionId: session.id })
      assert.match((await turn).records[0].text, /\[stopped] so-2-far$/)
      await relay.prompt(session, 'go on')
      assert.match(JSON.stringify(seen.at(-1).history), /so-2-far/)
    })

    test('half an answer from a dropped stream is not joined to its retry', async () => {
      const config = join(world.codexHome, 'config.toml')
      world.write(config, readFileSync(config, 'utf8').replaceAll('_retries = 0', '_retries = 2'))
      relay.replies(exec('true'), [say('Half an ').slice(0, 2), cut], say('A whole answer'))
      assert.equal((await relay.prompt(await relay.session(), 'try')).text, 'A whole answer')
    })

    test('a server outlives pruning and compaction, and its end is told', async () => {
      const session = await relay.session()
      const seen = relay.replies(
        exec('sleep 654', { yield_time_ms: 250 }),
        say('Old words. '.repeat(20_000)),
        exec('seq 1 6000'),
        [exec('seq 1 6000'), completed({ input: 226_000 })],
        [say('Read.'), completed({ input: 227_000 })],
      )
      await relay.prompt(session, 'serve')
      const server = processes(/^sleep 654/)
      await relay.prompt(session, 'read a lot')
      await relay.prompt(session, 'and on')
      await relay.web.command(session.id, '/compact')
      await relay.prompt(session, 'after it')
      const types = relay.web.events(session.id).map(({ type }) => type)
      assert.ok(types.includes('compaction/prune') && types.includes('compaction/summary'))
      assert.deepEqual([survivors(server).length, seen.at(-1).thread], [1, seen[0].thread])
      assert.deepEqual(seen.at(-1).userTexts.slice(-4), [
        'serve',
        'read a lot',
        'and on',
        'after it',
      ])

      await relay.restart()
      const turn = await relay.prompt(session, 'is it up?')
      assert.deepEqual(
        [turn.records[0].args.command, shown(turn)],
        ['sleep 654', [['exec_command', '[ended]']]],
      )
      assert.match(seen.at(-1).instructions, /have been ended: \["sleep 654"]/)
      assert.deepEqual((await relay.prompt(session, 'thanks')).records, [])
    })

    test('`AGENTS.md` reaches the model once', async () => {
      const session = await relay.session()
      world.write(join(session.cwd, 'AGENTS.md'), 'Prefer teal.')
      const seen = relay.replies()
      await relay.prompt(session, 'hello')
      assert.equal(JSON.stringify(seen[0].body).match(/Prefer teal/g).length, 1)
    })

    test('the silence limit spares a running command', async () => {
      relay.configure(version, { timeoutMs: 3000 })
      relay.replies(exec('sleep 5; echo late'))
      const turn = await relay.prompt(await relay.session(), 'run it')
      assert.deepEqual(
        [shown(turn), turn.text],
        [[['exec_command', 'late\n[exit code: 0]']], 'Done.'],
      )
    })
  })
}

describe('with the default Codex', () => {
  before(() => relay.configure(codexVersions[0]))

  for (const [name, level, options] of [
    ['Auto review', 'auto'],
    ['a code-execution preset', 'workspace-write', { agentPreset: 'ptc' }],
  ]) {
    test(`under ${name}, activity has rows and stays out of the reply`, async () => {
      const session = await relay.session(level, options)
      const earlier = world.model.requests.length
      relay.replies(exec('seq 1 20000'), patch('*** Add File: a\n+a'))
      const { records, text, events } = await relay.prompt(session, 'run it')
      assert.deepEqual([records.map(({ failed }) => failed), text], [[false, false], 'Done.'])
      assert.ok(events.some(({ type }) => type === 'workspace/changes'))
      // Three for the turn and one for its title: nothing is reviewed.
      assert.ok(world.model.requests.length - earlier <= 4)
    })
  }

  test('an approval closes when Codex dies', async () => {
    relay.replies(escalate('touch ../no'))
    const turn = await relay.prompt(await relay.session(), 'try it', () => void killCodex())
    assert.deepEqual([turn.asked.length, turn.end.error.code], [1, 'CODEX_INTERRUPTED'])
  })

  test('a profile with no sandbox service is told why Codex may only read', async () => {
    await world.install('headless')
    const { cwd } = await relay.session()
    const seen = relay.replies()
    const rows = world.write(
      join(world.dir, 'no-sandbox.yml'),
      JSON.stringify([{ id: 'sandbox-policy', disabled: true }]),
    )
    await world.dsh(['--profile', 'headless', '--patch', rows, 'try it'], { cwd })
    assert.match(seen[0].instructions, /no sandbox service.*dsh-sandbox-policy/)
  })

  test('images keep to the budget, on a warm thread too', async () => {
    const session = await relay.session()
    const seen = relay.replies()
    for (let turn = 0; turn < 6; turn++) {
      const images = [1, 2, 3].map(() => ({
        type: 'image',
        mediaType: 'image/png',
        data: noisePng(900, 900).toString('base64'),
      }))
      await relay.prompt(session, [{ type: 'text', text: 'look' }, ...images])
    }
    const sizes = seen.map(({ body }) => JSON.stringify(body).length / 2 ** 20)
    assert.ok(Math.max(...sizes) < 45, `${sizes}`)
    assert.equal(seen.at(-1).last.content.filter(({ type }) => type === 'input_image').length, 3)
  })
})
