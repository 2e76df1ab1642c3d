// Which sessions search and draw through Codex.
import { failureOf } from './failure.js'
import { RELAY_PROVIDER } from './relay/index.js'

/** @import { Host, Route } from './types.js' */

/**
 * What a session on `route` adds to its request for `feature`; nothing if it does not get that.
 * Codex is not started for a session that the user has not chosen it for.
 * @param {Host} host
 * @param {'search' | 'images'} feature
 * @param {Partial<Route> | undefined} route
 * @returns {Promise<{model?: string} | undefined>}
 */
export async function reach(host, feature, route) {
  const isOurs = [(await host.settings).provider, RELAY_PROVIDER].includes(route?.provider ?? '')
  if (!isOurs && host.live.now[feature] !== 'all') return undefined
  const lists = await host.models.lists().catch(() => undefined)
  const isOffered = lists?.[feature === 'search' ? 'canSearch' : 'canDraw']
  return isOffered ? { model: isOurs ? route?.model : undefined } : undefined
}

/**
 * A tool's failure goes to the model and to the user, who gets their own language.
 * @param {Host} host
 * @param {unknown} error
 */
export function toolError({ locale }, error) {
  const { code, message } = failureOf(error, locale.language())
  return Object.assign(new Error(message), { code })
}
