// Everything in which DSH's generations differ for presets, routes, sessions and the page.
// Each is told by the features it has, since 0.2 changed between its prereleases.
import { randomUUID } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import { refusal } from './failure.js'
import { writePresetFolder } from './preset-folder.js'

/** @import { Agent, Attachment, Context, Route, Session } from './types.js' */

export const BASE_PRESET = 'standard'
export const PERMISSION_EVENTS = ['permission/preset', 'sandbox/mode', 'approval/policy']
const PLUGIN = 'dsh-codex-setup'
const DEFAULT_MODEL_SECTION = 'agent-default-model'

/**
 * Offers a preset whose sessions are to be handed over to `standard`. Throws if the id is taken.
 * @param {Context} ctx
 * @param {{id: string, name: string, description: string, order: number}} preset
 * @returns {Promise<(() => Promise<void>) | undefined>} What withdraws it, where that is needed.
 */
export async function offerPreset(ctx, preset) {
  const presets = ctx.get('agentPresets')
  if (!presets.register) return void (await writePresetFolder(presets, BASE_PRESET, preset))
  // With plugins of its own it would take `subagent` away from `standard`, as the session left it.
  return presets.register(Object.assign(preset, { plugins: [] }))
}

/**
 * A session's agent, resumed if need be. Throws with the host's reason.
 * @param {Context} ctx
 * @param {string} sessionId
 * @returns {Promise<Agent>}
 */
export async function findAgent(ctx, sessionId) {
  const live = () => ctx.get('agents')?.get(sessionId)
  if (live()) return live()
  const controller = ctx.get('sessionController')
  if (controller) {
    const { agent, error } = await controller.resolveAgent(sessionId)
    if (error) throw error
    return agent
  }
  await callSessions(ctx, 'models', { sessionId })
  return live()
}

/**
 * Sets one session's route and leaves the default model as it was. Calls must not overlap.
 * @param {Context} ctx
 * @param {Agent} agent
 * @param {Route} route
 */
export async function selectRoute(ctx, agent, route) {
  const controller = ctx.get('sessionController')?.agents
  if (agent.model?.select) agent.model.select(route)
  else if (controller?.selectForNextRequest) controller.selectForNextRequest(agent, route)
  else await selectAndRestoreDefault(ctx, agent, route)
}

/**
 * On 0.1 only `selectModel` reaches the model picker, and it saves its choice as the default too.
 * @param {Context} ctx
 * @param {Agent} agent
 * @param {Route} route
 */
async function selectAndRestoreDefault(ctx, agent, route) {
  const settings = ctx.get('settings')
  /** @returns {{user?: object, revision: number} | undefined} */
  const section = () =>
    settings?.describe().find((/** @type {{ns: string}} */ { ns }) => ns === DEFAULT_MODEL_SECTION)

  // Each version of the user's section, so that a change made meanwhile is the one that stays.
  const versions = [section()?.user]
  const stop = ctx.on('settings/document-updated', (/** @type {string} */ name) => {
    if (name === DEFAULT_MODEL_SECTION) versions.push(section()?.user)
  })
  const request = { sessionId: agent.id, ...route }
  const { selected } = await callSessions(ctx, 'selectModel', request).finally(stop)
  const now = section()
  if (!now || versions.length < 2 || !isDeepStrictEqual(now.user, selected)) return
  try {
    await settings.replace(DEFAULT_MODEL_SECTION, versions.at(-2) ?? {}, now.revision)
  } catch (error) {
    if (section()?.revision === now.revision) throw error
  }
}

/**
 * @param {Context} ctx
 * @param {'models' | 'selectModel'} method
 * @param {object} payload
 */
async function callSessions(ctx, method, payload) {
  const sessions = ctx.get('apiProxy')?.sessions
  if (!sessions) throw refusal('cannot-route')
  const { result } = await sessions[method]({ rpcId: randomUUID(), payload })
  if (!result.ok) throw new Error(result.error.message)
  return result.value
}

/**
 * 0.2 starts a subagent on its parent's latest route; 0.1 on the default model, for which a Codex
 * user may have no key. This gives the children of Codex sessions 0.2's behaviour.
 * @param {Context} ctx
 * @param {string} ours The provider whose sessions these are.
 */
