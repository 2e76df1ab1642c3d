// Remembers each conversation's last request, so that the next one carries only what is new.
import { isDeepStrictEqual } from 'node:util'

/** @import { Message } from './types.js' */
/** @typedef {{step: number, messages: readonly Message[], stopListening: () => void}} LastStep */

export class Conversations {
  /** @type {Map<string, LastStep>} In order of use. */
  #last = new Map()
  #capacity

  /** @param {number} capacity */
  constructor(capacity) {
    this.#capacity = capacity
  }

  /**
   * The earlier request that `messages` continues, if any, and the messages that it lacked.
   * @param {string} conversation
   * @param {readonly Message[]} messages
   * @param {boolean} [isCompacted] Then what follows the last known message is taken as new.
   * @returns {{after?: number, fresh: readonly Message[]}}
   */
  continuation(conversation, messages, isCompacted = false) {
    const last = this.#last.get(conversation)
    this.forget(conversation)
    if (last && isCompacted) {
      const known = new Set(last.messages.map(({ id }) => id))
      const news = messages.slice(messages.findLastIndex(({ id }) => known.has(id)) + 1)
      const fresh = news.filter(({ source }) => source?.kind !== 'compact-checkpoint')
      return { after: last.step, fresh }
    }
    const continues = last?.messages.every(
      (message, index) =>
        message === messages[index] || isDeepStrictEqual(message, messages[index]),
    )
    if (!last || !continues) return { fresh: messages }
    return { after: last.step, fresh: messages.slice(last.messages.length) }
  }

  /**
   * @param {string} conversation
   * @param {LastStep} last
   */
  record(conversation, last) {
    // Identity proves nothing about a message that its owner may still change.
    const messages = last.messages.map((one) => (Object.isFrozen(one) ? one : structuredClone(one)))
    this.forget(conversation)
    this.#last.set(conversation, { ...last, messages })
    const [oldest] = this.#last.keys()
    if (this.#last.size > this.#capacity) this.forget(oldest)
  }

  /**
   * Returns whether it was known.
   * @param {string} conversation
   */
  forget(conversation) {
    this.#last.get(conversation)?.stopListening()
    return this.#last.delete(conversation)
  }
}
