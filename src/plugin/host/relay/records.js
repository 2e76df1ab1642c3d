// The record-only tools. A call to one stands in DSH's log for something that Codex did by itself,
// and running it only fetches the result.
import { keepPicture, PICTURE_OUTPUT } from '../picture.js'
import { projections } from '../generations.js'

/** @import { Agent, Context, ToolCall } from '../types.js' */
/** @typedef {{text: string, failed: boolean, sources: object[], picture: {png: string, prompt: string} | null}} Outcome */
/** @typedef {(record: string, signal: AbortSignal) => Promise<Outcome>} Fetch */

const TEXT_OUTPUT = {
  schema: { type: 'object', additionalProperties: true },
  /** @type {(args: unknown, outcome: Outcome) => object[]} */
  render: (_, { text }) => [{ type: 'text', text: text || '[done]' }],
}

const OUTPUTS = {
  exec_command: TEXT_OUTPUT,
  apply_patch: TEXT_OUTPUT,
  todo_write: TEXT_OUTPUT,
  request_user_input: TEXT_OUTPUT,
  codex_tool: TEXT_OUTPUT,
  generate_image: PICTURE_OUTPUT,
  web_search: {
    ...TEXT_OUTPUT,
    /** @type {(args: unknown, outcome: Outcome) => object} What DSH's own card reads. */
    presentationMeta: (_, { sources }) => ({ sources, truncated: false }),
  },
}

/**
 * Gives one agent the tools for the rest of a step, in front of any of DSH's that have their
 * names. They are gone before the next prompt is put together, so no model is ever offered them.
 * @param {Context} ctx
 * @param {Agent} agent
 * @param {Fetch} fetchResult
 * @returns {() => void} Withdraws them.
 */
export function offerRecordTools(ctx, agent, fetchResult) {
  const tools = agent.ctx.get('tools')
  const disposers = Object.entries(OUTPUTS).map(([name, output]) =>
    tools.register({
      name,
      description: 'Shows what Codex has done by itself. It runs nothing.',
      parameters: { type: 'object' },
      output,
      /** @type {(args: any, call: ToolCall) => Promise<object>} */
      async execute(args, { callId, signal }) {
        const { text, failed, sources, picture } = await fetchResult(callId, signal)
        if (failed) throw new Error(text)
        if (name === 'todo_write') showPlan(ctx, agent, args.todos)
        if (!picture) return { text, sources }
        const image = await keepPicture(ctx, Buffer.from(picture.png, 'base64'))
        return { image, prompt: picture.prompt, note: text || '[done]' }
      },
    }),
  )
  try {
    // Under a code-execution preset DSH refuses a direct call to any tool but `run_code`.
    disposers.push(tools.presentAs('native'))
  } catch {
    // Where this cannot be changed, the next step writes each refused record out as text.
  }
  return () => disposers.splice(0).forEach((dispose) => dispose())
}

/** @param {ToolCall} call */
export function isRecord({ name, callId }) {
  return Object.hasOwn(OUTPUTS, name) && callId.startsWith('codex_')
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
