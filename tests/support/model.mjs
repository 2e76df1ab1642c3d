// The scripted model: a Responses API on loopback that computes its replies from what it is sent.
import { randomUUID } from 'node:crypto'
import { json } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { serve } from './loopback.mjs'
import { countTokens, createMeter } from './tokens.mjs'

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

/** What a model does on a thread for a search or a picture; nothing on any other. */
export function passOn({ tools, userTexts, toolResult }) {
  const [{ name, namespace } = {}] = tools
  if (tools.length !== 1 || !['web', 'image_gen'].includes(namespace)) return undefined
  return toolResult === undefined ? call(name, userTexts.at(-1), { namespace }) : say('Done')
}

/** Any finished Responses item. */
export function output(item) {
  return [{ type: 'response.output_item.done', item }]
}

/** Holds the stream for a while, counted from when it gets this far. */
export const pause = (ms) => [{ type: 'pause', ms }]

/** Ends the response with these token counts, in place of the honest ones. */
export function completed({ input, cached = 0, output = 10, reasoning = 0 }) {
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

export const isCompaction = ({ last }) => textOf(last).includes('compaction engine')

/** One request as the model sees it, whichever way this Codex version and model spell it. */
function describe(body, headers, signal) {
  const listed = body.input.filter(({ type }) => type === 'additional_tools')
  const updates = body.input.filter(({ type }) => type === 'configuration_update')
  const input = body.input.filter((item) => !listed.includes(item) && !updates.includes(item))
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
    effort: (updates.at(-1) ?? body).reasoning?.effort,
    cacheKey: body.prompt_cache_key,
    thread: body.client_metadata?.thread_id,
    instructions: [body.instructions, ...developer].filter(Boolean).join('\n'),
    userTexts: history.filter(({ role }) => role === 'user').map(textOf),
    last: history.at(-1),
    /** The text of the tool result that the request ends with, if it does. */
    toolResult: history.at(-1)?.type?.endsWith('_output') ? textOf(history.at(-1)) : undefined,
  }
}

const isCall = (event) =>
  event?.type === 'response.output_item.done' &&
  ['function_call', 'custom_tool_call'].includes(event.item.type)

/** A model calls a tool as it is offered: with no namespace, or from a script inside `exec`. */
function asOffered(event, { tools }) {
  const offers = (wanted) => tools.some(({ name }) => name === wanted)
  const isPlain = ({ name, namespace }) => name === event.item.name && !namespace
  if (isCall(event) && tools.some(isPlain))
    return { ...event, item: { ...event.item, namespace: undefined } }
  if (!isCall(event) || event.item.namespace || offers(event.item.name) || !offers('exec')) {
    return event
  }
  const { name, call_id, input, arguments: args = JSON.stringify(input) } = event.item
  const script = `text(await tools.${name}(${args}))`
  return { ...event, item: { type: 'custom_tool_call', name: 'exec', call_id, input: script } }
}

/**
 * `model.script(request)` returns a list of the events above, in which a promise holds the stream
 * until it settles, or `{status, body, headers}` for an HTTP failure. Unless the list ends the
 * response itself, honest token counts do.
 *
 * Where a request forbids parallel calls, its response ends with the first. The script is not asked
 * again until the rest of the list has been sent, as the results come in.
 */
export async function startModel(script = () => say('ok')) {
  const model = { script, requests: [], keepsRequests: true }
  const meter = createMeter()
  const postponed = new Map()

  async function replyTo(request) {
    const answered = request.history.findLast(({ call_id }) => call_id)?.call_id
    const reply = postponed.get(answered) ?? (await model.script(request))
    postponed.delete(answered)
    if (reply.status) return reply
    const steps = reply.flat(2).map((step) => asOffered(step, request))
    const [first, second] = steps.filter(isCall)
    if (second && request.body.parallel_tool_calls === false) {
      postponed.set(first.item.call_id, steps.splice(steps.indexOf(first) + 1))
    }
    return steps
  }

  const listening = await serve(async (incoming, response) => {
    if (!incoming.url.endsWith('/responses')) return void response.writeHead(404).end()
    const closed = new AbortController()
    response.on('close', () => closed.abort())
    const body = await json(incoming).catch(() => undefined)
    if (!body) return void response.destroy()
    const request = describe(body, incoming.headers, closed.signal)
    if (model.keepsRequests) model.requests.push(request)
    const reply = await replyTo(request)
    if (reply.status) {
      response.writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers })
      return void response.end(JSON.stringify(reply.body ?? {}))
    }
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    const send = (event) => response.write(`data: ${JSON.stringify(event)}\n\n`)
    const produced = []
    request.usage = meter(body)
    for (const step of reply) {
      const event = await step
      if (event?.type === 'pause') await sleep(event.ms)
      if (!event?.type || event.type === 'pause') continue
      if (event.type === 'response.output_item.done') produced.push(event.item)
      if (event.type !== 'cut') send(event)
      if (['cut', 'response.completed', 'response.failed'].includes(event.type)) {
        return void response.end()
      }
    }
    request.usage.output = countTokens(produced)
    request.usage.reasoning = countTokens(produced.filter(({ type }) => type === 'reasoning'))
    send(...completed(request.usage))
    response.end()
  })
  return Object.assign(model, listening)
}

/**
 * A `config.toml` that sends Codex to `model`, with no login and no outward connection. Under any
 * `name` but OpenAI's, the provider is a gateway.
 */
export function codexConfig(
  model,
  { name = 'OpenAI', provider = '', top = '', features = '', tables = '' } = {},
) {
  return `model_provider = "scripted"
${top}
[model_providers.scripted]
name = "${name}"
${provider}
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
