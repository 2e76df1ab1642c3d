// The API of DSH 0.2's web host: calls over HTTP, and streams over one WebSocket.
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'

/** Posts one call and returns its value; a refusal throws, with the host's `code`. */
export async function post(address, method, payload, headers) {
  const response = await fetch(address, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...headers },
    body: JSON.stringify({ type: 'client-request', rpcId: randomUUID(), method, payload }),
  })
  if (!response.ok) throw new Error(`${method}: HTTP ${response.status} ${await response.text()}`)
  const { result } = await response.json()
  if (result.ok) return result.value
  throw Object.assign(new Error(`${method}: ${result.error.message}`), result.error)
}

/** What our plugin's channel answered. A failure throws. */
export function unwrap({ value, failure }) {
  if (failure) throw Object.assign(new Error(), failure)
  return value
}

export async function connect(url) {
  const { origin } = new URL(url)
  const [cookie] = (await fetch(url, { redirect: 'manual' })).headers.get('set-cookie').split(';')
  const send = (method, payload) => post(`${origin}/api/${method}`, method, payload, { cookie })
  const call = (method, args = {}) => send(method, { args })

  const streams = new Map()
  const socket = new WebSocket(`${origin.replace('http', 'ws')}/api/remote.mux`, {
    headers: { cookie },
  })
  socket.onmessage = ({ data }) => {
    const frame = JSON.parse(data)
    streams.get(frame.streamId)?.(frame)
  }
  await once(socket, 'open')

  /** Gives a stream's first value, and passes each later one to `receive`. */
  function open(endpoint, args, receive) {
    const streamId = randomUUID()
    socket.send(JSON.stringify({ type: 'open', streamId, endpoint, payload: { args } }))
    return new Promise((resolve, reject) => {
      streams.set(streamId, (first) => {
        if (first.type !== 'item') return reject(new Error(JSON.stringify(first)))
        streams.set(streamId, ({ type, value }) => type === 'item' && receive(value))
        resolve(first.value)
      })
    })
  }

  const [asked, notices, followed] = [[], [], new Map()]
  const { clientId } = await open('$events', {}, (value) =>
    (value.type === 'waterfall' ? asked : notices).push(value),
  )
  function openSession(sessionId, options, receive) {
    const request = { address: { kind: 'session', sessionId }, ...options }
    return open('session/follow', { request }, receive)
  }

  return {
    origin,
    cookie,
    call,
    session: (method, request) => call(`session/${method}`, { request }),
    addWorkspace: (path) => call('workspace/create', { request: { path } }),
    command: (agentId, line) =>
      call('commands/execute', { agentId, line, submittedAttachments: [] }),
    /** Calls our plugin's host half as its page does. */
    ask: (method, params, language) => send('dsh-codex', { method, params, language }).then(unwrap),

    /** The approvals and questions so far, as `{event, agentId, request}`. */
    asked,
    answer: ({ eventId }, value) =>
      call('$events/result', { clientId, eventId, outcome: { kind: 'result', value } }),
    /** All else that DSH has told its page. */
    notices,

    /** From now on, `events` collects what the session logs, and `hasShown` what it streams. */
    async follow(sessionId) {
      if (!followed.has(sessionId)) {
        const [events, frames] = [[], []]
        const collect = ({ event, frame }) => (event ? events.push(event) : frames.push(frame))
        const opened = openSession(sessionId, { assistantStream: true }, collect)
        followed.set(sessionId, { events, frames, opened })
      }
      await followed.get(sessionId).opened
    },
    events: (sessionId) => followed.get(sessionId).events,
    hasShown: (sessionId, text) => JSON.stringify(followed.get(sessionId)).includes(text),
    /** What the session has logged, as a page that opens it gets it. */
    async history(sessionId) {
      const { records } = await openSession(sessionId, { maxMessages: 1000 }, () => {})
      return records.flatMap(({ event }) => event ?? [])
    },
    projections: async (sessionId) =>
      (await call('session/projections', { request: { sessionId } })).values,
  }
}
