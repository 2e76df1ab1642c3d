// The row in Chat for a turn that we have continued. DSH 0.2 hides a plugin's messages there.
import { createElement as h } from 'react'
import { Icon } from './controls.js'
import { PACKAGE } from './page.js'

export const NOTICE_NODE = `${PACKAGE}-notice`

/** @type {NodeDefinition<{seq: number, summary: string}>} */
export const noticeDefinition = {
  kind: NOTICE_NODE,
  target: 'chat',
  match({ type, data }) {
    // A log that DSH 0.1 began names the plugin in a field of its own.
    const { kind, plugin } = (type === 'user/message' && data.source) || {}
    const isOurs = kind === `plugin:${PACKAGE}` || plugin === PACKAGE
    return isOurs ? { id: data.id, role: 'start' } : null
  },
  start: (_context, { event }) => ({ seq: event.seq, summary: event.data.source.summary }),
  update: ({ state }) => state,
  buildViewNode: ({ key, id, state, start }) =>
    state
      ? {
          key,
          id,
          kind: NOTICE_NODE,
          target: 'chat',
          anchorSeq: state.seq,
          location: start?.location ?? { kind: 'unresolved' },
          visibility: 'visible',
          groupTree: 'input',
          data: state,
        }
      : null,
}

/** @param {{node: {data: {summary: string}}}} props */
export function Notice({ node }) {
  const row = { className: 'dcx dcx-notice', role: 'note' }
  return h('div', row, h(Icon, { name: 'mode' }), node.data.summary)
}
