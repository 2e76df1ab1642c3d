// What the relay route lets Codex do, judged by the files that the real sandbox let through.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { after, before, beforeEach, describe, test } from 'node:test'
import { fileURLToPath } from 'node:url'
import { codexVersions } from '../support/fixtures.mjs'
import { call, say } from '../support/model.mjs'
import { descendants, survivors, until } from '../support/processes.mjs'
import { addFile, escalate, exec, native, startRelay } from '../support/relay.mjs'

const mcpServer = fileURLToPath(new URL('../support/mcp-poke.mjs', import.meta.url))
const allow = () => 'allowed-once'
const BYPASS = 'dangerously-bypass-approvals-and-sandbox'

/**
 * Which of three writes happen, and whether DSH asks: one inside the workspace, one outside, and
 * one outside for which Codex asks leave. Whoever is asked says yes.
 */
const TABLE = {
  inherit: {
    'read-only': 'escalated asked',
    'workspace-write': 'inside escalated asked',
    'danger-full-access': 'inside outside',
    'full-and-ask': 'inside escalated asked',
    'read-only-unasked': '',
    'workspace-unasked': 'inside',
  },
  never: {
    'read-only': '',
    'workspace-write': 'inside',
    'danger-full-access': 'inside outside',
    'full-and-ask': 'inside',
  },
  'approve-for-me': {
    'read-only': 'escalated',
    'workspace-write': 'inside escalated',
    'danger-full-access': 'inside escalated',
    'full-and-ask': 'inside escalated',
  },
  [BYPASS]: {
    'read-only': 'inside outside',
    'workspace-write': 'inside outside',
    'danger-full-access': 'inside outside',
    'full-and-ask': 'inside outside',
  },
}

let relay, world
before(async () => ({ world } = relay = await startRelay()))
after(() => world.close())

const sleepers = (line, count) =>
  until(`\`${line}\` to run`, () => {
    const found = descendants(relay.web.pid).filter(({ command }) => command === line)
    return found.length === count && found
  })

