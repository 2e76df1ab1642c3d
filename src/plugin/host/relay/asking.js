// Puts Codex's approval requests and questions to the user, through DSH's own panels.
import { randomUUID } from 'node:crypto'
import { steerByNotice } from '../generations.js'

/** @import { Agent, Context } from '../types.js' */
/** @typedef {{kind: keyof typeof WORDS.en.wants, subjects: string[], cwd?: string, reason?: string}} Approval */
/** @typedef {{id: string, question: string}} Question */
/** @typedef {{id: string, selected: string[], custom?: string}} Answer */

const WORDS = {
  en: {
    wants: {
      command: 'Codex asks to run a command that may leave its sandbox: ',
      edit: 'Codex asks to change files: ',
      network: 'Codex asks to connect to: ',
      permissions: 'Codex asks for more permissions during this turn: ',
      tool: 'Codex asks to use a tool: ',
      rules:
        'Your Codex allow rules can run commands outside the sandbox and change files, although ' +
        'this session is read-only. Allow them for this turn? Rules: ',
    },
    cwd: 'Folder: ',
    reason: 'Its reason: ',
    stopped: 'The permissions or the login changed, so Codex was stopped.',
    carriesOn: 'Codex carries on under the new settings',
  },
  zh: {
    wants: {
      command: 'Codex 请求运行可能超出沙箱的命令：',
      edit: 'Codex 请求修改文件：',
      network: 'Codex 请求连接：',
      permissions: 'Codex 请求在本轮获得更多权限：',
      tool: 'Codex 请求使用工具：',
      rules:
        '本会话为只读，但你的 Codex 允许规则可以在沙箱外运行命令并修改文件。本轮是否允许？规则：',
    },
    cwd: '目录：',
    reason: '理由：',
    stopped: '权限或登录已更改，Codex 已停止当前操作。',
    carriesOn: 'Codex 将按新的设置继续',
  },
}

const CARRY_ON =
  "The session's permissions or login changed, so your turn and its commands were stopped. Carry " +
  'on with the task under the present permissions, and check what a stopped command had done ' +
  'before you repeat it. This notice is automatic and grants no permission.'

/**
 * The answers to what the sidecar may ask during a turn. One that throws counts as a refusal.
 * @param {Context} ctx
 * @param {Agent} agent
 * @param {import('./index.js').Turn} turn
 * @param {AbortSignal | undefined} signal The turn's.
 * @returns {import('../sidecar.js').Answers}
 */
export function asking(ctx, agent, turn, signal) {
  const words = turn.language === 'zh' ? WORDS.zh : WORDS.en
  /** @type {(questions: Question[]) => Promise<Answer[]>} */
  const ask = async (questions) =>
    (await ctx.get('userQuestions').ask({ agent, signal, questions })).answers

  return {
    /** @param {{approval: Approval, record: string | null}} request */
    async approval({ approval, record }) {
      // A retry or a steer starts a second Codex turn within the same DSH turn.
      if (approval.kind === 'rules' && turn.rulesAllowed) return true
      const outcome = await ctx.get('approval').request({
        agent,
        signal,
        toolName: 'Codex',
        reason: explain(approval, agent.session.header.cwd, words),
        ...(record && { callId: record }),
      })
      if (approval.kind === 'rules') turn.rulesAllowed = outcome === 'allowed-once'
      return outcome === 'allowed-once'
    },

    questions: ask,

    /** Keeps DSH's turn going after Codex's was stopped. Gives the words for a step that has none. */
    carryOn() {
      steerByNotice(agent, CARRY_ON, words.carriesOn)
      return words.stopped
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
 * @param {typeof WORDS.en} words
 */
function explain({ kind, subjects, cwd, reason }, projectRoot, words) {
  const parts = [
    words.wants[kind] + subjects.join(', '),
    cwd && cwd !== projectRoot && words.cwd + cwd,
    reason && words.reason + reason,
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
