// A provider as DSH's model runtime sees it. DSH calls these methods without checking that they
// exist, so the adapter has those of every host generation.
import { FailureError, failureOf } from './failure.js'
import { listed, resolved } from './models.js'

/** @import { Host, LlmRequest, RetryPolicy, RouteKind } from './types.js' */

/** DSH refuses a request whose effort the model does not list. */
const USUAL_EFFORTS = ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max', 'ultra']

/**
 * @param {Host} host
 * @param {object} route
 * @param {RouteKind} route.kind
 * @param {string} route.name
 * @param {RetryPolicy | null} route.retryPolicy
 * @param {(request: LlmRequest) => AsyncIterable<unknown>} route.stream
 */
export function createAdapter({ models, locale }, { kind, name, retryPolicy, stream }) {
  /**
   * @param {string} provider
   * @param {string} id
   */
  async function resolveModel(provider, id) {
    try {
      const model = await models.find(kind, id)
      return model ? { ...resolved(provider, model), id } : { provider, id, name: id }
    } catch {
      // Thrown here, a failure would lose its code and its retry. The step meets it again.
      const efforts = USUAL_EFFORTS.map((effort) => ({ id: effort, name: effort }))
      return { provider, id, name: id, reasoning: { efforts } }
    }
  }

  return {
    /** @param {string} id */
    providerInfo: (id) => ({ id, name }),

    providerRetryPolicy() {
      if (!retryPolicy) return undefined
      const { backoff, ...rest } = retryPolicy
      return { ...rest, ...backoff }
    },

    /** @param {string} provider */
    async listModels(provider) {
      const all = await models.list(kind).catch((error) => {
        throw new FailureError(failureOf(error, locale.language()))
      })
      const visible = all.filter(({ hidden }) => !hidden)
      return visible.map((model) => listed(provider, model))
    },

    resolveModel,
    stream,

    /**
     * @param {string} provider
     * @param {string} id
     */
    prepareCall: async (provider, id) => ({ model: await resolveModel(provider, id), stream }),

    // Codex keeps the login, so DSH has none to supply. Releases after 0.2.1 use either name.
    providerCredential: () => undefined,
    routeCredential: () => undefined,

    imageRequestPricing: () => undefined,

    /**
     * Images go to Codex as they are. The name of the byte limit differs between 0.2 releases.
     * @param {string} _provider
     * @param {string} _id
     * @param {{width: number, height: number, bytes: number}} image
     */
    imageRequestTarget: (_provider, _id, { width, height, bytes }) => ({
      width,
      height,
      maxBytes: bytes,
      maxImageBytes: bytes,
      imageTargetBytes: bytes,
    }),
  }
}
