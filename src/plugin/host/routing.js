// Choosing Codex for one session: by the page's picker, or by the Codex preset.
//
// The preset is only a way in. DSH cannot resume a session whose preset is gone, so a session that
// gets it is routed and handed over to `standard`, and from then on depends on nothing of ours.
import { setImmediate as nextTask } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import { defaultModel, defaultPreset } from './defaults.js'
import { refusal } from './failure.js'
import { BASE_PRESET, findAgent, offerPreset, passRouteToSubagents } from './generations.js'
import { projections, selectRoute } from './generations.js'
import { FIRST_MODEL } from './models.js'
import { RELAY_PROVIDER } from './relay/index.js'
import { say } from './words.js'

/** @import { Agent, Context, Host, Route, RouteKind, Session, Settings } from './types.js' */
/** @typedef {RouteKind | 'default'} SessionType */

/**
 * @param {Context} ctx
 * @param {Host} host
 * @param {Settings} settings
 */
export function createRouter(ctx, host, settings) {
  const providers = {
    session: settings.provider,
    relay: settings.relay.enabled ? RELAY_PROVIDER : null,
  }
  /** @param {Route | undefined} route */
  const isOurs = (route) => Object.values(providers).some((it) => it && it === route?.provider)
  /** @type {WeakMap<Session, Route>} The latest route that was chosen for it, by anyone. */
  const selections = new WeakMap()
  /** @type {WeakSet<Session>} Those that the picker or the preset has routed. */
  const routed = new WeakSet()
  /** @type {Map<string, Promise<unknown>>} By session: what its next step has to wait for. */
  const arriving = new Map()
  /** @type {Route | undefined} The latest choice, if it moved a session within Codex on its own. */
  let ownChoice
  /** @type {Promise<unknown>} */
  let queue = Promise.resolve()

  const defaults = defaultModel(ctx, host, {
    provider: settings.provider,
    isOurs,
    isForOneSession: (route) => isDeepStrictEqual(route, ownChoice),
  })

  /**
   * DSH's menu logs a choice and then saves it as the default, so this sees it first.
   * @param {Session} session
   * @param {Route} route
   */
  function noteSelection(session, route) {
    const before = selections.get(session) ?? session.requestHeader()?.config
    const { provider, model } = defaults.current() ?? {}
    const isApart = routed.has(session) || before?.provider !== provider || before?.model !== model
    ownChoice = isOurs(before) && isOurs(route) && isApart ? route : undefined
    selections.set(session, route)
  }

  /**
   * Choices are made one at a time, because on 0.1 the default model is ours during each.
   * @param {() => Route | Promise<Route>} choose
   */
  function inTurn(choose) {
    const done = queue.then(choose)
    queue = done.catch(() => {})
    return done
  }

  /**
   * @param {Agent} agent
   * @param {Route} route
   */
  async function select(agent, route) {
    await selectRoute(ctx, agent, route)
    selections.set(agent.session, route)
    routed.add(agent.session)
    return route
  }

  /**
   * A default on the wanted provider holds the user's last model and effort there.
   * @param {RouteKind} kind
   * @param {string} first The model at the head of the list.
   * @param {boolean} [isConfigured] Whether our `model` setting has put it there.
   * @returns {Route}
   */
  function codexRoute(kind, first, isConfigured) {
    const [provider, standing] = [providers[kind], defaults.current()]
    if (!provider) throw refusal('native-off')
    const holds = standing?.provider === provider && (!isConfigured || standing.model === first)
    return holds ? standing : { provider, model: first }
  }

  /**
   * Does not wait for the list of models, so that a prompt sent at once goes to Codex too.
   * @param {Agent} agent
   * @param {RouteKind} kind
   */
  const guessRoute = (agent, kind) =>
    inTurn(() => select(agent, codexRoute(kind, host.models.guessFirst(kind))))

  /**
   * Corrects a guess by the list, unless another choice or a prompt has overtaken it.
   * @param {Agent} agent
   * @param {RouteKind} kind
   * @param {Route} guess
   */
  async function confirmRoute(agent, kind, guess) {
    const [first] = await host.models.list(kind)
    if (!first) throw refusal('no-models')
    const { model } = await host.live.read()
    return inTurn(() => {
      const route = codexRoute(kind, first.id, model !== null)
      const mayChange = guess.model === FIRST_MODEL || !hasStarted(agent)
      const stands = isDeepStrictEqual(route, guess) || selections.get(agent.session) !== guess
      return mayChange && !stands ? select(agent, route) : guess
    })
  }

  /**
   * Holds the session's next step until `work` is done.
   * @template Result
   * @param {string} sessionId
   * @param {() => Promise<Result>} work
   */
  function beforeNextStep(sessionId, work) {
    const done = Promise.resolve(arriving.get(sessionId)).then(work)
    const settled = done.catch(() => {})
    arriving.set(sessionId, settled)
    void settled.then(() => arriving.get(sessionId) === settled && arriving.delete(sessionId))
    return done
  }

  /**
   * If Codex cannot start, the session stays on it: its prompt is then logged, and told the cause.
   * @param {Agent | undefined} agent
   * @param {string} presetId
   */
  async function adopt(agent, presetId) {
    const presets = ctx.get('agentPresets')
    const hasPreset = () => agent && presets?.composedPreset(agent.ctx) === presetId
    if (!agent || !hasPreset() || agent.session.header.origin === 'subagent') return
    /** @param {Error} error */
    const warn = (error) => ctx.logger.warn(`the Codex preset: ${error.message}`)
    await beforeNextStep(agent.id, async () => {
      // DSH refuses a write to the log from inside one of its own notifications, and has yet to
      // withdraw the tools of the preset before.
      await nextTask()
      if (!hasPreset()) return
      await presets.recompose(agent.ctx, BASE_PRESET)
      agent.session.append('agent-preset/selected', { agentPreset: BASE_PRESET })
      if (agent.session.requestHeader()) return
      confirmRoute(agent, 'session', await guessRoute(agent, 'session')).catch(warn)
    }).catch(warn)
  }

  /** @param {Context} scope */
  async function offer(scope) {
    const id = settings.preset
    const withdraw = await offerPreset(scope, {
      id,
      name: 'Codex',
      order: 10,
      // DSH 0.2 reads it for each listing.
      get description() {
        return say(host.locale.language(), 'preset-description')
      },
    })
    const agents = () => ctx.get('agents')
    scope.on('agent/created', (/** @type {{agent: Agent}} */ { agent }) => adopt(agent, id))
    scope.on('agent-preset/selected', (/** @type {string} */ session) =>
      adopt(agents()?.get(session), id),
    )
    for (const agent of agents()?.list() ?? []) void adopt(agent, id)
    defaultPreset(scope, host, id)
    return withdraw
  }

  ctx.on('session/event', (session, { type, data }) => {
    if (type === 'model/selection') noteSelection(session, data)
  })
  ctx.on('agent/created', (/** @type {{agent: Agent}} */ { agent: { session } }) => {
    const logged = projections(ctx, session).modelSelection?.next
    if (logged) selections.set(session, logged)
  })
  ctx.on(
    'system-prompt/assemble',
    async (_assembly, /** @type {{agent?: Agent}} */ { agent }, next) => {
      if (agent) await arriving.get(agent.id)
      return next()
    },
    { prepend: true },
  )
  passRouteToSubagents(ctx, providers.session)
  ctx.inject(['agentPresets'], (scope) => {
    scope.effect(() => {
      const offered = offer(scope).catch((error) => {
        ctx.logger.warn(`the Codex preset is not offered: ${error.message}`)
      })
      return async () => (await offered)?.()
    })
  })

  return {
    providers,
    defaultRoute: defaults.current,
    ready: defaults.ready,

    /**
     * What the picker does. It leaves the session's preset alone.
     * @param {string} sessionId
     * @param {SessionType} type
     */
    async routeBlank(sessionId, type) {
      const { agent, before, route } = await beforeNextStep(sessionId, async () => {
        const agent = await findAgent(ctx, sessionId)
        if (agent.session.requestHeader()) throw refusal('session-started')
        const before = selections.get(agent.session)
        const goBack = async () => select(agent, await defaults.earlier())
        const route = await (type === 'default' ? inTurn(goBack) : guessRoute(agent, type))
        return { agent, before, route }
      })
      if (type === 'default') return route
      return confirmRoute(agent, type, route).catch(async (error) => {
        // A prompt will wait for it, and the model is named once there is a list.
        if (error.code === 'CODEX_FETCHING') {
          host.sidecar.once('models', () => confirmRoute(agent, type, route).catch(() => {}))
          return route
        }
        const isUntouched = selections.get(agent.session) === route && !hasStarted(agent)
        if (isUntouched) await inTurn(() => select(agent, before ?? defaults.current()))
        throw error
      })
    },
  }
}

/**
 * True from the moment that a prompt is taken, which is before its request is logged.
 * @param {Agent} agent
 */
function hasStarted(agent) {
  return agent.status === 'running' || agent.session.requestHeader() !== undefined
}
