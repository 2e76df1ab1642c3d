// The record-only tools. A call to one stands in DSH's log for something that Codex did by itself,
// and running it only fetches the result.
import { projections } from '../generations.js'

/** @import { Agent, Context, LlmRequest } from '../types.js' */
/** @typedef {(record: string, signal: AbortSignal) => Promise<{text: string, failed: boolean}>} Fetch */

const NAMES = ['codex_command', 'codex_edit', 'codex_search', 'codex_plan', 'codex_tool']

/**
 * Under a code-execution preset DSH refuses a direct call to any tool but `run_code`.
 * @param {Agent} agent
 * @param {LlmRequest} request
 */
export function canRecord(agent, { tools = [] }) {
  const onlyCode = tools.length === 1 && tools[0].name === 'run_code'
  return Boolean(agent.ctx.get('tools')) && !onlyCode
}

/**
 * Gives one agent the tools for the rest of a step. They are gone before the next prompt is put
 * together, so no model is ever offered them.
 * @param {Context} ctx
 * @param {Agent} agent
 * @param {Fetch} fetchResult
 * @returns {() => void} Withdraws them.
 */
export function offerRecordTools(ctx, agent, fetchResult) {
  const disposers = NAMES.map((name) =>
    agent.ctx.get('tools').register({
      name,
      description: 'Shows what Codex has done by itself. It runs nothing.',
      parameters: { type: 'object' },
      output: {
        schema: { type: 'string' },
        render: (/** @type {unknown} */ _, /** @type {string} */ text) => [{ type: 'text', text }],
      },
      /**
       * @param {any} args
       * @param {{callId: string, signal: AbortSignal}} call
       */
      async execute(args, { callId, signal }) {
        const { text, failed } = await fetchResult(callId, signal)
        if (failed) throw new Error(text)
        if (name === 'codex_plan') showPlan(ctx, agent, args.todos)
        return text || '[done]'
      },
    }),
  )
  return () => disposers.splice(0).forEach((dispose) => dispose())
}

/**
 * Puts Codex's plan in DSH's todo list, which takes no blank or repeated entry.
 * @param {Context} ctx
 * @param {Agent} agent
 * @param {{content: string, status: string}[]} steps
 */
function showPlan(ctx, { session }, steps) {
  if (!('todos' in projections(ctx, session))) return
  const statuses = new Map(steps.map(({ content, status }) => [content.trim(), status]))
  statuses.delete('')
  const todos = [...statuses].map(([content, status]) => ({ content, status }))
  session.append('todo/write', { todos })
}
