// Choosing Codex for one session: by the page's picker, or by the Codex preset.
//
// The preset is only a way in. DSH cannot resume a session whose preset is gone, so a session that
// gets it is routed and handed over to `standard`, and from then on depends on nothing of ours.
import { isDeepStrictEqual } from 'node:util'
import {
  BASE_PRESET,
  findAgent,
  offerPreset,
  passRouteToSubagents,
  selectRoute,
} from './generations.js'

/** @import { Agent, Context, Host, Route, RouteKind, Settings } from './types.js' */
/** @typedef {RouteKind | 'default'} SessionType */

const PRESET = {
  name: 'Codex',
  description: 'Standard mode on your Codex account · 使用 Codex 账户的标准模式',
  order: 10,
}

/**
 * @param {Context} ctx
 * @param {Host} host
 * @param {Settings} settings
 */
export function createRouter(ctx, host, settings) {
  const providers = {
    session: settings.provider,
    relay: settings.relay.enabled ? 'codex-relay' : null,
  }
  /** @type {Promise<unknown>} */
  let queue = Promise.resolve()
  /** For an agent that got the preset: nothing once it is routed, else the default at that time. */
  /** @type {WeakMap<Agent, Promise<Route | undefined>>} */
  const arriving = new WeakMap()
  /** @returns {Route} */
  const defaultRoute = () => ctx.get('agentDefaultModel')?.currentSelection()

  /**
   * One at a time, because on 0.1 the default model is ours for a moment during each.
   * @param {Agent} agent
   * @param {SessionType} type
   */
  async function route(agent, type) {
    const codex = type === 'default' ? undefined : await codexChoice(host, type, providers[type])
    const done = queue.then(async () => {
      const chosen = chooseRoute(defaultRoute(), codex)
      await selectRoute(ctx, agent, chosen)
      return chosen
    })
    queue = done.catch(() => {})
    return done
  }

  /**
   * @param {Agent | undefined} agent
   * @param {string} presetId
   */
  async function adopt(agent, presetId) {
    const presets = ctx.get('agentPresets')
    const hasPreset = () => agent && presets?.composedPreset(agent.ctx) === presetId
    if (!agent || !hasPreset() || agent.session.header.origin === 'subagent') return
    const defaultThen = defaultRoute()
    const arrival = (async () => {
      // DSH refuses a write to the log from inside one of its own notifications.
      await Promise.resolve()
      await presets.recompose(agent.ctx, BASE_PRESET)
      agent.session.append('agent-preset/selected', { agentPreset: BASE_PRESET })
      if (!agent.session.requestHeader()) await route(agent, 'session')
      return undefined
    })().catch((error) => {
      ctx.logger.warn(`the Codex preset did not take effect: ${error.message}`)
      return agent.session.requestHeader() ? undefined : defaultThen
    })
    arriving.set(agent, arrival)
    await arrival
  }

  /**
   * Holds a first step until its route is set. If that failed, the prompt that was meant for Codex
   * must not go to another provider unnoticed.
   * @param {unknown} _assembly
   * @param {{agent?: Agent}} step
   * @param {() => Promise<unknown>} next
   */
  async function awaitRoute(_assembly, { agent }, next) {
    if (!agent) return next()
    const unrouted = await arriving.get(agent)
    arriving.delete(agent)
    // Choosing in DSH's model picker moves the default, and settles the matter.
    if (unrouted && isDeepStrictEqual(unrouted, defaultRoute())) {
      await route(agent, 'session').catch((error) => {
        const stays = `This session could not be given to Codex, and stays on \`${unrouted.model}\``
        throw new Error(`${stays}. ${error.message}`)
      })
    }
    return next()
  }

  ctx.on('system-prompt/assemble', awaitRoute, { prepend: true })
  passRouteToSubagents(ctx, providers.session)
  ctx.inject(['agentPresets'], (scope) => {
    scope.effect(() => {
      const offered = offer(scope).catch((error) => {
        ctx.logger.warn(`the Codex preset is not offered: ${error.message}`)
      })
      return async () => (await offered)?.()
    })
  })

  /** @param {Context} scope */
  async function offer(scope) {
    const id = settings.preset
    const withdraw = await offerPreset(scope, { id, ...PRESET })
    const agents = () => ctx.get('agents')
    scope.on('agent/created', (/** @type {{agent: Agent}} */ { agent }) => adopt(agent, id))
    scope.on('agent-preset/selected', (/** @type {string} */ session) =>
      adopt(agents()?.get(session), id),
    )
    for (const agent of agents()?.list() ?? []) void adopt(agent, id)
    return withdraw
  }

  return {
    providers,
    defaultRoute,

    /**
     * What the picker does. It leaves the session's preset alone.
     * @param {string} sessionId
     * @param {SessionType} type
     */
    async routeBlank(sessionId, type) {
      const agent = await findAgent(ctx, sessionId)
      await arriving.get(agent)
      if (agent.session.requestHeader()) throw new Error('this session has already started')
      const chosen = await route(agent, type)
      arriving.delete(agent)
      return chosen
    },
  }
}

/**
 * @param {Host} host
 * @param {RouteKind} kind
 * @param {string | null} provider
 * @returns {Promise<Route & {configured: boolean}>}
 */
async function codexChoice(host, kind, provider) {
  if (!provider) throw new Error('Codex (native) is turned off')
  const [first] = await host.models.list(kind)
  if (!first) throw new Error('Codex lists no models')
  const { model } = await host.sidecar.call('settings')
  return { provider, model: first.id, configured: model !== null }
}

/**
 * A default that is already on the wanted provider holds the user's last choice of model and
 * effort there, so only our `model` setting outranks it.
 * @param {Route} standing DSH's default.
 * @param {(Route & {configured: boolean}) | undefined} codex
 * @returns {Route}
 */
function chooseRoute(standing, codex) {
  if (!codex || (codex.provider === standing?.provider && !codex.configured)) return standing
  return { provider: codex.provider, model: codex.model }
}
