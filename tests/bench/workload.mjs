// What every contender is asked, and how the scripted model answers.
import { randomUUID } from 'node:crypto'
import { asOnOldHost, assemble, assistantMessage, resultMessage } from '../support/chat.mjs'
import { tool, userMessage } from '../support/chat.mjs'
import { call, say, textOf } from '../support/model.mjs'

export const model = 'gpt-5.5'
export const system = 'You are a careful coding agent. '.repeat(200)
export const tools = Array.from({ length: 25 }, (_, number) => {
  const text = (name) => [name, { type: 'string', description: `The ${name} to use. `.repeat(6) }]
  const properties = Object.fromEntries(['path', 'pattern', 'reason'].map(text))
  return tool(
    `tool_${number}`,
    { type: 'object', properties },
    'Does one useful thing. '.repeat(25),
  )
})

/** Answers at once. "use a tool" gets a call, "stream N" gets N deltas, and the rest an echo. */
export function script({ tools: offered, toolResult, last }) {
  if (toolResult !== undefined) return say(`${toolResult.length} ${toolResult.slice(0, 80)}`)
  const asked = textOf(last)
  const [, deltas] = /stream (\d+)/.exec(asked) ?? []
  if (deltas) return say(Array(Number(deltas)).fill('word '))
  if (!asked.includes('use a tool')) return say(asked.slice(0, 80))
  const { name, namespace } = offered.find((one) => one.name.endsWith('tool_0'))
  return call(name, {}, { namespace })
}

function deepFreeze(value) {
  if (typeof value === 'object' && value !== null) Object.values(value).forEach(deepFreeze)
  return Object.freeze(value)
}

/** A conversation through DSH's model runtime, with frozen messages as its agent loop has them. */
export function dshConversation(ctx, history = []) {
  const provider = 'codex-local'
  const request = { provider, model, system, tools, sessionId: randomUUID() }
  const messages = history.map(deepFreeze)
  const isOldHost = Boolean(ctx.get('apiProxy'))
  const add = (message) => messages.push(deepFreeze(isOldHost ? asOnOldHost(message) : message))

  async function step(onText) {
    const chunks = []
    for await (const chunk of ctx.llm.stream({ ...request, messages: [...messages] })) {
      if (chunk.type === 'text-delta') onText?.()
      chunks.push(chunk)
    }
    const reply = assemble(chunks)
    if (reply.failure) throw Object.assign(new Error(reply.failure.message), reply.failure)
    add(assistantMessage(reply.blocks, { provider, model, replayState: reply.replayState }))
    return reply
  }

  return {
    add,
    step,
    async turn(content, { onText, result = 'done' } = {}) {
      add(userMessage(content))
      const reply = await step(onText)
      for (const { id } of reply.calls) add(resultMessage(id, result))
      return reply.calls.length > 0 ? step(onText) : reply
    },
  }
}
