// The files that Codex changed in a turn, where DSH lists none: it sees them only through Git.
import { createElement as h } from 'react'
import { PACKAGE, usePage } from '../page.js'
import { FileRow } from './edit.js'
import { argumentsOf } from './read.js'

/** @typedef {{proposed: Record<string, FileEdit[]>, made: FileEdit[], isListed?: boolean, end?: number}} State */

const kind = `${PACKAGE}-changed-files`

/** @param {SessionEvent} event */
function concerns({ type, data, surfaceOp }) {
  if (type === 'tool/call') return data.name === 'apply_patch' && data.callId.startsWith('codex_')
  if (type === 'tool/result')
    return surfaceOp === 'append' && data.message.toolCallId?.startsWith('codex_')
  return ['turn/start', 'turn/end', 'workspace/changes'].includes(type)
}

/** @type {NodeDefinition<State>} */
const definition = {
  kind,
  target: 'chat',
  match: (event) =>
    concerns(event)
      ? { id: String(event.data.turn), role: event.type === 'turn/start' ? 'start' : 'update' }
      : null,
  start: () => ({ proposed: {}, made: [] }),
  update({ state }, { event: { type, data, seq } }) {
    if (type === 'turn/end') return { ...state, end: seq }
    if (type === 'workspace/changes') return { ...state, isListed: true }
    if (type === 'tool/call') {
      const { changes } = argumentsOf({ argsRaw: data.arguments })
      return { ...state, proposed: { ...state.proposed, [data.callId]: changes } }
    }
    const made = !data.message.isError && state.proposed[data.message.toolCallId]
    return made ? { ...state, made: [...state.made, ...made] } : state
  },
  buildViewNode: ({ key, id, state, start }) =>
    state?.end && state.made.length > 0
      ? {
          key,
          id,
          kind,
          groupTree: 'turn',
          target: 'chat',
          // Above the turn's last line.
          anchorSeq: state.end - 0.5,
          location: start?.location,
          visibility: state.isListed ? 'hidden' : 'visible',
          data: state.made,
        }
      : null,
}

/** @param {NodeProps<FileEdit[]>} props */
function View({ node }) {
  const { t } = usePage()
  /** @type {Map<string, FileEdit[]>} By where the file is now. */
  const files = new Map()
  for (const edit of node.data) {
    const earlier = files.get(edit.path) ?? []
    files.delete(edit.path)
    files.set(edit.to ?? edit.path, [...earlier, edit])
  }
  return h(
    'section',
    { className: 'dcx dcx-changed' },
    h('strong', null, t('changed-files', { count: files.size })),
    [...files].map(([key, edits]) => h(FileRow, { key, edits })),
  )
}

export const changedFiles = { definition, View }
