// Lists our providers on DSH's Models settings page, which shows only those that name a live
// settings namespace. DSH 0.2 makes namespaces from schemas that need its packages, so it is left out.
import { RELAY_NAME, RELAY_PROVIDER } from './relay/index.js'

/** @import { Context, Host } from './types.js' */

const NAMESPACE = 'dsh-codex'

/** Has no fields: our settings are on the Codex settings page. */
const emptySchema = Object.assign(() => ({}), {
  toJSON: () => ({ uid: 0, refs: { 0: { type: 'object', meta: {}, dict: {} } } }),
})

/**
 * @param {Context} ctx
 * @param {Host} host
 */
export async function modelsPage(ctx, host) {
  const { provider, relay } = await host.settings
  const routes = [[provider, 'Codex'], ...(relay.enabled ? [[RELAY_PROVIDER, RELAY_NAME]] : [])]
  ctx.inject(['settings'], (scope) => {
    const [settings, llm] = [scope.get('settings'), scope.get('llm')]
    if (!settings.register || !llm.registerConfigurableProviders) return
    try {
      settings.register(NAMESPACE, emptySchema)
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
