// The scripted model: a Responses API on loopback that computes its replies from what it is sent.
import { randomUUID } from 'node:crypto'
import { json } from 'node:stream/consumers'
import { serve } from './loopback.mjs'

/** A streamed assistant message. `text` may be a list of deltas. */
export function say(text, extra = {}) {
  const deltas = [text].flat()
  const item = { type: 'message', role: 'assistant', id: `msg_${randomUUID()}`, ...extra }
  const content = [{ type: 'output_text', text: deltas.join('') }]
  return [
    { type: 'response.output_item.added', item: { ...item, content: [] } },
    ...deltas.map((delta) => ({ type: 'response.output_text.delta', delta })),
    { type: 'response.output_item.done', item: { ...item, content } },
  ]
}

/** A streamed reasoning summary. */
export function think(text, encrypted = null) {
  const item = { type: 'reasoning', id: `rs_${randomUUID()}`, summary: [] }
  const summary = [{ type: 'summary_text', text }]
  return [
    { type: 'response.output_item.added', item },
    {
      type: 'response.reasoning_summary_text.delta',
      item_id: item.id,
      summary_index: 0,
      delta: text,
    },
    { type: 'response.output_item.done', item: { ...item, summary, encrypted_content: encrypted } },
  ]
}

/** A call to one of DSH's tools. For Codex's own tools, pass `{namespace: undefined}`. */
export function call(name, args = {}, extra = {}) {
  return output({
    type: 'function_call',
    namespace: 'dsh',
    name,
    call_id: `call_${randomUUID().slice(0, 8)}`,
    arguments: typeof args === 'string' ? args : JSON.stringify(args),
    ...extra,
  })
}

/** Any finished Responses item. */
export function output(item) {
  return [{ type: 'response.output_item.done', item }]
}

export function completed({ input = 100, cached = 0, output = 10, reasoning = 0 } = {}) {
  const usage = {
    input_tokens: input,
    input_tokens_details: { cached_tokens: cached },
    output_tokens: output,
    output_tokens_details: { reasoning_tokens: reasoning },
    total_tokens: input + output,
  }
  return [{ type: 'response.completed', response: { id: `resp_${randomUUID()}`, usage } }]
}

export function failed(code, message = code) {
  return [{ type: 'response.failed', response: { error: { code, message } } }]
}

/** Ends the stream with no closing event. */
export const cut = [{ type: 'cut' }]

export function textOf(item) {
  const content = item.content ?? item.output ?? ''
  return typeof content === 'string' ? content : content.map((part) => part.text ?? '').join('')
}

/** One request as the model sees it, whichever way this Codex version and model spell it. */
function describe(body, headers, signal) {
  const listed = body.input.filter(({ type }) => type === 'additional_tools')
  const input = body.input.filter(({ type }) => type !== 'additional_tools')
  const tools = [...(body.tools ?? []), ...listed.flatMap((item) => item.tools)].flatMap((tool) =>
    tool.type === 'namespace'
      ? tool.tools.map((inner) => ({ ...inner, namespace: tool.name }))
      : [{ name: tool.type, ...tool }],
  )
  const developer = input.filter(({ role }) => role === 'developer').map(textOf)
  const history = input.filter(({ role }) => role !== 'developer')
  return {
    body,
    headers,
    signal,
    tools,
    history,
    thread: body.prompt_cache_key,
    instructions: [body.instructions, ...developer].filter(Boolean).join('\n'),
    userTexts: history.filter(({ role }) => role === 'user').map(textOf),
    last: history.at(-1),
    /** The text of the tool result that the request ends with, if it does. */
    toolResult: history.at(-1)?.type?.endsWith('_output') ? textOf(history.at(-1)) : undefined,
  }
}

/**
 * `model.script(request)` returns a list of the events above, in which a promise holds the stream
 * until it settles, or `{status, body, headers}` for an HTTP failure. `completed()` is added
 * unless the list ends the response itself.
 */
export async function startModel(script = () => say('ok')) {
  const model = { script, requests: [], keepsRequests: true }
  const listening = await serve(async (incoming, response) => {
    if (!incoming.url.endsWith('/responses')) return void response.writeHead(404).end()
    const closed = new AbortController()
    response.on('close', () => closed.abort())
    const body = await json(incoming).catch(() => undefined)
    if (!body) return void response.destroy()
    const request = describe(body, incoming.headers, closed.signal)
    if (model.keepsRequests) model.requests.push(request)
    const reply = await model.script(request)
    if (reply.status) {
      response.writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers })
      return void response.end(JSON.stringify(reply.body ?? {}))
    }
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    for (const step of [...reply.flat(), ...completed()]) {
      const event = await step
      if (!event?.type) continue
      if (event.type !== 'cut') response.write(`data: ${JSON.stringify(event)}\n\n`)
      if (['cut', 'response.completed', 'response.failed'].includes(event.type)) break
    }
    response.end()
  })
  return Object.assign(model, listening)
}

/** A `config.toml` that sends Codex to `model`, with no login and no outward connection. */
export function codexConfig(model, { top = '', features = '', tables = '' } = {}) {
  return `model_provider = "scripted"
${top}
[model_providers.scripted]
name = "scripted"
base_url = "${model.url}/v1"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0

[features]
plugins = false
apps = false
unbounded_connection_retries = false
${features}
[analytics]
enabled = false
${tables}`
}
