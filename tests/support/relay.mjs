// A real DSH whose default route is the relay, and a model that uses Codex's own tools.
import { execFileSync } from 'node:child_process'
import { mkdtempSync } from 'node:fs'
import { join } from 'node:path'
import { codexBinary } from './fixtures.mjs'
import { call, output, say } from './model.mjs'
import { until } from './processes.mjs'
import { startWeb } from './web.mjs'
import { createWorld, defaultModel } from './world.mjs'

/** The world lies in the temporary folder, which Codex's sandbox would leave writable. */
export const STRICT_SANDBOX = '[sandbox_workspace_write]\nexclude_slash_tmp = true\n'

const PRESETS = {
  'read-only': { sandbox: 'read-only', approval: 'ask' },
  'workspace-write': { sandbox: 'workspace-write', approval: 'ask' },
  'danger-full-access': { sandbox: 'danger-full-access', approval: 'never' },
  // The pair of values that DSH 0.2's Auto review sets.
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
export const addFile = (path) =>
  custom('apply_patch', `*** Begin Patch\n*** Add File: ${path}\n+new\n*** End Patch`)

/** Each record of a turn, as `{name, args, text, failed}`. */
export function records(events) {
  const results = events.filter(({ type }) => type === 'tool/result')
  return events
    .filter(({ type }) => type === 'tool/call')
    .map(({ data }) => {
      const blocks = results.map((result) => result.data.message.content[0])
      const block = blocks.find(({ toolCallId }) => toolCallId === data.callId)
      const [text, failed] = [block.content[0]?.text, block.isError]
      return { name: data.name, args: JSON.parse(data.arguments), text, failed }
    })
}

export async function startRelay(rows = []) {
  const world = await createWorld()
  world.configureCodex({ tables: STRICT_SANDBOX })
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
    async session(level = 'workspace-write') {
      const outside = mkdtempSync(join(world.home, 'case-'))
      const cwd = join(outside, 'project')
      execFileSync('git', ['init', '-q', cwd], { env: world.env })
      const id = await relay.web.createSession({ cwd })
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

    /** Runs a turn, giving `reply(payload)` to each approval and question, which it lists. */
    async prompt({ id: sessionId }, content, reply = () => 'rejected') {
      const { web } = relay
      const asked = []
      let next = web.frames.length
      let turn
      const running = web.prompt(sessionId, content).then((result) => (turn = result))
      const answering = until('the turn to end', async () => {
        while (next < web.frames.length) {
          const frame = web.frames[next++]
          const { type, approvalId } = frame.payload
          if (!type.endsWith('/requested') || frame.payload.sessionId !== sessionId) continue
          asked.push(frame.payload)
          const value = await reply(frame.payload)
          if (!value) continue
          const body = approvalId ? { approvalId, outcome: value } : { answer: value }
          await web.respond(frame, { sessionId, ...body })
        }
        return turn
      })
      await Promise.all([running, answering])
      return { ...turn, asked, records: records(turn.events) }
    },
  }
  return relay
}
