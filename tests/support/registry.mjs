// A package registry on loopback that serves the real Codex tarballs.
import { createReadStream, existsSync, statSync } from 'node:fs'
import { basename, join } from 'node:path'
import { cache } from './fixtures.mjs'
import { serve } from './loopback.mjs'

/** `registry.intercept(request, response)` may answer first; it returns true when it has. */
export async function startRegistry() {
  const registry = { requests: [], intercept: () => false }
  const listening = await serve(async (request, response) => {
    registry.requests.push({ url: request.url, headers: request.headers })
    if (await registry.intercept(request, response)) return
    const file = join(cache, 'codex', basename(request.url))
    if (!request.url.startsWith('/@openai/codex/-/') || !existsSync(file)) {
      response.writeHead(404).end()
      return
    }
    response.writeHead(200, { 'content-length': statSync(file).size })
    createReadStream(file).pipe(response)
  })
  return Object.assign(registry, listening)
}
