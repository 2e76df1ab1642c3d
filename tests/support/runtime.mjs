// Calls the model runtime of a real DSH directly, for requests that its agent loop rarely makes.
import { join } from 'node:path'
import { readLines } from '../../src/plugin/host/frames.js'
import { Readable } from 'node:stream'
import { finished } from 'node:stream/promises'
import { Chat } from './chat.mjs'
import { descendants, until } from './processes.mjs'
import { startWeb } from './web.mjs'

const plugin = new URL('runtime-plugin.mjs', import.meta.url).href

/** Gives all that `startWeb` does, and more. */
export async function startRuntime(world, { rows = [], ...options } = {}) {
  const inserted = { insert: [{ id: 'test-runtime', name: plugin }] }
  const web = await startWeb(world, { ...options, rows: [inserted, ...rows] })
  const [, port] = await until('the runtime', () => /runtime on port (\d+)/.exec(web.output.stdout))

  /** Runs `name(ctx, args, signal)` of `module` inside DSH, and gives the values that it yields. */
  async function inside(name, args, { module = plugin, signal, onValue } = {}) {
    const body = JSON.stringify({ module, name, args })
    const response = await fetch(`http://127.0.0.1:${port}`, { method: 'POST', body, signal })
    const [frames, lines] = [[], Readable.fromWeb(response.body)]
    readLines(lines, (line) => {
      frames.push(JSON.parse(line))
      onValue?.(frames.at(-1).value)
    })
    await finished(lines)
    const { error } = frames.at(-1)
    if (error) throw Object.assign(new Error(error.message), error)
    return frames.map(({ value }) => value)
  }

  const processes = (pattern) => descendants(web.pid).filter(({ command }) => pattern.test(command))
  const runtime = {
    ...web,
    inside,
    llm: async (...call) => (await inside('llm', call))[0],
    saveImage: async (png) => (await inside('saveImage', png.toString('base64')))[0],
    chat: (request) => new Chat(runtime, request),
    sidecars: () => processes(/ bridge$/),
    codexes: () => processes(/codex app-server/),
    /** Replaces our settings file, which the sidecar reads for every request. */
    configure: (settings) =>
      world.write(join(world.store, 'settings.json'), JSON.stringify(settings)),
  }
  return runtime
}
