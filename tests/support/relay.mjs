// A real DSH whose default route is the relay, and a model that uses Codex's own tools.
import { execFileSync } from 'node:child_process'
import { mkdtempSync } from 'node:fs'
import { join } from 'node:path'
import { codexBinary } from './fixtures.mjs'
import { call, output, say } from './model.mjs'
import { until } from './processes.mjs'
import { startWeb } from './web.mjs'
import { createWorld, defaultModel } from './world.mjs'

const PRESETS = {
  'read-only': { sandbox: 'read-only', approval: 'ask' },
  'workspace-write': { sandbox: 'workspace-write', approval: 'ask' },
  'danger-full-access': { sandbox: 'danger-full-access', approval: 'never' },
  // The pair of values that Auto review sets.
  'full-and-ask': { sandbox: 'danger-full-access', approval: 'ask' },
  'read-only-unasked': { sandbox: 'read-only', approval: 'never' },
  'workspace-unasked': { sandbox: 'workspace-write', approval: 'never' },
}

export const native = (name, args) => call(name, args, { namespace: undefined })
export const exec = (cmd, extra) => native('exec_command', { cmd, login: false, ...extra })
export const escalate = (cmd) =>
  exec(cmd, { sandbox_permissions: 'require_escalated', justification: 'It has to.' })
export const custom = (name, input) =>
  output({ type: 'custom_tool_call', name, call_id: `call_${crypto.randomUUID()}`, input })
export const patch = (body) => custom('apply_patch', `*** Begin Patch\n${body}\n*** End Patch`)
export const addFile = (path) => patch(`*** Add File: ${path}\n+new`)

/** Each record of a turn, as `{name, args, text, failed}`. */
export function records(events) {
  const results = events
    .filter(({ type }) => type === 'tool/result')
    .map(({ data }) => data.message)
  return events
    .filter(({ type }) => type === 'tool/call')
    .map(({ data }) => {
      const { content, isError } = results.find(({ toolCallId }) => toolCallId === data.callId)
      const [text, failed] = [content[0]?.text, isError === true]
      return { name: data.name, args: JSON.parse(data.arguments), text, failed }
    })
}

export async function startRelay(rows = []) {
  const world = await createWorld()
  await world.install('web')
  world.patchDsh([
    defaultModel('codex-relay', 'gpt-5.5'),
    { id: 'permission', config: { presets: PRESETS } },
    ...rows,
  ])
  const relay = {
    world,
    web: await startWeb(world),

    async restart() {
      await relay.web.stop()
      relay.web = await startWeb(world)
    },

    configure: (version, settings) =>
      world.write(
        join(world.store, 'settings.json'),
        JSON.stringify({ format: 1, command: codexBinary(version), ...settings }),
      ),

    /** A session in a new repository, whose parent folder is outside the sandbox. */
    async session(level = 'workspace-write', options = {}) {
      const outside = mkdtempSync(join(world.home, 'case-'))
      const cwd = join(outside, 'project')
      execFileSync('git', ['init', '-q', cwd], { env: world.env })
      const id = await relay.web.createSession({ cwd, ...options })
      await relay.web.command(id, `/permission ${level}`)
      return { id, cwd, outside }
    },

    /** Scripts the requests of Codex's own agent, and returns the list that collects them. */
    replies(...steps) {
      const seen = []
      world.model.script = (request) => {
        if (request.body.text?.format?.schema?.properties?.outcome) return say(relay.review)
        if (request.tools.length === 0) return say('A title')
        const step = steps[seen.push(request) - 1] ?? say('Done.')
        return typeof step === 'function' ? step(request) : step
      }
      return seen
    },

    /** What Codex's own reviewer is made to answer. */
    review: '{"outcome":"allow"}',

    /** Runs a turn, giving `reply(request)` to each approval and question, which it lists. */
    async prompt({ id: sessionId }, content, reply = () => 'rejected') {
      const { web } = relay
      const asked = []
      let next = web.asked.length
      let turn
      const running = web.prompt(sessionId, content).then((result) => (turn = result))
      const answering = until('the turn to end', async () => {
        while (next < web.asked.length) {
          const question = web.asked[next++]
          if (question.agentId !== sessionId) continue
          asked.push(question.request)
          const value = await reply(question.request)
          if (value) await web.answer(question, value)
        }
        return turn
      })
      await Promise.all([running, answering])
      return { ...turn, asked, records: records(turn.events) }
    },
  }
  return relay
}
