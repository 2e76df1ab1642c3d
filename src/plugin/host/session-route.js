// The provider "Codex": Codex is the model, and DSH runs the tools.
import { createAdapter } from './adapter.js'
import { createStream } from './step.js'

/** @import { Context, Host } from './types.js' */

/**
 * @param {Context} ctx
 * @param {Host} host
 */
export async function sessionRoute(ctx, host) {
  const { sidecar, settings } = host
  const { provider, retryPolicy } = await settings
  const stream = createStream(ctx, host, ({ tools = [], sessionId }) => ({
    method: 'session.step',
    params: { tools, sandbox: sandboxMode(ctx, sessionId) },
  }))
  const adapter = createAdapter(host, { kind: 'session', name: 'Codex', retryPolicy, stream })
  ctx.llm.registerAdapter([provider], adapter)
  // DSH's menus then read every list again. Registering anew would do so too, but reorder them.
  sidecar.on('models', () => ctx.emit('llm/adapters-updated'))
}

/**
 * @param {Context} ctx
 * @param {string | undefined} sessionId
 * @returns {string | undefined}
 */
function sandboxMode(ctx, sessionId) {
  const session = sessionId && ctx.get('agents')?.get(sessionId)?.session
  return session ? ctx.get('sandboxPolicy')?.resolve({ session }).mode : undefined
}
