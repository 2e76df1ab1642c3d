// Token counts as a real backend reports them: by the size of the request, less a cached prefix.
import { hash } from 'node:crypto'

const BYTES_PER_TOKEN = 4
const IMAGE_TOKENS = 1000

/** OpenAI caches prefixes of at least 1,024 tokens, in steps of 128. */
const [CACHE_MINIMUM, CACHE_STEP] = [1024, 128]

function measure(part) {
  let images = 0
  const text = JSON.stringify(part ?? '', (key, value) =>
    key === 'image_url' ? void images++ : value,
  )
  const tokens = Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN) + images * IMAGE_TOKENS
  return { digest: hash('sha1', text), tokens }
}

const total = (parts) => parts.reduce((sum, { tokens }) => sum + tokens, 0)

/** Gives a function from a request's body and its response's items to their usage. */
export function createMeter() {
  const lastByKey = new Map()
  return ({ prompt_cache_key: key, instructions, tools, input }, produced) => {
    const parts = [instructions, tools, ...input].map(measure)
    const last = lastByKey.get(key) ?? []
    lastByKey.set(key, parts)
    const firstNew = parts.findIndex(({ digest }, at) => digest !== last[at]?.digest)
    const shared = total(firstNew < 0 ? parts : parts.slice(0, firstNew))
    return {
      input: total(parts),
      cached: shared < CACHE_MINIMUM ? 0 : shared - (shared % CACHE_STEP),
      output: total(produced.map(measure)),
      reasoning: total(produced.filter(({ type }) => type === 'reasoning').map(measure)),
    }
  }
}