export function passRouteToSubagents(ctx, ours) {
  /**
   * @param {{agent: Agent}} step
   * @param {() => Promise<Route>} next
   */
  async function inherit({ agent }, next) {
    const request = await next()
    const { origin, parentSession } = agent.session.header
    if (origin !== 'subagent' || !ctx.get('apiProxy')) return request
    /** @type {Agent | undefined} */
    const parent = ctx.get('agents').get(parentSession)
    const route = (agent.session.requestHeader() ?? parent?.session.requestHeader())?.config
    const inherited =
      request.provider === parent?.options.provider && request.model === parent.options.model
    if (!inherited || route?.provider !== ours) return request
    const { provider, model, reasoningEffort } = route
    return { ...request, provider, model, ...(reasoningEffort && { reasoningEffort }) }
  }
  ctx.on('agent/request', inherit)
}

/**
 * Lets the page call `answer`, behind DSH's own checks of who is calling.
 * @param {Context} ctx A context that has the `connection` service.
 * @param {(request: unknown) => Promise<object>} answer
 */
export function serveChannel(ctx, answer) {
  const connection = ctx.get('connection')
  /** @param {unknown} request */
  const result = async (request) => ({ ok: true, value: await answer(request) })
  if (!connection.fetch) {
    /** @type {(endpoint: string, payload: unknown) => Promise<object>} */
    const handle = (_endpoint, payload) => result(payload)
    // 0.1 has no login, and keeps its own settings to this computer in the same way.
    connection.rpc.handle('/dsh-codex', handle, { authority: 'loopback' })
    return
  }
  connection.fetch.register({
    path: '/api/dsh-codex',
    methods: ['POST'],
    requestBody: 'buffered',
    /** @param {Request} request */
    async fetch(request) {
      if (!/^application\/json\s*(;|$)/i.test(request.headers.get('content-type') ?? '')) {
        return new Response('expected application/json', { status: 415 })
      }
      const body = await request.json().catch(() => undefined)
      const { rpcId, payload } = Object(body)
      if (typeof rpcId !== 'string') return new Response('expected a request', { status: 400 })
      return Response.json({ type: 'server-response', rpcId, result: await result(payload) })
    },
  })
}

/**
 * What DSH derives from the session's log, by key: `todos`, `permissions`, `plan`.
 * @param {Context} ctx
 * @param {Session} session
 * @returns {Record<string, any>}
 */
export function projections(ctx, session) {
  return ctx.get('sessionProjections')?.snapshot(session).values ?? {}
}

/**
 * The last permission preset that the session's log names.
 * @param {Context} ctx
 * @param {Session} session
 * @returns {string | undefined}
 */
export function loggedPermission(ctx, session) {
  const logged = session.events?.findLast(({ type }) => type === 'permission/preset')?.data
  return (logged ?? ctx.get('sessionProjections')?.stateOf?.(session, 'permissions'))?.preset
}

/**
 * Whether the page can draw our rows and the subject of an approval. That of 0.1 cannot.
 * @param {Session} session
 */
export function hasCards(session) {
  return !session.events
}

/**
 * Where a command in the session can read an image that DSH keeps. 0.1 does not say.
 * @param {Context} ctx
 * @param {Attachment} image
 * @returns {string | undefined}
 */
export function imagePath(ctx, image) {
  const path = ctx.get('attachments')?.imageHostPath?.(image)
  return path && ctx.get('fs')?.processPathFromHostPath?.(path)
}

/**
 * Where the session works now, on a host that lets it leave the project's root.
 * @param {Context} ctx
 * @param {Session} session
 * @returns {string | undefined}
 */
export function workingDirectory(ctx, session) {
  return ctx.get('workingDirectory')?.get(session)
}

/**
 * Gives the model `text` as its next step, and shows `summary` in the transcript. Log format 4
 * refuses the source `plugin`, and the migration of an older log refuses any source of our own.
 * @param {Agent} agent
 * @param {string} text
 * @param {string} summary
 */
export function steerByNotice(agent, text, summary) {
  const isCurrent = agent.session.header.version >= 4
  const producer = isCurrent ? { kind: `plugin:${PLUGIN}` } : { kind: 'plugin', plugin: PLUGIN }
  const source = { ...producer, form: 'notice', summary }
  agent.steer({ id: randomUUID(), role: 'user', content: [{ type: 'text', text }], source })
}
