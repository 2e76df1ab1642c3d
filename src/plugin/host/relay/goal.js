// DSH repeats a goal's round until the model calls a tool of DSH's, which Codex does not have.

/** @import { Agent, Context, Message } from '../types.js' */
/** @import { Language } from '../language.js' */

const REASON = {
  en:
    'Codex (native) cannot mark a goal as done, so it stops after each round. Resume the goal for ' +
    'another round, clear it, or use the provider Codex.',
  zh: 'Codex（原生）无法将目标标记为完成，因此每轮结束后都会停止。可恢复目标再运行一轮、清除目标，或改用提供方 Codex。',
}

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
  const message = language === 'zh' ? REASON.zh : REASON.en
  goals.block(agent, { id: goal.id, revision: goal.revision }, { code: 'codex-native', message })
}
