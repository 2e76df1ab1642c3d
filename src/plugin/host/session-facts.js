// Reads and writes on a session that differ between DSH's generations.

/** @import { Context, Session } from './types.js' */

const PLUGIN = 'dsh-codex-setup'

/**
 * What DSH derives from the session's log, by key: `todos`, `permissions`, `plan`.
 * @param {Context} ctx
 * @param {Session} session
 * @returns {Record<string, any>}
 */
export function projections(ctx, session) {
  return ctx.get('sessionProjections')?.snapshot(session).values ?? {}
}

/**
 * @param {Session} session
 * @param {string} type
 */
export function lastEvent(session, type) {
  const events = session.snapshotEvents?.() ?? session.events
  return events?.findLast((event) => event.type === type)
}

/**
 * Where the session works now, on a host that lets it leave the project's root.
 * @param {Context} ctx
 * @param {Session} session
 * @returns {string | undefined}
 */
export function workingDirectory(ctx, session) {
  return ctx.get('workingDirectory')?.get(session)
}

/**
 * The `source` of a message that we inject. Log format 4 refuses the kind `plugin`, and the
 * migration of an older log refuses any kind of our own.
 * @param {Session} session
 * @param {string} summary
 */
export function noticeSource(session, summary) {
  const producer =
    session.header.version >= 4 ? { kind: `plugin:${PLUGIN}` } : { kind: 'plugin', plugin: PLUGIN }
  return { ...producer, form: 'notice', summary }
}
