// Runs inside DSH: many conversations at once, each checking that every answer is its own.
import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { resultMessage, userMessage } from '../support/chat.mjs'
import { dshConversation } from './workload.mjs'

const RETRYABLE = ['EMPTY_RESPONSE', 'RATE_LIMIT', 'SERVER', 'TIMEOUT', 'TRANSPORT']

let conversations

/** Gives each conversation `turns` turns of two steps. Returns the number of repeated steps. */
export async function talk(ctx, { count, turns }) {
  conversations ??= Array.from({ length: count }, () => dshConversation(ctx))
  let repeats = 0
  async function step(conversation) {
    for (let attempt = 0; ; attempt++) {
      try {
        return await conversation.step()
      } catch (error) {
        if (!RETRYABLE.includes(error.code) || attempt === 20) throw error
        repeats++
        await sleep(100)
      }
    }
  }
  async function converse(conversation) {
    for (let turn = 0; turn < turns; turn++) {
      const token = randomUUID()
      conversation.add(userMessage('Now use a tool'))
      const { calls } = await step(conversation)
      assert.equal(calls.length, 1)
      conversation.add(resultMessage(calls[0].id, token))
      assert.equal((await step(conversation)).text, `${token.length} ${token}`)
    }
  }
  await Promise.all(conversations.map(converse))
  return repeats
}
