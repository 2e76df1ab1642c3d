// Lists our providers on DSH's Models page, which shows only those that name a live settings
// namespace. Our settings are not kept there, so the namespace has nothing to edit.
import { RELAY_PROVIDER } from './relay/index.js'
import { say } from './words.js'

/** @import { Context, Host } from './types.js' */

/** On DSH 0.2 it has to be the id of our row. */
const NAMESPACE = 'dsh-codex'

/** DSH 0.1 is given a namespace, with this schema. */
const emptySchema = Object.assign(() => ({}), {
  toJSON: () => ({ uid: 0, refs: { 0: { type: 'object', meta: {}, dict: {} } } }),
})

/**
 * DSH 0.2 makes a namespace of each row whose schema has a volatile field. The row's `config`
 * passes unchecked: the sidecar says what is wrong with it, and DSH still boots.
 */
export async function rowSchema() {
  try {
    // @ts-expect-error DSH supplies this package.
    const { default: schema } = await import('@deepseek-ai/schemastery')
    const validate = (/** @type {unknown} */ value) => ({ value })
    const fields = schema.object({ unused: schema.boolean().hidden().volatile() })
    return Object.defineProperty(fields, '~standard', { value: { version: 1, validate } })
  } catch {
    return undefined
  }
}

/**
 * @param {Context} ctx
 * @param {Host} host
 */
export async function modelsPage(ctx, host) {
  const { provider, relay } = await host.settings
  const native = [RELAY_PROVIDER, say(host.locale.language(), 'relay-name')]
  const routes = [[provider, 'Codex'], ...(relay.enabled ? [native] : [])]
  ctx.inject(['settings'], (scope) => {
    const [settings, llm] = [scope.get('settings'), scope.get('llm')]
    try {
      if (settings.register) settings.register(NAMESPACE, emptySchema)
      else scope.effect(() => settings.configure({ auto: false }, ctx.fiber))
      llm.registerConfigurableProviders(
        routes.map(([provider, displayName]) => ({
          provider,
          displayName,
          settingsNs: NAMESPACE,
          settingsPath: [],
        })),
      )
    } catch (error) {
      ctx.logger.warn(`dsh-codex-setup: not listed on the Models page: ${error}`)
    }
  })
}
