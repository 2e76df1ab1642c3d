// The provider "Codex": Codex is the model, and DSH runs the tools.
import { createAdapter } from './adapter.js'
import { createStream } from './step.js'

/** @import { Context, Host } from './types.js' */

/**
 * @param {Context} ctx
 * @param {Host} host
 */
export async function sessionRoute(ctx, { sidecar, models, settings }) {
  const { provider, retryPolicy } = await settings
  const stream = createStream(ctx, sidecar, ({ tools = [], sessionId }) => ({
    method: 'session.step',
    params: { tools, sandbox: sandboxMode(ctx, sessionId) },
  }))
  const adapter = createAdapter({ kind: 'session', name: 'Codex', models, retryPolicy, stream })
  const registration = ctx.llm.registerAdapter([provider], adapter)
  // This makes DSH's menus read the lists of all providers again.
  sidecar.on('models', () => registration.replace?.([provider]))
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
