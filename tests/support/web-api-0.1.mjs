// The part of DSH 0.1's web API that its short suite needs.
import { once } from 'node:events'
import { post, unwrap } from './web-api.mjs'

export async function connectToOldHost(url) {
  const call = (method, payload = {}) => post(`${url}/api/${method}`, method, payload)
  const frames = []
  const socket = new WebSocket(`${url.replace('http', 'ws')}/api/events.mux`)
  socket.onmessage = ({ data }) => frames.push(JSON.parse(data).payload)
  await once(socket, 'open')

  return {
    call,
    session: (method, request) => call(`session.${method}`, request),
    addWorkspace: (path) => call('workspace.create', { path }),
    command: (agentId, line) => call('commands/execute', { args: { agentId, line, images: [] } }),
    ask: (method, params) => post(`${url}/dsh-codex/call`, 'call', { method, params }).then(unwrap),
    // The one socket carries every session.
    async follow() {},
    events: (sessionId) =>
      frames.filter((it) => it.sessionId === sessionId && it.event).map(({ event }) => event),
  }
}
