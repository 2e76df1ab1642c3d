// What Codex asks to do, in DSH's approval panel: the whole command, or each file's diff.
import { createElement as h } from 'react'
import { PACKAGE, usePage } from '../page.js'
import { Diff, plain } from './cards.js'
import { describe } from './edit.js'
import { argumentsOf, diffsOf } from './read.js'

/** It shows one entry. Ours goes first, and hands every other call to the next. */
export const APPROVAL_SLOT = { name: 'conversation.approval.detail', priority: -1 }

/** @param {ApprovalProps} props */
export function ApprovalDetail(props) {
  const { ctx } = usePage()
  if (props.callId.startsWith('codex_')) return h(Subject, props)
  const next = ctx.slots.entries(APPROVAL_SLOT.name).find(({ locale }) => locale !== PACKAGE)
  return next ? h(next.component, props) : null
}

/** @param {ApprovalProps} props */
function Subject({ callId, useChat }) {
  const { t } = usePage()
  const call = useChat(
    ({ nodes }) =>
      [...nodes.values()].find(({ data }) => data?.root?.callId === callId)?.data?.root,
  )
  const { command = '', changes = [] } = argumentsOf(call ?? {})
  /** @type {(edit: FileEdit, key: number) => Child} */
  const file = (edit, key) => {
    const { title, places } = describe([edit])
    return h(
      'div',
      { key },
      `${t(title)} ${places}`,
      h(Diff, { diffs: diffsOf(edit), maxLines: Infinity }),
    )
  }
  return h('div', { className: 'dcx-subject' }, plain(command), changes.map(file))
}
