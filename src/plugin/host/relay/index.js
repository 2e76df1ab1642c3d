// The provider "Codex (native)": Codex runs its own loop and tools, under the session's permissions.
import { createAdapter } from '../adapter.js'
import { PERMISSION_EVENTS } from '../generations.js'
import { createStream } from '../step.js'
import { say } from '../words.js'
import { asking } from './asking.js'
import { holdGoal, isGoalRound } from './goal.js'
import { canRecord, offerRecordTools } from './records.js'
import { surroundings } from './surroundings.js'

/** @import { Agent, Context, Host, LlmRequest, Message, Session, Turn } from '../types.js' */

export const RELAY_PROVIDER = 'codex-relay'

/** Not to be repeated even under a `retryPolicy` that names them or retries everything. */
const FINAL_CODES = ['CODEX_INTERRUPTED', 'CODEX_ALLOW_RULES', 'RELAY_OFF']

/** In mid-turn, `/plan` logs nothing but its own run. */
const LEVEL_EVENTS = [...PERMISSION_EVENTS, 'plan/mode', 'command/run']

/**
 * @param {Context} ctx
 * @param {Host} host
 */
export async function relayRoute(ctx, host) {
  const { sidecar, settings, locale } = host
  const { relay, retryPolicy } = await settings
  if (!relay.enabled) return
  /** @type {WeakMap<Session, Turn>} */
  const turns = new WeakMap()
  /** @type {WeakSet<Session>} Those in which Codex may have a turn or a command running. */
  const served = new WeakSet()
  /** @type {(request: LlmRequest) => Agent | undefined} */
  const agentOf = ({ purpose, sessionId }) =>
    purpose === undefined && sessionId ? ctx.get('agents')?.get(sessionId) : undefined
  let sidecarsLost = 0
  sidecar.on('lost', () => sidecarsLost++)

  const step = createStream(ctx, host, (request) => {
    const agent = agentOf(request)
    const turn = agent && turns.get(agent.session)
    // With no session there is no folder and no permission to follow, so Codex gets no tools.
    if (!agent || !turn) return { method: 'session.step', params: {} }
    const around = surroundings(ctx, agent.session)
    // Auto review refuses a call to any tool that the model was not offered.
    const cards = !around.level.autoReview && canRecord(agent, request)
    return {
      method: 'relay.step',
      params: { system: '', relay: { ...around, cards, continues: turn.continues } },
      answers: asking(ctx, agent, turn, request.signal),
      isForCodex,
    }
  })

  /** @param {LlmRequest} request */
  async function* stream(request) {
    const agent = agentOf(request)
    if (!agent) return yield* step(request)
    const { session } = agent
    const turn = turns.get(session) ?? {
      continues: false,
      retries: 0,
      language: locale.language(request.messages),
      isGoalRound: isGoalRound(request.messages),
    }
    turn.retries = 0
    turns.set(session, turn)
    served.add(session)
    const lostBefore = sidecarsLost
    for await (const chunk of step(request)) {
      if (chunk.type === 'finish') {
        const { kind, failure } = chunk.reason
        turn.continues = kind === 'tool-calls'
        if (turn.continues) {
          turn.withdrawTools = offerRecordTools(ctx, agent, (record, signal) => {
            const answers = asking(ctx, agent, turn, request.signal)
            const params = { conversation: session.id, record }
            return sidecar.call('relay.record', params, { signal, answers })
          })
        }
        // Nobody knows what Codex had done when the sidecar died.
        if (failure?.code === 'TRANSPORT' && sidecarsLost > lostBefore) {
          chunk.reason = { kind, failure: { ...failure, code: 'CODEX_INTERRUPTED' } }
        }
      }
      yield chunk
    }
  }

  /** @param {Session} session */
  function endTurn(session) {
    if (turns.get(session)?.continues) {
      // A sidecar that cannot be reached has no turn to end.
      sidecar.call('relay.end', { conversation: session.id }).catch(() => {})
    }
    turns.delete(session)
  }

  /** @param {Session} session */
  async function reportLevel(session) {
    // A change of preset is several events in a row.
    await Promise.resolve()
    const { level } = surroundings(ctx, session)
    await sidecar.call('relay.level', { conversation: session.id, level })
  }

  const name = say(locale.language(), 'relay-name')
  const adapter = createAdapter(host, { kind: 'relay', name, retryPolicy, stream })
  ctx.llm.registerAdapter([RELAY_PROVIDER], adapter)

  ctx.on('session/event', (session, { type }) => {
    if (type === 'step/end') turns.get(session)?.withdrawTools?.()
    if (type === 'turn/end') endTurn(session)
    // A sidecar that cannot be reached has nothing running.
    if (LEVEL_EVENTS.includes(type) && served.has(session)) reportLevel(session).catch(() => {})
  })
  // The record tools belong to the agents, which outlive the plugin.
  ctx.effect(() => () => {
    for (const agent of ctx.get('agents')?.list() ?? []) turns.get(agent.session)?.withdrawTools?.()
  })
  ctx.on('agent/turn-stopping', (/** @type {{agent: Agent}} */ { agent }) => {
    const turn = turns.get(agent.session)
    if (turn?.isGoalRound) holdGoal(ctx, agent, turn.language)
  })
  // The user can pick another provider in mid-turn, and two agents must not work at once.
  ctx.on('llm/stream', (request, next) => {
    const agent = request.provider === RELAY_PROVIDER ? undefined : agentOf(request)
    if (agent) endTurn(agent.session)
    return next()
  })
  ctx.on(
    'agent/request-error',
    async ({ agent, failure }, next) => {
      // After Codex's own retries, DSH's would multiply them.
      const isSpent =
        turns.get(agent.session)?.retries && failure.code !== 'CONTEXT_WINDOW_EXCEEDED'
      return isSpent || FINAL_CODES.includes(failure.code) ? undefined : next()
    },
    { prepend: true },
  )
}

/**
 * DSH's instructions, catalogs and state snapshots describe tools and a sandbox that Codex does not have.
 * @param {Message} message
 */
function isForCodex({ role, source }) {
  return (
    ['user', 'assistant', 'tool'].includes(role) &&
    source?.form !== 'catalog' &&
    source?.form !== 'snapshot'
  )
}
