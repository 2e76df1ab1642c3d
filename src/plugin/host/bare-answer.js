// DSH parses the reply to a review or a title request, and a model may say a word before it.

/** @import { Chunk, LlmRequest } from './types.js' */

/** One JSON object at the very end. After another brace, it would not be clear which is meant. */
const CLOSING_VERDICT = /^[^{}]*(\{.*\})\s*(?:```)?\s*$/s

/**
 * Gives DSH only the answer that it asked for. Any other reply is passed on as it streams.
 * @param {LlmRequest} request
 * @param {AsyncIterable<Chunk>} stream
 * @returns {AsyncIterable<Chunk>}
 */
export function bareAnswer({ purpose, sessionId, system }, stream) {
  // DSH 0.2.1 gives a review neither a purpose nor a session.
  const isReview = purpose === 'auto-review' || (!sessionId && system?.startsWith('REVIEW_POLICY'))
  if (isReview) return lastText(stream, (text) => CLOSING_VERDICT.exec(text)?.[1] ?? text)
  return purpose === 'session-title' ? lastText(stream, (text) => text) : stream
}

/**
 * @param {AsyncIterable<Chunk>} stream
 * @param {(text: string) => string} trim
 * @returns {AsyncGenerator<Chunk>}
 */
async function* lastText(stream, trim) {
  let said = ''
  for await (const chunk of stream) {
    if (chunk.type === 'block-end' && chunk.block.type === 'text' && chunk.block.text?.trim()) {
      said = chunk.block.text
    }
    if (chunk.type === 'usage') yield chunk
    if (chunk.type !== 'finish') continue
    const text = trim(said)
    if (text) {
      yield { type: 'block-start', index: 0, blockType: 'text' }
      yield { type: 'text-delta', index: 0, text }
      yield { type: 'block-end', index: 0, block: { type: 'text', text } }
    }
    yield { type: 'finish', reason: chunk.reason }
  }
}
