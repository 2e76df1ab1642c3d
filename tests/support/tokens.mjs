// Token counts as a real backend reports them: by the size of the request, less a cached prefix.
import { hash } from 'node:crypto'

const BYTES_PER_TOKEN = 4
const IMAGE_TOKENS = 1000

/** OpenAI caches prefixes of at least 1,024 tokens, in steps of 128. */
const [CACHE_MINIMUM, CACHE_STEP] = [1024, 128]

/** The fields of an item that the model never reads. */
const BOOKKEEPING = ['id', 'status', 'internal_chat_message_metadata_passthrough']

function measure(part) {
  let images = 0
  const text = JSON.stringify(part ?? '', (key, value) => {
    if (BOOKKEEPING.includes(key)) return undefined
    if (key === 'image_url') return void images++
    // Neither the order of fields nor an empty one changes what the model reads.
    const isObject = value?.constructor === Object
    return isObject
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : (value ?? undefined)
  })
  return {
    text,
    tokens: Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN) + images * IMAGE_TOKENS,
  }
}

export const countTokens = (items) => items.reduce((sum, it) => sum + measure(it).tokens, 0)

/** Gives a function from a request's body to its input tokens. Each key, model and effort has its own cache. */
export function createMeter() {
  const prefixes = new Set()
  return ({ prompt_cache_key: key, model, reasoning, instructions, tools, input: items }) => {
    let [prefix, input, shared] = [`${key} ${model} ${reasoning?.effort}`, 0, 0]
    for (const { text, tokens } of [tools, instructions, ...items].map(measure)) {
      prefix = hash('sha1', prefix + text)
      input += tokens
      if (prefixes.has(prefix)) shared = input
      prefixes.add(prefix)
    }
    return { input, cached: shared < CACHE_MINIMUM ? 0 : shared - (shared % CACHE_STEP) }
  }
}
