// Drives a real `dsh web` through the API that its own page uses.
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { until } from './processes.mjs'

/** Boots DSH's web host in `world`. It stops with the world, or earlier by `web.stop()`. */
export async function startWeb(world, { profile = 'web', args = [], env } = {}) {
  const dsh = world.startDsh(['--profile', profile, ...args, '--no-open', '--port', '0'], {
    env,
    timeout: 900_000,
  })
  async function stop() {
    dsh.child.kill('SIGTERM')
    await dsh.done
  }
  world.onClose(stop)
  const [url] = await until('DSH to listen', () => {
    if (dsh.child.exitCode !== null) throw new Error(`DSH exited: ${dsh.output.stderr}`)
    return /http:\/\/127\.0\.0\.1:\d+/.exec(dsh.output.stdout + dsh.output.stderr)
  })

  async function post(path, body) {
    const headers = { 'content-type': 'application/json' }
    const response = await fetch(url + path, {
      method: 'POST',
      headers,
      body: JSON.stringify(body),
    })
    if (!response.ok) throw new Error(`${path}: HTTP ${response.status} ${await response.text()}`)
    return response.json()
  }

  /** Every frame of the event socket so far, as `{rpcId, payload}`. */
  const frames = []
  const socket = new WebSocket(`${url.replace('http', 'ws')}/api/events.mux`)
  socket.onmessage = ({ data }) => frames.push(JSON.parse(data))
  await once(socket, 'open')

  const web = {
    url,
    pid: dsh.child.pid,
    output: dsh.output,
    frames,
    stop,

    /** Calls an API method and returns its value; a refusal throws, with the host's `code`. */
    async call(method, payload = {}, channel = '/api') {
      const request = { type: 'client-request', rpcId: randomUUID(), method, payload }
      const { result } = await post(`${channel}/${method}`, request)
      if (result.ok) return result.value
      throw Object.assign(new Error(`${method}: ${result.error.message}`), result.error)
    },

    /** Answers an `approval/requested` or `question/requested` frame. */
    respond: ({ rpcId }, value) =>
      post('/api/respond', { type: 'client-response', rpcId, result: { ok: true, value } }),

    createSession: async (options) =>
      (await web.call('session.create', { cwd: world.workspace, ...options })).sessionId,

    command: (sessionId, line) =>
      web.call('commands/execute', { args: { agentId: sessionId, line, images: [] } }),

    /** The session's log events among the frames from number `since` on. */
    events: (sessionId, since = 0) =>
      frames
        .slice(since)
        .filter(({ payload }) => payload.sessionId === sessionId && payload.event)
        .map(({ payload }) => payload.event),

    /** Runs one turn. Gives its `events`, its `end` reason and its last assistant `text`. */
    async prompt(sessionId, content) {
      const since = frames.length
      if (typeof content === 'string') content = [{ type: 'text', text: content }]
      await web.call('session.prompt', { sessionId, mode: 'queue', content })
      const end = await until('the turn to end', () =>
        web.events(sessionId, since).find(({ type }) => type === 'turn/end'),
      )
      const events = web.events(sessionId, since)
      const reply = events.findLast(({ type }) => type === 'assistant/message')
      const blocks = reply?.data.message.content.filter(({ type }) => type === 'text') ?? []
      return { events, end: end.data.reason, text: blocks.map(({ text }) => text).join('') }
    },
  }
  return web
}
