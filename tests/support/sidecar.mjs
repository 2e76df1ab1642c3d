// Speaks to an installed sidecar as the plugin does, for tests that need no DSH around it.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'

export async function startSidecar(world, { sidecar, codex }) {
  const child = spawn(sidecar, ['bridge'], { env: world.env, timeout: 300_000 })
  const closed = once(child, 'close')
  const waiting = new Map()
  createInterface(child.stdout).on('line', (line) => {
    const frame = JSON.parse(line)
    waiting.get(frame.id)?.(frame)
  })

  async function call(method, params = {}) {
    const id = waiting.size + 1
    const answered = new Promise((resolve) => waiting.set(id, resolve))
    child.stdin.write(`${JSON.stringify({ id, method, params })}\n`)
    const ended = closed.then(() => ({ error: { message: 'the sidecar has ended' } }))
    const { result, error } = await Promise.race([answered, ended])
    if (error) throw new Error(error.message)
    return result
  }

  await call('hello', { protocol: 1, codex, config: null })
  return {
    call,
    async stop() {
      child.stdin.end()
      await closed
    },
  }
}
