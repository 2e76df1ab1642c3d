// One DSH step on one of our routes: the request out, the chunks back.
import { bareAnswer } from './bare-answer.js'
import { Conversations } from './conversations.js'
import { failureOf } from './failure.js'
import { imagePath } from './generations.js'
import { forSidecar, splitSystem } from './messages.js'

/** @import { Answers } from './sidecar.js' */
/** @import { Context, Host, LlmRequest, Message } from './types.js' */

/**
 * What a route adds to a step.
 * @typedef {object} RouteCall
 * @property {string} method
 * @property {object} params
 * @property {Answers} [answers]
 * @property {(message: Message) => boolean} [isForCodex] Left out, every message is.
 * @property {boolean} [isCompacted] Its thread may go on, although DSH has rewritten the history.
 */

/** Well above any `maxCachedSessions` in use; an entry costs one pointer a message. */
const REMEMBERED_CONVERSATIONS = 1024

/**
 * @param {Context} ctx
 * @param {Host} host
 * @param {(request: LlmRequest) => RouteCall} describe Says how the route runs a chat step.
 * @param {(request: LlmRequest) => RouteCall | undefined} [describeAside] The same for a title, a
 *   compaction and the like, which otherwise get a contained thread of their own.
 * @returns {(request: LlmRequest) => AsyncIterable<any>}
 */
export function createStream(ctx, { sidecar, locale, fast }, describe, describeAside) {
  const conversations = new Conversations(REMEMBERED_CONVERSATIONS)
  /** @type {import('./messages.js').Locate} */
  const locate = (image) => imagePath(ctx, image)

  ctx.on('agent/disposed', (/** @type {{agent: import('./types.js').Agent}} */ { agent }) => {
    const conversation = agent.session.id
    // A sidecar that cannot be reached has no thread.
    if (conversations.forget(conversation)) sidecar.call('forget', { conversation }).catch(() => {})
  })

  /** @param {LlmRequest} request */
  function send(request) {
    const { signal } = request
    const isChat = request.purpose === undefined
    /** @type {RouteCall} */
    const route = isChat
      ? describe(request)
      : (describeAside?.(request) ?? { method: 'session.step', params: {} })
    const conversation = isChat ? request.sessionId : undefined
    const { system, messages: all } = splitSystem(request)
    const messages = route.isForCodex ? all.filter(route.isForCodex) : all
    const { after, fresh } = conversation
      ? conversations.continuation(conversation, messages, route.isCompacted)
      : { fresh: messages }
    const params = {
      conversation,
      model: request.model,
      effort: request.reasoningEffort,
      fast: fast.of(request.sessionId),
      system,
      tools: [],
      after,
      messages: forSidecar(fresh, locate),
      ...(!isChat && aside(ctx, request)),
      ...route.params,
    }
    /** @type {Answers} */
    const answers = {
      history: () => forSidecar(messages, locate),
      image: (attachment) => readImage(ctx, attachment, signal),
      ...route.answers,
    }
    const { id, chunks } = sidecar.request(route.method, params, { signal, answers })

    /** The signal belongs to the DSH turn, so it also tells of a cancel while DSH runs a tool. */
    const cancel = () => sidecar.cancel(id)
    const stopListening = () => signal?.removeEventListener('abort', cancel)
    if (conversation) conversations.record(conversation, { step: id, messages, stopListening })
    return { chunks, awaitTools: () => signal?.addEventListener('abort', cancel) }
  }

  /** @param {LlmRequest} request */
  async function* stream(request) {
    try {
      const { chunks, awaitTools } = send(request)
      let finish
      for await (const chunk of chunks) {
        // Held until the request is over: DSH may stop reading here, which would cancel it.
        if (chunk.type === 'finish') finish = chunk
        else yield chunk
      }
      if (finish.reason.kind === 'tool-calls') awaitTools()
      yield finish
    } catch (error) {
      const kind = request.signal?.aborted ? 'aborted' : 'error'
      yield {
        type: 'finish',
        reason: { kind, failure: failureOf(error, locale.language(request.messages)) },
      }
    }
  }

  return (request) => bareAnswer(request, stream(request))
}

/**
 * What lets a request that is not part of the chat cost less.
 * @param {Context} ctx
 * @param {LlmRequest} request
 */
function aside(ctx, { purpose, sessionId, tools = [], provider, model }) {
  const chat = ctx.get('agents')?.get(sessionId)?.session.requestHeader?.()?.config
  const isChatModel = (chat?.model ?? model) === model
  // A model that the user has named for titles is not replaced.
  if (purpose !== 'compaction') return { isSmallJob: purpose === 'session-title' && isChatModel }
  // The backend has the chat in its cache, with the chat's tools and under its effort.
  const effort = isChatModel && chat?.reasoningEffort
  return {
    summarizes: sessionId,
    tools: provider === 'codex-relay' ? [] : tools,
    ...(effort && { effort }),
  }
}

/**
 * @param {Context} ctx
 * @param {{mediaType: string}} attachment
 * @param {AbortSignal} [signal]
 */
async function readImage(ctx, attachment, signal) {
  const { data } = await ctx.get('attachments').readImage(attachment, signal)
  const bytes = Buffer.from(data.buffer, data.byteOffset, data.byteLength)
  return `data:${attachment.mediaType};base64,${bytes.toString('base64')}`
}
