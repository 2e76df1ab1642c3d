// DSH's own `web_search`, answered by Codex. DSH has one provider for all sessions, and fails while
// the one that its row names is missing, so ours is not registered as one.
import { override } from './override.js'
import { reach, toolError } from './reach.js'

/** @import { Context, Host } from './types.js' */
/** @typedef {{query: string, maxResults?: number}} Request */
/** @typedef {{content?: string, sources: object[]}} Found */

/**
 * @param {Context} ctx
 * @param {Host} host
 */
export function webSearch(ctx, host) {
  /** @type {WeakMap<AbortSignal, {queries: string[], found: Promise<Found | undefined>}>} */
  const gathering = new WeakMap()

  /**
   * DSH searches for each query of a call at once, under one signal, and merges the results.
   * Together they cost one model request.
   * @param {string} query
   * @param {AbortSignal} signal
   */
  function join(query, signal) {
    const batch = gathering.get(signal) ?? { queries: [], found: Promise.resolve().then(send) }
    /** @returns {Promise<Found | undefined>} */
    async function send() {
      gathering.delete(signal)
      const route = ctx.get('agents')?.currentInitiator?.()?.session.requestHeader()?.config
      const params = await reach(host, 'search', route)
      return (
        params &&
        host.sidecar
          .call('search', { ...params, queries: batch.queries }, { signal })
          .catch((error) => {
            // A gateway may pass for OpenAI and yet have no search.
            if (!['NOT_OFFERED', 'NO_ENDPOINT'].includes(error.code)) throw toolError(host, error)
          })
      )
    }
    gathering.set(signal, batch)
    return { isFirst: batch.queries.push(query) === 1, found: batch.found }
  }

  ctx.inject(['web'], (scope) => {
    const web = scope.get('web')
    const searchAsBefore = web.search.bind(web)
    override(scope, web, 'search', {
      /**
       * @param {Request} request
       * @param {AbortSignal} [signal]
       */
      async value(request, signal) {
        const { isFirst, found } = join(request.query, signal ?? new AbortController().signal)
        const all = await found
        if (!all) return searchAsBefore(request, signal)
        if (!isFirst) return { sources: [], truncated: false }
        const sources = all.sources.slice(0, request.maxResults)
        return { ...all, sources, truncated: sources.length < all.sources.length }
      },
    })
  })
}
