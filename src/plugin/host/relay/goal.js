// DSH repeats a goal's round until the model calls a tool of DSH's, which Codex does not have.
import { say } from '../words.js'

/** @import { Agent, Context, Message } from '../types.js' */
/** @import { Language } from '../words.js' */

/**
 * Whether DSH has begun this turn for a goal.
 * @param {readonly Message[]} messages
 */
export function isGoalRound(messages) {
  const news = messages.slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1)
  return news.some(({ source }) => source?.kind === 'goal')
}

/**
 * Leaves the next round to the user.
 * @param {Context} ctx
 * @param {Agent} agent
 * @param {Language} language
 */
export function holdGoal(ctx, agent, language) {
  const goals = ctx.get('goals')
  const goal = goals?.get(agent)
  if (goal?.phase !== 'active') return
  const message = say(language, 'goal-held')
  goals.block(agent, { id: goal.id, revision: goal.revision }, { code: 'codex-native', message })
}
