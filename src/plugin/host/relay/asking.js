// Puts Codex's approval requests and questions to the user, through DSH's own panels.
import { randomUUID } from 'node:crypto'
import { hasCards, steerByNotice } from '../generations.js'
import { say } from '../words.js'

/** @import { Agent, Context, Failure, Turn } from '../types.js' */
/** @typedef {'command' | 'edit' | 'network' | 'permissions' | 'tool' | 'rules'} Kind */
/** @typedef {{kind: Kind, subjects: string[], cwd?: string, reason?: string}} Approval */
/** @typedef {{id: string, question: string}} Question */
/** @typedef {{id: string, selected: string[], custom?: string}} Answer */

const CARRY_ON =
  "The session's permissions or login changed, so your turn and its commands were stopped. Carry " +
  'on with the task under the present permissions, and check what a stopped command had done ' +
  'before you repeat it. This notice is automatic and grants no permission.'

/**
 * The answers to what the sidecar may ask during a turn. One that throws counts as a refusal.
 * @param {Context} ctx
 * @param {Agent} agent
 * @param {Turn} turn
 * @param {AbortSignal | undefined} signal The turn's.
 * @returns {import('../sidecar.js').Answers}
 */
export function asking(ctx, agent, turn, signal) {
  const { language } = turn
  /** @param {AbortSignal} [over] A panel closes when nobody waits for its answer any more. */
  const until = (over) => AbortSignal.any([signal ?? [], over ?? []].flat())
  /** @type {(questions: Question[], over?: AbortSignal) => Promise<Answer[]>} */
  const ask = async (questions, over) =>
    (await ctx.get('userQuestions').ask({ agent, signal: until(over), questions })).answers

  return {
    /**
     * @param {{approval: Approval, record: string | null}} request `record` is the row that holds all of it.
     * @param {AbortSignal} over
     */
    async approval({ approval, record }, over) {
      const callId = hasCards(agent.session) ? record : null
      // A retry or a steer starts a second Codex turn within the same DSH turn.
      if (approval.kind === 'rules' && turn.rulesAllowed) return true
      const outcome = await ctx.get('approval').request({
        agent,
        signal: until(over),
        toolName: 'Codex',
        reason: explain(
          callId ? { ...approval, subjects: [] } : approval,
          agent.session.header.cwd,
          language,
        ),
        ...(callId && { callId }),
      })
      if (approval.kind === 'rules') turn.rulesAllowed = outcome === 'allowed-once'
      return outcome === 'allowed-once'
    },

    questions: ask,

    /**
     * Gives the words for a request that Codex is about to repeat.
     * @param {Pick<Failure, 'message' | 'translations'>} cause
     */
    retrying: ({ message, translations }) =>
      say(language, 'turn-retries', {
        count: ++turn.retries,
        cause: translations?.[language] ?? message,
      }),

    /** Keeps DSH's turn going after Codex's was stopped. Gives the words for a step that has none. */
    carryOn() {
      steerByNotice(agent, CARRY_ON, say(language, 'turn-carries-on'))
      return say(language, 'turn-stopped')
    },

    /**
     * Codex works on meanwhile, and takes the answers as a message whenever they come.
     * @param {Question[]} questions
     */
    questionsInPassing(questions) {
      const steer = (/** @type {Answer[]} */ answers) => {
        const text = answered(questions, answers)
        const content = [{ type: 'text', text }]
        if (text) agent.steer({ id: randomUUID(), role: 'user', content, source: { kind: 'user' } })
      }
      // Unanswered, the question still stands in the transcript.
      ask(questions)
        .then(steer)
        .catch(() => {})
    },
  }
}

/**
 * @param {Approval} approval
 * @param {string | undefined} projectRoot
 * @param {Turn['language']} language
 */
function explain({ kind, subjects, cwd, reason }, projectRoot, language) {
  const parts = [
    say(language, `approve-${kind}`, {
      subjects: subjects.join(', ').replace(/\r?\n/g, ' ⏎ '),
    }).replace(/[:：]\s*$/, ''),
    cwd && cwd !== projectRoot && say(language, 'approve-folder', { cwd }),
    reason && say(language, 'approve-reason', { reason }),
  ]
  // DSH's panel shows this as one paragraph.
  return parts.filter(Boolean).join(' · ')
}

/**
 * @param {Question[]} questions
 * @param {Answer[]} answers
 */
function answered(questions, answers) {
  const pairs = questions.flatMap(({ id, question }) => {
    const answer = answers.find((it) => it.id === id)
    const choices = [...(answer?.selected ?? []), answer?.custom].filter(Boolean)
    return choices.length > 0 ? [`${question}\n${choices.join(', ')}`] : []
  })
  return pairs.join('\n\n')
}
