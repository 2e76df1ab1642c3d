// A bare `codex app-server`, driven without our sidecar.
import { spawn } from 'node:child_process'
import { EventEmitter, once } from 'node:events'
import { readLines } from '../../src/plugin/host/frames.js'
import { codexBinary } from './fixtures.mjs'

/** `events` emits each of Codex's notifications and requests under its thread's id. */
export async function startAppServer({ version, overrides = [], ...options }) {
  const args = ['app-server', ...overrides.flatMap((pair) => ['-c', pair])]
  const child = spawn(codexBinary(version), args, {
    stdio: ['pipe', 'pipe', 'ignore'],
    timeout: 600_000,
    ...options,
  })
  const exited = once(child, 'exit')
  const events = new EventEmitter().setMaxListeners(0)
  const send = (message) => child.stdin.write(`${JSON.stringify(message)}\n`)
  child.stdin.on('error', () => {})
  readLines(child.stdout, (line) => {
    const message = JSON.parse(line)
    events.emit(message.method ? message.params?.threadId : `reply ${message.id}`, message)
  })

  let lastId = 0
  async function request(method, params) {
    send({ id: ++lastId, method, params })
    const gone = exited.then(() => [{ error: { message: 'Codex exited' } }])
    const [{ result, error }] = await Promise.race([once(events, `reply ${lastId}`), gone])
    if (error) throw new Error(`${method}: ${error.message}`)
    return result
  }

  const clientInfo = { name: 'dsh_codex_setup', version: '0' }
  await request('initialize', { clientInfo, capabilities: { experimentalApi: true } })
  send({ method: 'initialized' })
  return { pid: child.pid, events, send, request, close: () => (child.stdin.end(), exited) }
}
