// Brings the message shapes of DSH 0.1 and 0.2 to the one that the sidecar reads.

/** @import { Block, LlmRequest, Message } from './types.js' */

/**
 * DSH 0.1 has the system prompt in a field, and 0.2 in leading messages.
 * @param {LlmRequest} request
 * @returns {{system: string, messages: readonly Message[]}}
 */
export function splitSystem({ system, messages }) {
  let count = 0
  while (messages[count]?.role === 'system') count++
  const leading = messages.slice(0, count).flatMap(({ content }) => content.map(({ text }) => text))
  return {
    system: [system, ...leading].filter(Boolean).join('\n\n'),
    messages: count === 0 ? messages : messages.slice(count),
  }
}

/**
 * @param {readonly Message[]} messages
 * @returns {object[]}
 */
export function forSidecar(messages) {
  return messages.flatMap((message) => {
    if (message.role === 'tool') return [toolResult(message)]
    const content = blocks(message.content)
    if (message.role === 'assistant') {
      return [{ role: 'assistant', content, replay: message.source?.replayState?.response }]
    }
    const results = message.content.filter(({ type }) => type === 'tool-result').map(toolResult)
    const role = message.role === 'user' ? 'user' : 'developer'
    return content.length === 0 ? results : [...results, { role, content }]
  })
}

/**
 * @param {Message | Block} result A message on DSH 0.2, and a block of a user message on 0.1.
 * @returns {object}
 */
function toolResult({ toolCallId, isError, content = [] }) {
  return { role: 'tool', callId: toolCallId, isError: isError === true, content: blocks(content) }
}

/**
 * Reasoning is left out: ours travels in replay state, and another provider's is of no use.
 * @param {readonly Block[]} content
 */
function blocks(content) {
  return content.flatMap((block) => {
    if (block.type === 'image' && block.offloaded) {
      return [{ type: 'text', text: '[An image is left out here: DSH has offloaded it.]' }]
    }
    return ['text', 'image', 'tool-call'].includes(block.type) ? [block] : []
  })
}
