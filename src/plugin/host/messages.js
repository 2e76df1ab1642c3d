// Brings the message shapes of DSH 0.1 and 0.2 to the one that the sidecar reads.

/** @import { Attachment, Block, LlmRequest, Message } from './types.js' */
/** @typedef {(image: Attachment) => string | undefined} Locate Gives the path of its file. */

const OFFLOADED = '[An image is left out here: DSH has offloaded it.]'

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
 * @param {Locate} locate
 * @returns {object[]}
 */
export function forSidecar(messages, locate) {
  /** @param {Message | Block} result A message on DSH 0.2, and a block of a user message on 0.1. */
  const toolResult = ({ toolCallId, isError, content = [] }) => ({
    role: 'tool',
    callId: toolCallId,
    isError: isError === true,
    content: blocks(content, locate),
  })
  return messages.flatMap((message) => {
    if (message.role === 'tool') return [toolResult(message)]
    const content = blocks(message.content, locate)
    if (message.role === 'assistant') {
      return [{ role: 'assistant', content, replay: message.source?.replayState?.response }]
    }
    const results = message.content.filter(({ type }) => type === 'tool-result').map(toolResult)
    const role = message.role === 'user' ? 'user' : 'developer'
    return content.length === 0 ? results : [...results, { role, content }]
  })
}

/**
 * Reasoning is left out: ours travels in replay state, and another provider's is of no use.
 * @param {readonly Block[]} content
 * @param {Locate} locate
 * @returns {Block[]}
 */
function blocks(content, locate) {
  return content.flatMap((block) => {
    if (block.type === 'text' || block.type === 'tool-call') return [block]
    if (block.type !== 'image' || !block.attachment) return []
    const path = locate(block.attachment)
    const label = path ? [{ type: 'text', text: imageLabel(block.attachment, path) }] : []
    return [...label, block.offloaded ? { type: 'text', text: OFFLOADED } : block]
  })
}

/**
 * Lets the model work with the file, and not only look at it.
 * @param {Attachment} image
 * @param {string} path
 */
function imageLabel({ name, mediaType, width, height }, path) {
  const named = name ? ` ${JSON.stringify(name)}` : ''
  const copy = `A read-only copy, which may have been resized, is at ${JSON.stringify(path)}`
  return `[Image${named}, ${mediaType}, ${width}x${height}. ${copy}.]`
}
