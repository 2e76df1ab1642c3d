// Drives a real DSH through the API that its own page uses.
import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import { until } from './processes.mjs'
import { connect } from './web-api.mjs'
import { connectToOldHost } from './web-api-0.1.mjs'

/**
 * Boots DSH's web host in `world`, or with `app` that App's `desktop` profile. `rows` are patch
 * rows for this run. It stops with the world, or earlier by `web.stop()`.
 */
export async function startWeb(world, { profile = 'web', app, rows = [], ...options } = {}) {
  const patch = world.write(join(world.dir, `${randomUUID()}.yml`), JSON.stringify(rows))
  const dsh = app
    ? world.startApp(app, patch, { ...options, timeout: 900_000 })
    : world.startDsh(['--profile', profile, '--patch', patch, '--no-open', '--port', '0'], {
        ...options,
        timeout: 900_000,
      })
  async function stop() {
    dsh.child.kill('SIGTERM')
    await dsh.done
  }
  world.onClose(stop)
  const [url] = await until('DSH to listen', () => {
    if (dsh.child.exitCode !== null) throw new Error(`DSH exited: ${dsh.output.stderr}`)
    return /http:\/\/127\.0\.0\.1:\d+\S*(?=\s)/.exec(dsh.output.stdout + dsh.output.stderr)
  })
  const api = await (world.host.generation === '0.1' ? connectToOldHost : connect)(url)

  const web = {
    ...api,
    /** With the token that lets a browser in. */
    url,
    pid: dsh.child.pid,
    output: dsh.output,
    stop,

    async createSession(options) {
      const { sessionId } = await api.session('create', { cwd: world.workspace, ...options })
      await api.follow(sessionId)
      return sessionId
    },

    /** What DSH's own model menu does. */
    selectModel: (sessionId, route) => api.session('selectModel', { sessionId, ...route }),
    cancel: (sessionId) => api.session('cancel', { sessionId }),

    /** Runs one turn. Gives its `events`, its `end` reason and its last assistant `text`. */
    async prompt(sessionId, content) {
      await api.follow(sessionId)
      const since = api.events(sessionId).length
      await web.send(sessionId, content)
      return web.turnEnd(sessionId, since)
    },

    send(sessionId, content, mode = 'queue') {
      if (typeof content === 'string') content = [{ type: 'text', text: content }]
      return api.session('prompt', { requestId: randomUUID(), sessionId, mode, content })
    },

    /** Waits for the end of a turn among the session's events from number `since` on. */
    async turnEnd(sessionId, since = 0) {
      const fresh = () => api.events(sessionId).slice(since)
      const end = await until('the turn to end', () =>
        fresh().find(({ type }) => type === 'turn/end'),
      )
      const events = fresh()
      const reply = events.findLast(({ type }) => type === 'assistant/message')
      const blocks = reply?.data.message.content.filter(({ type }) => type === 'text') ?? []
      return { events, end: end.data.reason, text: blocks.map(({ text }) => text).join('') }
    },
  }
  return web
}
