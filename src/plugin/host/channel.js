// What the page may ask of the host. Nothing else gets through, and no parameter is a command, a
// path or an environment; the sidecar keeps its own list of the settings that a page may change.
import { failureOf } from './failure.js'
import { serveChannel } from './generations.js'
import { createRouter } from './routing.js'

/** @import { Context, Host } from './types.js' */
/** @typedef {(value: unknown) => boolean} Rule */
/** @typedef {{params?: Record<string, Rule>, run(params: any): unknown}} Method */

const MAX_TEXT = 200

/** @type {Rule} */
const text = (value) => typeof value === 'string' && value.length <= MAX_TEXT
/** @type {Rule} */
const flag = (value) => typeof value === 'boolean'
/** @type {Rule} */
const scalar = (value) => value === null || flag(value) || text(value) || Number.isInteger(value)
/** @type {(rule: Rule) => Rule} */
const optional = (rule) => (value) => value === undefined || rule(value)
/** @type {(...choices: unknown[]) => Rule} */
const oneOf =
  (...choices) =>
  (value) =>
    choices.includes(value)

/**
 * @param {Context} ctx
 * @param {Host} host
 */
export async function channel(ctx, host) {
  const { providers, defaultRoute, routeBlank, ready } = createRouter(
    ctx,
    host,
    await host.settings,
  )
  const state = () => ({
    providers,
    defaultRoute: defaultRoute(),
    mode: host.mode?.enabled() ?? null,
    byName: host.installation.byName === true,
  })

  /** @param {boolean} refresh */
  async function models(refresh) {
    const all = await host.models.list('session', { refresh })
    // DSH 0.2 keeps its own copy of the list until it is told.
    if (refresh) host.sidecar.emit('models')
    const visible = all.filter(({ hidden }) => !hidden)
    return visible.map(({ id, name, fastTier, contextWindow }) => ({
      id,
      name: name || id,
      fast: !!fastTier,
      contextWindow,
    }))
  }

  /** @type {(method: string, params?: Record<string, Rule>) => [string, Method]} */
  const bySidecar = (method, params) => [
    method,
    { params, run: (checked) => host.sidecar.call(`control.${method}`, checked) },
  ]

  /** @type {[string, Method][]} */
  const methods = [
    ['state', { run: state }],
    ['output', { params: { callId: text }, run: ({ callId }) => host.outputs.get(callId) ?? '' }],
    [
      'route',
      {
        params: { sessionId: text, type: oneOf('default', 'session', 'relay') },
        run: ({ sessionId, type }) => routeBlank(sessionId, type),
      },
    ],
    [
      'mode.set',
      {
        params: { on: flag },
        run({ on }) {
          host.mode?.set(on)
          return state()
        },
      },
    ],
    ['models', { run: () => models(false) }],
    ['models.refresh', { run: () => models(true) }],
    [
      'fast',
      {
        params: { sessionId: text, on: optional(flag) },
        async run({ sessionId, on }) {
          if (on !== undefined) host.fast.set(sessionId, on)
          return { own: host.fast.of(sessionId) ?? null, usual: (await host.models.lists()).isFast }
        },
      },
    ],
    bySidecar('account', { recent: optional(flag) }),
    bySidecar('accounts', {
      action: oneOf('list', 'add', 'use', 'rename', 'remove'),
      name: optional(text),
      to: optional(text),
    }),
    bySidecar('login.start', { method: oneOf('browser', 'device') }),
    bySidecar('login.cancel'),
    bySidecar('logout'),
    bySidecar('settings'),
    bySidecar('settings.set', { key: text, value: scalar }),
    bySidecar('codex', { retry: optional(flag) }),
    bySidecar('health'),
    bySidecar('report'),
    ['update.status', { run: () => host.sidecar.call('update.status') }],
    ['update.check', { run: () => host.sidecar.call('update.check') }],
    ['update.apply', { run: () => host.sidecar.call('update.apply') }],
  ]
  const allowed = new Map(methods)
  ctx.inject(['connection'], (scope) =>
    serveChannel(scope, (request) => answer(allowed, host.locale, request)),
  )
  await ready
}

/**
 * A failure travels inside the value, since 0.1's page rejects error codes that it does not know.
 * @param {Map<string, Method>} allowed
 * @param {Host['locale']} locale
 * @param {unknown} request
 */
async function answer(allowed, locale, request) {
  try {
    const { method: name, params = {}, language } = Object(request)
    if (text(language)) locale.followPage(language)
    const method = allowed.get(name)
    if (!method) throw new Error('the page may not ask for that')
    const rules = method.params ?? {}
    const given = Object(params)
    const bad = Object.keys({ ...given, ...rules }).find(
      (key) => !Object.hasOwn(rules, key) || !rules[key](given[key]),
    )
    if (bad !== undefined) throw new Error(`\`${name}\` does not accept this \`${bad}\``)
    return { value: await method.run(given) }
  } catch (error) {
    return { failure: failureOf(error, locale.language()) }
  }
}
