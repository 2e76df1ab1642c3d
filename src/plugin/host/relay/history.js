// What the native route needs to know of a request's messages.

/** @import { Message } from '../types.js' */

/**
 * DSH's instructions, catalogs and state snapshots describe tools and a sandbox that Codex does not have.
 * @param {Message} message
 */
export function isForCodex({ role, source }) {
  return (
    ['user', 'assistant', 'tool'].includes(role) &&
    source?.form !== 'catalog' &&
    source?.form !== 'snapshot'
  )
}

/**
 * Whether DSH has brought a project's `AGENTS.md`. The user's own begins with `~` or a variable.
 * @param {readonly Message[]} messages
 */
export function hasProjectInstructions(messages) {
  return messages.some(
    ({ source }) =>
      source?.kind === 'agent-instructions' &&
      source.changes?.some(({ path }) => /^(?![~$])(.*[/\\])?AGENTS\.md$/.test(path)),
  )
}

/**
 * The commands that were running when the last reply was logged.
 * @param {readonly Message[]} messages
 * @returns {object[] | undefined} Nothing if a compaction has left no reply.
 */
export function leftRunning(messages) {
  const reply = messages.findLast(({ role }) => role === 'assistant')
  return reply && (reply.source?.replayState?.response?.leftRunning ?? [])
}
