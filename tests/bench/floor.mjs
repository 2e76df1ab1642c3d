// The floor: a bare app-server that is already running, driven directly.
import { on } from 'node:events'
import { startAppServer } from '../support/app-server.mjs'
import { model, system, tools } from './workload.mjs'

/** `overrides` are the `-c` flags that our sidecar uses, so that Codex does the same work. */
export async function startFloor(world, overrides) {
  const codex = await startAppServer({ env: world.env, cwd: world.workspace, overrides })
  const functions = tools.map(({ parameters, ...named }) => ({
    type: 'function',
    ...named,
    inputSchema: parameters,
  }))

  function newConversation() {
    const started = codex.request('thread/start', {
      model,
      ephemeral: true,
      environments: [],
      sandbox: 'read-only',
      approvalPolicy: 'never',
      baseInstructions: system,
      dynamicTools: [{ type: 'namespace', name: 'dsh', description: 'Tools', tools: functions }],
    })
    async function turn(text, { onText } = {}) {
      const threadId = (await started).thread.id
      const events = on(codex.events, threadId)
      await codex.request('turn/start', { threadId, input: [{ type: 'text', text }] })
      for await (const [{ id, method }] of events) {
        if (method === 'turn/completed') return
        if (method === 'item/agentMessage/delta') onText?.()
        const contentItems = [{ type: 'inputText', text: 'done' }]
        if (method === 'item/tool/call') codex.send({ id, result: { success: true, contentItems } })
      }
    }
    return { turn }
  }
  return { ...codex, newConversation }
}
