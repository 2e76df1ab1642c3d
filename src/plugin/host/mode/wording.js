// Codex mode's progress lines.
import { say } from '../words.js'

/** @import { Language } from '../words.js' */
/** @typedef {'read' | 'edit' | 'write' | 'run' | 'search' | 'web' | 'fetch' | 'plan' | 'ask' | 'use'} Action */
/** @typedef {{name: string, arguments: string}} Call */

/**
 * DSH's tools, each with the arguments that may name its subject.
 * @type {Map<string, [Action, ...string[]]>}
 */
const TOOLS = new Map([
  ['read', ['read', 'file_path', 'path']],
  ['read_image', ['read', 'file_path', 'path']],
  ['edit', ['edit', 'file_path', 'path']],
  ['write', ['write', 'file_path', 'path']],
  ['bash', ['run', 'command']],
  ['pwsh', ['run', 'command']],
  ['grep', ['search', 'pattern']],
  ['glob', ['search', 'pattern']],
  ['web_search', ['web', 'query', 'queries']],
  ['web_fetch', ['fetch', 'url']],
  ['todo_write', ['plan']],
  ['ask_user_question', ['ask']],
])

const SUBJECTS_SHOWN = 2
const SUBJECT_LENGTH = 48

/**
 * One sentence about `calls`, such as "Reading `a.js`, running `npm test`."
 * @param {Call[]} calls
 * @param {Language} language
 */
export function progressLine(calls, language) {
  /** @type {Map<Action, Set<string>>} */
  const groups = new Map()
  for (const { action, subject } of calls.map(describe)) {
    groups.set(action, (groups.get(action) ?? new Set()).add(subject))
  }
  const phrases = [...groups].map(([action, subjects]) => {
    const shown = [...subjects]
      .slice(0, SUBJECTS_SHOWN)
      .map(asCode)
      .join(say(language, 'progress-list'))
    const hidden = subjects.size - SUBJECTS_SHOWN
    const more = hidden > 0 ? say(language, 'progress-more', { count: hidden }) : ''
    return say(language, `progress-${action}`, { subjects: shown + more })
  })
  const line = say(language, 'progress-sentence', {
    phrases: phrases.join(say(language, 'progress-comma')),
  })
  return line[0].toUpperCase() + line.slice(1)
}

/**
 * @param {Call} call
 * @returns {{action: Action, subject: string}}
 */
function describe(call) {
  const [action, ...keys] = TOOLS.get(call.name) ?? ['use']
  const values = parseArguments(call.arguments)
  const subject = keys.flatMap((key) => values[key]).find((value) => typeof value === 'string')
  if (subject?.trim()) {
    const isFile = keys.includes('path')
    return { action, subject: isFile ? (subject.split(/[\\/]/).at(-1) ?? '') || subject : subject }
  }
  return { action: keys.length > 0 ? 'use' : action, subject: call.name }
}

/**
 * @param {string} text
 * @returns {Record<string, unknown>}
 */
function parseArguments(text) {
  try {
    return JSON.parse(text) ?? {}
  } catch {
    return {}
  }
}

/**
 * One short code span, so that nothing in `text` is read as Markdown.
 * @param {string} text
 */
function asCode(text) {
  const characters = [
    ...text
      .trim()
      .slice(0, 8 * SUBJECT_LENGTH)
      .replace(/[\s`]+/g, ' '),
  ]
  const cut = characters.length > SUBJECT_LENGTH ? '…' : ''
  return `\`${characters.slice(0, SUBJECT_LENGTH).join('')}${cut}\``
}