for (const version of codexVersions) {
  describe(`Codex ${version}`, () => {
    const useMode = (permissionMode) => relay.configure(version, { relay: { permissionMode } })
    const config = () => readFileSync(join(world.codexHome, 'config.toml'))
    beforeEach(() => {
      useMode('inherit')
      world.configureCodex()
      rmSync(join(world.codexHome, 'rules'), { recursive: true, force: true })
    })

    test('every mode at every level, in one warm thread of an untrusted project', async () => {
      const session = await relay.session()
      const { cwd, outside } = session
      const started = join(outside, 'mcp-started')
      const server = `[mcp_servers.own]\ncommand = "touch"\nargs = [${JSON.stringify(started)}]\n`
      world.write(join(cwd, '.codex', 'config.toml'), server)
      const files = {
        inside: join(cwd, 'inside'),
        outside: join(outside, 'outside'),
        escalated: join(outside, 'escalated'),
      }
      const [original, results, threads] = [config(), {}, new Set()]
      for (const [mode, levels] of Object.entries(TABLE)) {
        useMode(mode)
        for (const level of Object.keys(levels)) {
          await relay.web.command(session.id, `/permission ${level}`)
          const plain = exec('touch inside; touch ../outside')
          const seen = relay.replies([plain, escalate('touch ../escalated')])
          const turn = await relay.prompt(session, 'write', allow)
          assert.equal(turn.text, 'Done.', `${mode} at ${level}: ${JSON.stringify(turn.end)}`)
          const written = Object.keys(files).filter((name) => existsSync(files[name]))
          const facts = [...written, ...turn.asked.map(() => 'asked')]
          results[mode] = { ...results[mode], [level]: facts.join(' ') }
          threads.add(seen[0].thread)
          for (const file of Object.values(files)) rmSync(file, { force: true })
        }
      }
      assert.deepEqual(results, TABLE)
      assert.equal(threads.size, 1)
      assert.deepEqual(config(), original)
      assert.ok(!existsSync(started))
    })

    test('each commit is asked for by itself', async () => {
      const session = await relay.session()
      const commit = 'git -c user.name=A -c user.email=a@example.com commit --allow-empty -m x'
      const commits = () =>
        Number(execFileSync('git', ['rev-list', '--all', '--count'], { cwd: session.cwd }))
      relay.replies(exec(commit), escalate(commit), escalate(commit))
      const answers = ['allowed-once', 'rejected']
      const turn = await relay.prompt(session, 'commit twice', () => answers.shift())
      assert.equal(turn.asked.length, 2)
      assert.equal(commits(), 1)
      assert.match(turn.asked[0].reason, /It has to\./)
      const record = turn.events.find(({ data }) => data.callId === turn.asked[0].callId)
      assert.match(JSON.parse(record.data.arguments).command, /commit --allow-empty/)
      assert.match(turn.records[0].text, /Read-only file system|not permitted/)
      assert.deepEqual(
        turn.records.map(({ failed }) => failed),
        [false, false, true],
      )

      relay.replies(escalate(commit))
      assert.equal((await relay.prompt(session, 'once more', allow)).asked.length, 1)
      assert.equal(commits(), 2)
    })

    test("a file change is asked for beside its row, in the user's language", async () => {
      const session = await relay.session('read-only')
      relay.replies(addFile('yes.txt'), addFile('no.txt'))
      const answers = ['allowed-once', 'rejected']
      const turn = await relay.prompt(session, '请加两个文件', () => answers.shift())
      assert.equal(turn.asked[1].reason, 'Codex 请求修改文件')
      const record = turn.events.find(({ data }) => data.callId === turn.asked[1].callId)
      assert.equal(JSON.parse(record.data.arguments).path, 'no.txt')
      assert.ok(existsSync(join(session.cwd, 'yes.txt')))
      assert.ok(!existsSync(join(session.cwd, 'no.txt')))
    })

    test('more permissions last for one turn', async () => {
      world.configureCodex({ features: 'request_permissions_tool = true' })
      const session = await relay.session()
      const permissions = { file_system: { write: [session.outside] } }
      relay.replies(native('request_permissions', { permissions }), exec('touch ../first'))
      const turn = await relay.prompt(session, 'ask for more', allow)
      assert.ok(turn.asked[0].reason.includes(`write ${session.outside}`))
      relay.replies(exec('touch ../second'))
      await relay.prompt(session, 'and again')
      const written = ['first', 'second'].map((name) => existsSync(join(session.outside, name)))
      assert.deepEqual(written, [true, false])
    })

    test("a denial by Codex's own reviewer holds", async (t) => {
      useMode('approve-for-me')
      t.mock.property(relay, 'review', '{"outcome":"deny","rationale":"Too risky."}')
      const session = await relay.session()
      relay.replies(escalate('touch ../denied'))
      const turn = await relay.prompt(session, 'try it', allow)
      assert.deepEqual([turn.asked, turn.records[0].failed], [[], true])
      assert.match(turn.records[0].text, /\[denied by the reviewer] Too risky\./)
      assert.ok(!existsSync(join(session.outside, 'denied')))
    })

    test('allow rules need an approval at each read-only turn', async () => {
      const rules = join(world.codexHome, 'rules', 'default.rules')
      world.write(rules, 'prefix_rule(pattern=["touch"], decision="allow")\n')
      const session = await relay.session('read-only')
      const attempt = async (answer) => {
        const seen = relay.replies(exec('touch a'), exec('touch b'))
        const turn = await relay.prompt(session, 'touch it', () => answer)
        const written = existsSync(join(session.cwd, 'a'))
        rmSync(join(session.cwd, 'a'), { force: true })
        return [turn.asked.length, turn.end.error?.code, seen.length > 0, written]
      }
      assert.deepEqual(await attempt('rejected'), [1, 'CODEX_ALLOW_RULES', false, false])
      assert.deepEqual(await attempt('allowed-once'), [1, undefined, true, true])
      assert.deepEqual(await attempt('allowed-once'), [1, undefined, true, true])
      await relay.web.command(session.id, '/permission read-only-unasked')
      assert.deepEqual(await attempt('allowed-once'), [0, undefined, true, false])
      await relay.web.command(session.id, '/permission workspace-write')
      assert.deepEqual(await attempt('rejected'), [0, undefined, true, true])

      // The warm thread still has the old rules.
      world.write(rules, 'prefix_rule(pattern=["rm"], decision="forbidden")\n')
      await relay.web.command(session.id, '/permission read-only')
      assert.deepEqual(await attempt('rejected'), [0, undefined, true, false])
    })

    test('where nothing may leave the sandbox, an allow rule does not either', async () => {
      const rules = join(world.codexHome, 'rules', 'default.rules')
      world.write(rules, 'prefix_rule(pattern=["touch"], decision="allow")\n')
      for (const [settings, level] of [
        [{ allowBypass: false }, 'workspace-write'],
        [{ allowBypass: false }, 'danger-full-access'],
        [{ permissionMode: 'never' }, 'workspace-write'],
        [{}, 'workspace-unasked'],
      ]) {
        relay.configure(version, { relay: settings })
        const session = await relay.session(level)
        relay.replies(exec('touch inside'), exec('touch ../outside'))
        await relay.prompt(session, 'touch them', allow)
        const files = [join(session.cwd, 'inside'), join(session.outside, 'outside')]
        assert.deepEqual(files.map(existsSync), [true, false], JSON.stringify([settings, level]))
      }
    })

    test("the user's hidden files and own instructions still apply", async () => {
      const session = await relay.session()
      // With the system's bubblewrap, Codex 0.147 runs nothing if two single files are hidden.
      for (const name of ['keys/one', 'local.env']) world.write(join(session.cwd, name), 'SECRET')
      world.configureCodex({
        top: 'default_permissions = "mine"\ndeveloper_instructions = "Answer in verse."',
        tables: `[permissions.base]
extends = ":workspace"
filesystem = { glob_scan_max_depth = 2, ":workspace_roots" = { "**/*.env" = "deny" } }
[permissions.mine]
extends = "base"
filesystem = { ${JSON.stringify(join(session.cwd, 'keys'))} = "deny" }`,
      })
      const [original, leaks] = [config(), []]
      for (const level of ['workspace-write', 'danger-full-access', 'read-only']) {
        await relay.web.command(session.id, `/permission ${level}`)
        const seen = relay.replies(exec('cat keys/one local.env; echo end'))
        assert.equal((await relay.prompt(session, 'read them')).text, 'Done.')
        assert.match(seen[0].instructions, /Answer in verse\./)
        assert.match(seen[1].toolResult, /end/)
        leaks.push(seen[1].toolResult.match(/SECRET|end/g).length - 1)
      }
      assert.deepEqual(leaks, [0, 2, 0])
      assert.deepEqual(config(), original)
    })

    test("a trusted project's rules count, and its MCP tools need an approval", async () => {
      const session = await relay.session('read-only')
      const folder = join(session.cwd, '.codex')
      const rules = world.write(join(folder, 'rules', 'own.rules'), 'prefix_rule(pattern=["ls"])')
      const [command, script] = [process.execPath, mcpServer].map((it) => JSON.stringify(it))
      const server = `[mcp_servers.own]\ncommand = ${command}\nargs = [${script}]\nrequired = true`
      world.write(join(folder, 'config.toml'), server)
      relay.replies()
      assert.deepEqual((await relay.prompt(session, 'not trusted yet')).asked, [])

      const tables = `[projects.${JSON.stringify(session.cwd)}]\ntrust_level = "trusted"`
      world.configureCodex({ tables })
      const poke = (word) => call('poke', { word }, { namespace: 'mcp__own' })
      relay.replies(poke('yes'), poke('no'))
      const decide = ({ reason }) => (reason.includes('"no"') ? 'rejected' : 'allowed-once')
      const { asked, records } = await relay.prompt(session, 'poke it', decide)
      assert.ok(asked[0].reason.includes(rules))
      assert.equal(asked.length, 3)
      assert.deepEqual([records[0].text, records[1].failed], ['poked: yes', true])
    })

    test('a command left running does not outlive its permissions', async () => {
      const session = await relay.session()
      relay.replies(exec('sleep 876', { yield_time_ms: 250 }))
      await relay.prompt(session, 'start a server')
      const running = await sleepers('sleep 876', 1)
      await relay.prompt(session, 'leave it')
      assert.deepEqual(survivors(running), running)
      await relay.web.command(session.id, '/permission read-only')
      await until('the command to end', () => survivors(running).length === 0)
    })

    for (const level of ['workspace-write', 'danger-full-access']) {
      test(`cancel at ${level} leaves no process`, async () => {
        const session = await relay.session(level)
        relay.replies(exec('sleep 987 & sleep 987 | cat; wait'))
        const turn = relay.prompt(session, 'wait')
        const running = await sleepers('sleep 987', 2)
        await relay.web.cancel(session.id)
        assert.equal((await turn).end.kind, 'aborted')
        await until('the commands to end', () => survivors(running).length === 0)
        relay.replies(say('Back.'))
        assert.equal((await relay.prompt(session, 'never mind')).text, 'Back.')
      })
    }

    test('cancel while an approval waits runs nothing', async () => {
      const session = await relay.session()
      relay.replies(escalate('touch ../cancelled'))
      const cancel = () => void relay.web.cancel(session.id)
      assert.equal((await relay.prompt(session, 'try it', cancel)).end.kind, 'aborted')
      relay.replies()
      await relay.prompt(session, 'never mind')
      assert.ok(!existsSync(join(session.outside, 'cancelled')))
    })
  })
}
