// On the native route a stricter level binds at once, and plan mode writes nothing.
import assert from 'node:assert/strict'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { after, before, beforeEach, describe, test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { codexVersions } from '../support/fixtures.mjs'
import { think } from '../support/model.mjs'
import { until } from '../support/processes.mjs'
import { addFile, custom, escalate, exec, startRelay } from '../support/relay.mjs'

const BYPASS = 'dangerously-bypass-approvals-and-sandbox'
const WAIT_FOR_GO = 'echo once >> begun; until test -e ../go; do sleep 0.05; done; touch late'

let relay, world
before(async () => {
  ;({ world } = relay = await startRelay())
  const name = '@deepseek-ai/dsh-experimental-auto-review'
  await relay.web.call('pluginManager/setBundleEnabled', { name, enabled: true })
})
after(() => world.close())

/** A sandbox that is killed leaves its empty mount points, such as `.codex`. */
const written = ({ cwd }) => readdirSync(cwd).filter((name) => !name.startsWith('.'))
const hasBegun = ({ cwd }) => until('the command', () => existsSync(join(cwd, 'begun')))

/**
 * Runs a turn that starts with `first`, and types `line` once `isUnderWay` says so. A second later
 * whatever waits for the file `go` is let on, and the model then tries to write once more.
 */
async function switchInMidTurn(session, { first, isUnderWay, line = '/permission read-only' }) {
  const go = Promise.withResolvers()
  const seen = relay.replies(first(go.promise), [go.promise, exec('touch later')])
  const turn = relay.prompt(session, 'begin')
  await isUnderWay(session)
  await relay.web.command(session.id, line)
  await sleep(1000)
  world.write(join(session.outside, 'go'), '')
  go.resolve()
  const { end, text } = await turn
  assert.deepEqual([end.kind, text.slice(-5)], ['completed', 'Done.'])
  assert.match(seen.at(-1).userTexts.join(), /Carry on with the task/)
  assert.match(seen.at(-1).toolResult, /Read-only file system|not permitted/)
}

for (const version of codexVersions) {
  describe(`Codex ${version}`, () => {
    beforeEach(() => relay.configure(version))

    for (const [level, line] of [
      ['workspace-write'],
      ['danger-full-access'],
      ['auto'],
      ['workspace-write', '/plan'],
    ]) {
      test(`${line ?? 'Read Only'} ends a command that runs at ${level}`, async () => {
        const session = await relay.session(level)
        await switchInMidTurn(session, {
          first: () => exec(WAIT_FOR_GO),
          isUnderWay: hasBegun,
          line,
        })
        assert.deepEqual(written(session), ['begun'])
        assert.equal(readFileSync(join(session.cwd, 'begun'), 'utf8'), 'once\n')
      })
    }

    test('Read Only ends an `exec` script between its commands', async () => {
      const session = await relay.session()
      await relay.web.selectModel(session.id, { provider: 'codex-relay', model: 'gpt-5.6-sol' })
      const script = `await tools.exec_command({cmd: "touch begun"})
        while ((await tools.exec_command({cmd: "test -e ../go"})).exit_code !== 0) {
          await new Promise((resolve) => setTimeout(resolve, 400))
        }
        await tools.exec_command({cmd: "touch late"})`
      await switchInMidTurn(session, { first: () => custom('exec', script), isUnderWay: hasBegun })
      await sleep(1000)
      assert.deepEqual(written(session), ['begun'])
    })

    test('Read Only binds a reply that the model is still writing', async () => {
      for (const start of [[], think('Pondering')]) {
        const session = await relay.session()
        const asked = world.model.requests.length
        await switchInMidTurn(session, {
          first: (go) => [start, go, addFile('late')],
          isUnderWay: () =>
            until('the request', () =>
              world.model.requests.slice(asked).some(({ tools }) => tools.length),
            ),
        })
        assert.deepEqual(written(session), [])
      }
    })

    test('a wider level disturbs nothing', async () => {
      const session = await relay.session()
      const seen = relay.replies(exec(WAIT_FOR_GO))
      const turn = relay.prompt(session, 'begin')
      await hasBegun(session)
      await relay.web.command(session.id, '/permission danger-full-access')
      await sleep(500)
      world.write(join(session.outside, 'go'), '')
      await turn
      assert.deepEqual(written(session), ['begun', 'late'])
      assert.equal(seen.at(-1).thread, seen[0].thread)
    })

    test('in plan mode nothing is written or asked, in any mode, until it is turned off', async () => {
      const session = await relay.session('danger-full-access')
      await relay.web.command(session.id, '/plan')
      for (const permissionMode of ['inherit', 'approve-for-me', BYPASS]) {
        relay.configure(version, { relay: { permissionMode } })
        const seen = relay.replies(exec('touch a'), addFile('b'), escalate('touch c'))
        const { asked } = await relay.prompt(session, 'plan it', () => 'allowed-once')
        assert.deepEqual([written(session), asked], [[], []])
        assert.match(seen[0].instructions, /plan mode is on/)
      }
      await relay.web.command(session.id, '/plan off')
      relay.replies(exec('touch a'))
      await relay.prompt(session, 'do it')
      assert.deepEqual(written(session), ['a'])
    })
  })
}
