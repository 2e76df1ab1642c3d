// The provider "Codex (native)": Codex runs its own loop and tools, under the session's permissions.
import { createAdapter } from '../adapter.js'
import { PERMISSION_EVENTS } from '../generations.js'
import { createStream } from '../step.js'
import { say } from '../words.js'
import { asking } from './asking.js'
import { hasProjectInstructions, isForCodex, leftRunning } from './history.js'
import { isRecord, offerRecordTools } from './records.js'
import { surroundings } from './surroundings.js'

/** @import { Agent, Context, Host, LlmRequest, Session, ToolCall, Turn } from '../types.js' */

export const RELAY_PROVIDER = 'codex-relay'

/** Not to be repeated even under a `retryPolicy` that names them or retries everything. */
const FINAL_CODES = ['CODEX_INTERRUPTED', 'CODEX_ALLOW_RULES', 'RELAY_OFF']

/** The tools of DSH's without which plan mode and a goal cannot end. */
const LENT_TOOLS = ['exit_plan_mode', 'get_goal', 'update_goal']

/** In mid-turn, `/plan` logs nothing but its own run. */
const LEVEL_EVENTS = [...PERMISSION_EVENTS, 'plan/mode', 'command/run']

/**
 * @param {Context} ctx
 * @param {Host} host
 */
export async function relayRoute(ctx, host) {
  const { sidecar, settings, locale, outputs } = host
  const { relay, retryPolicy } = await settings
  if (!relay.enabled) return
  /** @type {WeakMap<Session, Turn>} */
  const turns = new WeakMap()
  /** @type {WeakSet<Session>} Those in which Codex may have a turn or a command running. */
  const served = new WeakSet()
  /** @type {(request: LlmRequest) => Agent | undefined} */
  const agentOf = ({ purpose, sessionId }) =>
    purpose === undefined && sessionId ? ctx.get('agents')?.get(sessionId) : undefined
  /** @type {WeakSet<Session>} Those that DSH has pruned or compacted since their last step. */
  const compacted = new WeakSet()
  /** @type {WeakMap<Session, object[]>} The commands that were running after their last step. */
  const running = new WeakMap()
  let sidecarsLost = 0
  sidecar.on('lost', () => sidecarsLost++)

  /**
   * What every thread of a conversation begins with.
   * @param {Agent} agent
   * @param {LlmRequest} request
   */
  function briefing(agent, { messages }) {
    const tools = agent.ctx.get('tools')
    const lent = LENT_TOOLS.flatMap((name) => tools?.get(name, agent) ?? [])
    return {
      tools: lent.map(({ name, description, parameters }) => ({ name, description, parameters })),
      relay: {
        ...surroundings(ctx, agent.session),
        cards: Boolean(tools),
        hasProjectInstructions: hasProjectInstructions(messages),
      },
    }
  }

  /** @param {LlmRequest} request */
  function describeStep(request) {
    const agent = agentOf(request)
    const turn = agent && turns.get(agent.session)
    // With no session there is no folder and no permission to follow, so Codex gets no tools.
    if (!agent || !turn) return { method: 'session.step', params: {} }
    const { session } = agent
    const { tools, relay: lasting } = briefing(agent, request)
    const relay = {
      ...lasting,
      continues: turn.continues,
      leftRunning: leftRunning(request.messages) ?? running.get(session) ?? [],
      caution: ctx.get('sandboxPolicy') ? null : say(turn.language, 'no-sandbox-service'),
      rewritten: compacted.delete(session),
    }
    return {
      method: 'relay.step',
      params: { system: '', tools, relay },
      answers: asking(ctx, agent, turn, request.signal),
      isForCodex,
      isCompacted: relay.rewritten,
    }
  }

  /** @param {LlmRequest} request */
  function describeSummary(request) {
    const agent = request.purpose === 'compaction' && ctx.get('agents')?.get(request.sessionId)
    const chat = agent ? agent.session.requestHeader?.()?.config : undefined
    const isCached = chat?.provider === RELAY_PROVIDER && chat.model === request.model
    if (isCached) return { method: 'relay.summary', params: briefing(agent, request), isForCodex }
  }

  const step = createStream(ctx, host, describeStep, describeSummary)

  /** @param {LlmRequest} request */
  async function* stream(request) {
    const agent = agentOf(request)
    if (!agent) return yield* step(request)
    const { session } = agent
    const turn = turns.get(session) ?? {
      continues: false,
      retries: 0,
      language: locale.language(request.messages),
    }
    turn.retries = 0
    turns.set(session, turn)
    served.add(session)
    const lostBefore = sidecarsLost
    for await (const chunk of step(request)) {
      if (chunk.type === 'finish') {
        const { kind, failure } = chunk.reason
        turn.continues = kind === 'tool-calls'
        if (!failure) running.set(session, chunk.replayState?.response.leftRunning ?? [])
        if (turn.continues) {
          const answers = asking(ctx, agent, turn, request.signal)
          turn.withdrawTools = offerRecordTools(ctx, agent, (record, signal) =>
            fetchResult({ conversation: session.id, record }, { signal, answers }),
          )
        }
        // Nobody knows what Codex had done when the sidecar died.
        if (failure?.code === 'TRANSPORT' && sidecarsLost > lostBefore) {
          chunk.reason = { kind, failure: { ...failure, code: 'CODEX_INTERRUPTED' } }
        }
      }
      yield chunk
    }
  }

  /**
   * Keeps a command's output for the page meanwhile, and for the log if the user stops it.
   * @param {{conversation: string, record: string}} params
   * @param {import('../sidecar.js').RequestOptions} options
   */
  async function fetchResult(params, options) {
    const { chunks } = sidecar.request('relay.record', params, options)
    try {
      for (;;) {
        const { done, value } = await chunks.next()
        if (done) return value
        outputs.set(params.record, value.text)
      }
    } catch (error) {
      const output = outputs.get(params.record) ?? ''
      const text = options.signal?.aborted
        ? `[stopped] ${output}`
        : `[result unknown] ${error}\n${output}`
      return { text: text.trimEnd(), failed: true }
    } finally {
      outputs.delete(params.record)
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
  function withdrawTools(session) {
    const turn = turns.get(session)
    turn?.withdrawTools?.()
    delete turn?.withdrawTools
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
    if (type === 'step/end') withdrawTools(session)
    if (['compaction/prune', 'compaction/summary'].includes(type)) compacted.add(session)
    if (type === 'turn/end') endTurn(session)
    // A sidecar that cannot be reached has nothing running.
    if (LEVEL_EVENTS.includes(type) && served.has(session)) reportLevel(session).catch(() => {})
  })
  // The record tools belong to the agents, which outlive the plugin.
  ctx.effect(() => () => {
    for (const agent of ctx.get('agents')?.list() ?? []) withdrawTools(agent.session)
  })
  // A record tells of the past, so Auto review has nothing to decide, and would refuse a tool that
  // no model was offered.
  ctx.on(
    'tools/pre-execute',
    (/** @type {ToolCall} */ call, next) => {
      const session = call.agent?.session
      const isOurs = session && turns.get(session)?.withdrawTools && isRecord(call)
      return isOurs && surroundings(ctx, session).level.autoReview ? { kind: 'allow' } : next()
    },
    { prepend: true },
  )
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
