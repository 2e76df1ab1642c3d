// Our one-line notices in Chat.
import { createElement as h } from 'react'
import { chatNode } from './chat-node.js'
import { Icon } from './controls.js'
import { PACKAGE, usePage } from './page.js'

const ROW = { className: 'dcx dcx-notice', role: 'note' }

/** A turn that we have continued. DSH 0.2 hides a plugin's messages in Chat. */
export const notice = chatNode(
  'notice',
  'input',
  ({ type, data }) => {
    // A log that DSH 0.1 began names the plugin in a field of its own.
    const { kind, plugin, summary } = (type === 'user/message' && data.source) || {}
    return kind === `plugin:${PACKAGE}` || plugin === PACKAGE ? { summary } : undefined
  },
  ({ node }) => h('div', ROW, h(Icon, { name: 'mode' }), node.data.summary),
)

/** A reply that the backend made with another model than the one asked for. */
export const substitute = chatNode(
  'substitute',
  'turn',
  ({ type, data }) =>
    type === 'assistant/message'
      ? data.message.source?.replayState?.response?.substitute
      : undefined,
  function Substitute({ node }) {
    return h('div', ROW, h(Icon, { name: 'codex' }), usePage().t('substitute', node.data))
  },
)
