// An edit of Codex's among a turn's steps: one row for each file.
import { Fragment, createElement as h } from 'react'
import { diffTotals } from '@deepseek-ai/dsh-client-ui-primitives'
import { usePage } from '../page.js'
import { Diff, Row, plain } from './cards.js'
import { argumentsOf, diffsOf, resultOf } from './read.js'

const LINES_SHOWN = 12

/** @param {ToolProps} props */
export function EditRows({ block, phase }) {
  const { t } = usePage()
  /** @type {FileEdit[]} */
  const changes = argumentsOf(block).changes ?? []
  const { body, status } = resultOf(block)
  const state = { status: status && t(status), isBad: block.isError, running: phase !== 'result' }
  if (changes.length === 0) {
    return h(
      Row,
      { ...state, icon: 'edit', title: t('row-edit'), summary: body.split('\n')[0] },
      plain(body),
    )
  }
  // Any other result only lists the files again.
  const reason = status === 'status-denied' || status === 'status-unknown' ? body : ''
  return h(
    Fragment,
    null,
    changes.map((edit, key) => h(FileRow, { key, edits: [edit], state, reason })),
  )
}

/**
 * @param {{edits: FileEdit[], reason?: string,
 *   state?: {status?: string, isBad?: boolean, running: boolean}}} props The edits of one file, in order.
 */
export function FileRow({ edits, state, reason = '' }) {
  const { t } = usePage()
  const diffs = edits.flatMap(diffsOf)
  const { added, removed } = diffTotals(diffs)
  const totals = h(
    'span',
    { className: 'dcx-totals' },
    h('ins', null, `+${added}`),
    h('del', null, `-${removed}`),
  )
  const { title, places } = describe(edits)
  return h(
    Row,
    { ...state, icon: 'edit', title: t(title), summary: places, extra: !state?.isBad && totals },
    (reason || diffs.length > 0) &&
      h(Fragment, null, plain(reason), h(Diff, { diffs, maxLines: LINES_SHOWN })),
  )
}

/**
 * What one file's edits come to.
 * @param {FileEdit[]} edits
 * @returns {{title: Word, places: string}}
 */
export function describe(edits) {
  const [first, last] = [edits[0], edits[edits.length - 1]]
  const end = last.to ?? last.path
  if (last.kind === 'delete') return { title: 'row-delete', places: end }
  if (first.kind === 'add') return { title: 'row-add', places: end }
  if (first.path !== end) return { title: 'row-rename', places: `${first.path} → ${end}` }
  return { title: 'row-edit', places: end }
}
