// A conversation kept the way DSH's agent loop keeps one.
import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'

export const text = (text) => ({ type: 'text', text })

export function tool(name, parameters = { type: 'object', properties: {} }, description = name) {
  return { name, description, parameters }
}

function message(role, content, source) {
  return {
    id: randomUUID(),
    role,
    content: typeof content === 'string' ? [text(content)] : content,
    source,
  }
}

export const userMessage = (content) => message('user', content, { kind: 'user' })

export const assistantMessage = (content, source) =>
  message('assistant', content, { kind: 'model', provider: 'other', model: 'other', ...source })

export function resultMessage(toolCallId, content, isError = false) {
  return { ...message('tool', content, { kind: 'tool', callId: toolCallId }), toolCallId, isError }
}

/** DSH 0.1 has a tool's result as a block of a user message. */
export function asOnOldHost(one) {
  const { role, toolCallId, content, isError, source } = one
  if (role !== 'tool') return one
  return message('user', [{ type: 'tool-result', toolCallId, content, isError }], source)
}

export class Chat {
  constructor(runtime, request) {
    this.runtime = runtime
    this.request = {
      provider: 'codex-local',
      model: 'gpt-5.6-sol',
      sessionId: randomUUID(),
      system: 'You are under test.',
      tools: [tool('echo')],
      messages: [],
      ...request,
    }
  }

  get messages() {
    return this.request.messages
  }

  /** The same history in a new session. */
  fork(request) {
    const messages = structuredClone(this.messages)
    return new Chat(this.runtime, {
      ...this.request,
      sessionId: randomUUID(),
      messages,
      ...request,
    })
  }

  say(content, options) {
    this.messages.push(userMessage(content))
    return this.step(options)
  }

  /** Adds a result for each call of the last message. */
  results(...contents) {
    const calls = this.messages.at(-1).content.filter(({ type }) => type === 'tool-call')
    this.messages.push(
      ...calls.map(({ id }, index) => resultMessage(id, contents[index] ?? 'done')),
    )
    return this
  }

  /** Runs one step and, unless it failed, keeps the reply. */
  async step(options) {
    const reply = assemble(await this.runtime.inside('stream', this.request, options))
    if (!reply.failure) {
      const { provider, model } = this.request
      this.messages.push(
        assistantMessage(reply.blocks, { provider, model, replayState: reply.replayState }),
      )
    }
    return reply
  }
}

/** Joins a step's chunks, checking DSH's rules for them, which DSH itself does not enforce. */
export function assemble(chunks) {
  const { type, reason, replayState } = chunks.at(-1)
  assert.equal(type, 'finish')
  const [started, open] = [new Map(), new Set()]
  let usage
  for (const chunk of chunks.slice(0, -1)) {
    if (chunk.type === 'usage') {
      assert.equal(usage, undefined)
      usage = chunk.usage
    } else if (chunk.type === 'block-start') {
      assert.ok(!started.has(chunk.index))
      started.set(chunk.index, { type: chunk.blockType })
      open.add(chunk.index)
    } else {
      const { type } = started.get(chunk.index)
      assert.ok(open.has(chunk.index))
      assert.equal(chunk.block?.type ?? chunk.type.replace('-delta', ''), type)
      if (chunk.block) started.set(chunk.index, chunk.block)
      if (chunk.block) open.delete(chunk.index)
    }
  }
  assert.ok(reason.failure || open.size === 0)
  const blocks = [...started.values()]
  const ofType = (wanted) => blocks.filter(({ type }) => type === wanted)
  return {
    chunks,
    blocks,
    usage,
    replayState,
    kind: reason.kind,
    failure: reason.failure,
    calls: ofType('tool-call'),
    text: ofType('text')
      .map(({ text }) => text)
      .join(''),
  }
}
