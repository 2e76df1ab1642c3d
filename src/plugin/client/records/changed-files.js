// The files that Codex changed in a turn, where DSH lists none: it sees them only through Git.
import { createElement as h } from 'react'
import { PACKAGE, usePage } from '../page.js'
import { FileRow } from './edit.js'
import { argumentsOf } from './read.js'

/** @typedef {{turn: number, proposed: Record<string, FileEdit[]>, made: FileEdit[], isListed?: boolean}} State */

const kind = `${PACKAGE}-changed-files`
/** @type {FileEdit[]} */
const NONE = []

/** @param {SessionEvent} event */
function concerns({ type, data, surfaceOp }) {
  if (type === 'tool/call') return data.name === 'apply_patch' && data.callId.startsWith('codex_')
  if (type === 'tool/result')
    return surfaceOp === 'append' && data.message.toolCallId?.startsWith('codex_')
  return ['turn/start', 'workspace/changes'].includes(type)
}

/** @type {NodeDefinition<State>} */
export const changedFiles = {
  kind,
  match: (event) =>
    concerns(event)
      ? { id: String(event.data.turn), role: event.type === 'turn/start' ? 'start' : 'update' }
      : null,
  start: (_context, { event }) => ({ turn: event.data.turn, proposed: {}, made: NONE }),
  update({ state }, { event: { type, data } }) {
    if (type === 'workspace/changes') return { ...state, isListed: true }
    if (type === 'tool/call') {
      const { changes } = argumentsOf({ argsRaw: data.arguments })
      return { ...state, proposed: { ...state.proposed, [data.callId]: changes } }
    }
    const made = !data.message.isError && state.proposed[data.message.toolCallId]
    return made ? { ...state, made: [...state.made, ...made] } : state
  },
  buildLocationData({ state }, scope, previous) {
    if (scope !== 'turn' || !state) return null
    const value = state.isListed ? NONE : state.made
    return previous?.value === value
      ? previous
      : { kind: 'turn', turn: state.turn, key: kind, value }
  },
}

/**
 * It goes in the turn's tail. As a row of its own, it would keep the answer from being forked.
 * @param {TailProps} props
 */
export function ChangedFiles({ turn, openFile }) {
  const { t } = usePage()
  const made = turn.data.get(kind) ?? NONE
  if (made.length === 0) return null
  /** @type {Map<string, FileEdit[]>} By where the file is now. */
  const files = new Map()
  for (const edit of made) {
    const earlier = files.get(edit.path) ?? []
    files.delete(edit.path)
    files.set(edit.to ?? edit.path, [...earlier, edit])
  }
  return h(
    'section',
    { className: 'dcx dcx-changed' },
    h('strong', null, t('changed-files', { count: files.size })),
    [...files].map(([key, edits]) => h(FileRow, { key, edits, openFile })),
  )
}
