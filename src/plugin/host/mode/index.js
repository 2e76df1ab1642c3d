// Codex mode: a kept plan, progress lines and continuation, for any provider. It needs no sidecar.
import { join } from 'node:path'
import { loggedPermission, PERMISSION_EVENTS, projections, steerByNotice } from '../generations.js'
import { userLanguage } from '../language.js'
import { stateFile } from '../state-file.js'
import { say } from '../words.js'
import { isOurPreset, presetToLog } from './permission.js'
import { withProgress } from './progress.js'
import { nextSteer, steerText, unfinished } from './steering.js'
import { progressLine } from './wording.js'

/** @import { Context, Host, Session } from '../types.js' */

const GUIDANCE = `Codex mode is on.
- For work of several steps, first write a short plan with the todo tool, if you have one. Keep it \
true: mark a step as it starts and as it ends, and drop the steps that no longer apply.
- Before each group of tool calls, say in one short sentence, in the user's language, what you are \
about to do.
- Keep going until the plan is done. Stop early only to ask what you cannot find out yourself, or \
when you are blocked.
- This mode changes neither the sandbox nor what needs approval.`

/** After the persona, before the guidance on single tools. */
const GUIDANCE_ORDER = 60

/**
 * @param {Context} ctx
 * @param {Host} host
 */
export function codexMode(ctx, host) {
  const state = stateFile(join(host.installation.store, 'codex-mode.json'))
  // Read at each use, since every running profile shares the switch.
  const enabled = () => state.read().enabled === true
  /** @param {Session | undefined} session */
  const applies = (session) => isRoot(session) && enabled()
  const record = permissionRecord(ctx, enabled)

  host.mode = {
    enabled,
    set(on) {
      state.write({ enabled: on })
      for (const agent of ctx.get('agents')?.roots() ?? []) record(agent.session)
    },
  }

  addCommand(ctx, host.mode, host.locale)
  ctx.inject(['systemPrompt'], (scope) => {
    scope.get('systemPrompt').section({
      name: 'dsh-codex-setup:mode',
      order: GUIDANCE_ORDER,
      text: (/** @type {{agent?: {session: Session}}} */ { agent }) =>
        applies(agent?.session) ? GUIDANCE : '',
    })
  })
  followTurns(ctx, applies)
}

/**
 * A user's fork has a `parentSession` too, so only `origin` tells a subagent.
 * @param {Session | undefined} session
 */
function isRoot(session) {
  return session !== undefined && session.header.origin !== 'subagent'
}

/**
 * @param {Context} ctx
 * @param {NonNullable<Host['mode']>} mode
 * @param {Host['locale']} locale
 */
function addCommand(ctx, mode, locale) {
  /** @param {{rawInput: string}} input */
  function handler({ rawInput }) {
    const [word, language] = [rawInput.trim().toLowerCase(), locale.language()]
    if (!['', 'on', 'off'].includes(word))
      return { kind: 'error', text: say(language, 'mode-usage') }
    if (word) mode.set(word === 'on')
    return { kind: 'success', text: say(language, mode.enabled() ? 'mode-on' : 'mode-off') }
  }

  ctx.inject(['commands'], (scope) => {
    /** @type {(() => void) | undefined} */
    let withdraw
    // dsh-codex-mode has a command of this name, and a second one is refused.
    const offer = () =>
      harmless(ctx, () => {
        withdraw?.()
        const description = say(locale.language(), 'mode-command')
        const command = { name: 'codex-mode', description, input: { hint: 'on|off' }, handler }
        withdraw = scope.get('commands').register(command)
      })
    offer()
    scope.effect(() => {
      locale.on('change', offer)
      return () => locale.off('change', offer)
    })
  })
}

/**
 * Keeps the preset's name in each root session's log in step with the switch.
 * @param {Context} ctx
 * @param {() => boolean} enabled
 */
function permissionRecord(ctx, enabled) {
  /** @type {WeakMap<Session, boolean>} The switch as it stood when the log was last checked. */
  const checked = new WeakMap()

  /** @param {Session} session */
  function record(session) {
    const on = enabled()
    const presets = ctx.get('permissionPresets')
    if (!presets || !isRoot(session) || checked.get(session) === on) return
    harmless(ctx, () => {
      const preset = presetToLog({
        enabled: on,
        logged: loggedPermission(ctx, session),
        current: projections(ctx, session).permissions?.currentValue,
        table: new Map(presets.names.map((/** @type {string} */ it) => [it, presets.resolve(it)])),
      })
      if (preset) session.append('permission/preset', { preset })
    })
    checked.set(session, on)
  }

  ctx.on('agent/pre-step', ({ agent }, next) => {
    record(agent.session)
    return next()
  })
  ctx.on('session/event', (session, event) => {
    // Our own entries settle the matter, also on a host that does not let us read them back.
    if (!PERMISSION_EVENTS.includes(event.type) || isOurPreset(event.data.preset)) return
    checked.delete(session)
    // A listener may not append, and a change of preset is several events in a row.
    setImmediate(() => record(session))
  })
  return record
}

/**
 * Watches each reply, to add its progress line and to steer the turn on when it stops too early.
 * @param {Context} ctx
 * @param {(session: Session | undefined) => boolean} applies
 */
function followTurns(ctx, applies) {
  /**
   * @type {WeakMap<Session, {reply: import('./progress.js').Reply,
   *   language: import('../words.js').Language}>}
   */
  const latest = new WeakMap()
  /** @type {WeakMap<Session, import('./steering.js').Steers & {turn: number}>} */
  const tallies = new WeakMap()

  ctx.on('llm/stream', (request, next) => {
    const session = ctx.get('agents')?.get(request.sessionId)?.session
    if (request.purpose || !session) return next()
    latest.delete(session)
    if (!applies(session)) return next()
    const language = userLanguage(request.messages)
    // On the relay route a tool call records what Codex has done already.
    const announces = request.provider !== 'codex-relay'
    return withProgress(next(), {
      line: announces ? (calls) => progressLine(calls, language) : undefined,
      finished: (reply) => latest.set(session, { reply, language }),
    })
  })

  ctx.on('agent/turn-stopping', ({ agent, turn, signal }) => {
    const last = latest.get(agent.session)
    if (!last || signal.aborted || !applies(agent.session)) return
    harmless(ctx, () => {
      const values = projections(ctx, agent.session)
      const todos = values.todos ?? []
      const tally = tallies.get(agent.session)
      const steers = nextSteer({
        reply: last.reply,
        todos,
        planning: values.plan?.active === true,
        steers: tally?.turn === turn ? tally : undefined,
      })
      if (!steers) return
      tallies.set(agent.session, { ...steers, turn })
      const count = unfinished(todos).length
      steerByNotice(agent, steerText(todos), say(last.language, 'mode-continues', { count }))
    })
  })
}

/**
 * The mode is a nicety: what goes wrong in it must fail neither a turn nor DSH.
 * @param {Context} ctx
 * @param {() => unknown} action
 */
function harmless(ctx, action) {
  try {
    action()
  } catch (error) {
    ctx.logger.warn(`Codex mode: ${error}`)
  }
}
