// An editor's side of ACP, which sends its first requests as soon as DSH is spawned.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'

/** Runs one prompt in a new session. Gives the session's `model` and the reply's `text` or `error`. */
export async function promptByAcp(world, prompt) {
  const options = {
    env: world.env,
    cwd: world.workspace,
    timeout: 120_000,
    stdio: ['pipe', 'pipe', 'ignore'],
  }
  const child = spawn(process.execPath, [world.host.script, '--profile', 'acp'], options)
  const closed = once(child, 'close')
  const [waiting, said] = [[], []]
  createInterface(child.stdout).on('line', (line) => {
    const frame = JSON.parse(line)
    if (frame.params?.update?.sessionUpdate === 'agent_message_chunk')
      said.push(frame.params.update.content.text)
    if (!frame.method) waiting[frame.id](frame)
  })
  function ask(method, params) {
    child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: waiting.length, method, params })}\n`)
    return Promise.race([new Promise((resolve) => waiting.push(resolve)), closed])
  }
  try {
    await ask('initialize', { protocolVersion: 1, clientCapabilities: {} })
    const { result } = await ask('session/new', { cwd: world.workspace, mcpServers: [] })
    const { error } = await ask('session/prompt', {
      sessionId: result.sessionId,
      prompt: [{ type: 'text', text: prompt }],
    })
    const model = JSON.parse(result.configOptions.find(({ id }) => id === 'model').currentValue)
    return { model, text: said.join(''), error }
  } finally {
    child.stdin.end()
    await closed
  }
}
