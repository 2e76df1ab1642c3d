// Whether a turn that is about to stop should go on with its plan.

/** @typedef {{content: string, status: string}} Todo */
/** @typedef {{count: number, completed: number}} Steers Those of this turn so far. */

export const MAX_STEERS = 8

/**
 * The turn's new tally if it is to be steered on, else `undefined`.
 * @param {object} turn
 * @param {import('./progress.js').Reply} [turn.reply] The last one.
 * @param {readonly Todo[]} turn.todos
 * @param {boolean} turn.planning In DSH's plan mode the todos are not meant to be carried out yet.
 * @param {Steers} [turn.steers]
 * @returns {Steers | undefined}
 */
export function nextSteer({ reply, todos, planning, steers }) {
  // A stop after tool calls is a tool's own decision to end the turn.
  if (reply?.finish !== 'stop' || reply.calls.length > 0) return undefined
  const completed = todos.length - unfinished(todos).length
  if (planning || completed === todos.length || isQuestion(reply.text)) return undefined
  if (steers && (steers.count >= MAX_STEERS || completed <= steers.completed)) return undefined
  return { count: (steers?.count ?? 0) + 1, completed }
}

/** @param {readonly Todo[]} todos */
export function unfinished(todos) {
  return todos.filter(({ status }) => status !== 'completed')
}

/** @param {readonly Todo[]} todos */
export function steerText(todos) {
  return [
    'Codex mode: your plan still has unfinished steps.',
    ...unfinished(todos).map(({ content }) => `- ${content}`),
    'Carry on with the next one, and update the plan as you go. This notice is automatic and ' +
      'grants no permission. If the user declined a step or you are blocked, say so and stop.',
  ].join('\n')
}

/**
 * Whether the reply closes by asking something. A list of choices may follow the question.
 * @param {string} text
 */
function isQuestion(text) {
  const prose = text.split('```').filter((_, part) => part % 2 === 0)
  const lines = prose.flatMap((part) => part.split('\n')).filter((line) => line.trim())
  const lastSentence = lines.findLastIndex((line) => !/^\s*([-*+•]\s|\w{1,2}[.)、])/.test(line))
  return lines
    .slice(Math.max(0, lastSentence))
    .some((line) => /[？؟]|\?(?![\w.=?])/.test(line.replace(/`[^`]*`/g, '')))
}
