// Each conversation's own Fast switch. It is kept in our store, since DSH's log takes no event of ours.
import { join } from 'node:path'
import { stateFile } from './state-file.js'

/** @import { Context } from './types.js' */

/** Older conversations go back to the setting. */
const REMEMBERED = 1000

/**
 * @param {Context} ctx
 * @param {string} store
 */
export function fastChoices(ctx, store) {
  const file = stateFile(join(store, 'fast.json'))
  /** @returns {Map<string, boolean>} Oldest first. */
  const read = () => new Map(file.read().sessions)
  /** @type {Map<string, boolean> | undefined} */
  let known

  /**
   * A subagent works at its parent's speed.
   * @param {string | undefined} sessionId
   * @returns {boolean | undefined}
   */
  function of(sessionId) {
    if (!sessionId) return undefined
    known ??= read()
    const header = ctx.get('agents')?.get(sessionId)?.session.header
    return (
      known.get(sessionId) ?? (header?.origin === 'subagent' ? of(header.parentSession) : undefined)
    )
  }

  return {
    of,

    /**
     * @param {string} sessionId
     * @param {boolean} on
     */
    set(sessionId, on) {
      // Another profile may have written meanwhile.
      const others = [...read()].filter(([id]) => id !== sessionId).slice(1 - REMEMBERED)
      const next = new Map(others).set(sessionId, on)
      file.write({ sessions: [...next] })
      known = next
    },
  }
}
