// Adds a progress line to a model's stream when it calls tools without a word.

/** @typedef {import('../types.js').Chunk} Chunk */
/** @typedef {{text: string, calls: import('./wording.js').Call[], finish?: string}} Reply */
/** @typedef {{type: string, text: string, name: string, arguments: string}} Partial */

/** Providers whose per-block replay state is known to accept a bare `{type: 'text'}` entry. */
const KNOWN_REPLAY_KINDS = ['pi-ai', 'deepseek-messages']

/**
 * Passes `stream` on. Chunks are held back from the first tool call until it is known whether the
 * model says anything itself, since the line has to come before the calls.
 * @param {AsyncIterable<Chunk>} stream
 * @param {object} hooks
 * @param {(calls: Reply['calls']) => string} [hooks.line] Left out, the stream is only watched.
 * @param {(reply: Reply) => void} hooks.finished
 * @returns {AsyncGenerator<Chunk>}
 */
export async function* withProgress(stream, { line, finished }) {
  /** @type {Map<number, Partial>} In first-seen order, which is the order of the message. */
  const blocks = new Map()
  /** @type {Chunk[]} */
  const held = []
  let position = 0
  let silent = Boolean(line)
  try {
    for await (const chunk of stream) {
      if (chunk.type === 'finish') {
        const reply = replyOf([...blocks.values()], chunk.reason.kind)
        finished(reply)
        const chunks = [...held.splice(0), chunk]
        const adds = line && chunks.length > 1 && acceptsLine(chunk, blocks.size)
        yield* adds ? insertText(chunks, line(reply.calls), [...blocks.keys()], position) : chunks
        continue
      }
      const before = blocks.size
      const block = record(blocks, chunk)
      silent &&= !(block?.type === 'text' && block.text.trim())
      if (silent && held.length === 0 && block?.type === 'tool-call') position = before
      else if (!silent || held.length === 0) {
        yield* [...held.splice(0), chunk]
        continue
      }
      held.push(chunk)
    }
  } catch (error) {
    yield* held
    throw error
  }
  yield* held
}

/**
 * Folds `chunk` into its block, as DSH's assembler does: `block-start` is optional.
 * @param {Map<number, Partial>} blocks
 * @param {Chunk} chunk
 */
function record(blocks, chunk) {
  if (!('index' in chunk)) return undefined
  const block = blocks.get(chunk.index) ?? { type: '', text: '', name: '', arguments: '' }
  blocks.set(chunk.index, block)
  if (chunk.type === 'block-start') block.type = chunk.blockType
  else if (chunk.type === 'block-end') Object.assign(block, chunk.block)
  else if (chunk.type === 'tool-call-delta') {
    block.type = 'tool-call'
    block.name = chunk.name || block.name
    block.arguments += chunk.argumentsDelta
  } else if (chunk.type === 'text-delta') {
    block.type = 'text'
    block.text += chunk.text
  }
  return block
}

/**
 * @param {Partial[]} blocks
 * @param {string} finish
 * @returns {Reply}
 */
function replyOf(blocks, finish) {
  const texts = blocks.filter(({ type }) => type === 'text').map(({ text }) => text)
  return {
    text: texts.join('\n'),
    calls: blocks.filter(({ type }) => type === 'tool-call'),
    finish,
  }
}

/**
 * DSH runs the calls after `stop` too. Replay state that we cannot extend would be lost with the
 * line, and it matters more.
 * @param {Extract<Chunk, {type: 'finish'}>} finish
 * @param {number} blockCount
 */
function acceptsLine({ reason, replayState }, blockCount) {
  if (reason.kind !== 'tool-calls' && reason.kind !== 'stop') return false
  if (!replayState?.blocks) return true
  const known = KNOWN_REPLAY_KINDS.includes(replayState.response?.kind)
  return known && replayState.blocks.length === blockCount
}

/**
 * Puts a text block at `position` and renumbers the blocks after it, which DSH has not seen yet.
 * @param {Chunk[]} chunks
 * @param {string} text
 * @param {number[]} indexes
 * @param {number} position
 * @returns {Chunk[]}
 */
function insertText(chunks, text, indexes, position) {
  const index = Math.max(-1, ...indexes.slice(0, position)) + 1
  const moved = new Map(indexes.slice(position).map((old, offset) => [old, index + 1 + offset]))
  return [
    { type: 'block-start', index, blockType: 'text' },
    { type: 'text-delta', index, text },
    { type: 'block-end', index, block: { type: 'text', text } },
    ...chunks.map((chunk) => {
      if ('index' in chunk) return { ...chunk, index: moved.get(chunk.index) ?? chunk.index }
      if (chunk.type !== 'finish' || !chunk.replayState?.blocks) return chunk
      const blocks = chunk.replayState.blocks.toSpliced(position, 0, { type: 'text' })
      return { ...chunk, replayState: { ...chunk.replayState, blocks } }
    }),
  ]
}
