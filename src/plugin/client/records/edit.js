// An edit of Codex's among a turn's steps: one row for each file.
import { Fragment, createElement as h } from 'react'
import { diffTotals } from '@deepseek-ai/dsh-client-ui-primitives'
import { usePage } from '../page.js'
import { Diff, Row, plain } from './cards.js'
import { argumentsOf, diffsOf, resultOf } from './read.js'

const LINES_SHOWN = 12

/** @param {ToolProps} props */
export function EditRows({ block, phase, openFile }) {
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
    changes.map((edit, key) => h(FileRow, { key, edits: [edit], state, reason, openFile })),
  )
}

/**
 * @param {{edits: FileEdit[], reason?: string, openFile(path: string): void,
 *   state?: {status?: string, isBad?: boolean, running: boolean}}} props The edits of one file, in order.
 */
export function FileRow({ edits, state, reason = '', openFile }) {
  const { t } = usePage()
  const diffs = edits.flatMap(diffsOf)
  const { added, removed } = diffTotals(diffs)
  const totals = h(
    'span',
    { className: 'dcx-totals' },
    h('ins', null, `+${added}`),
    h('del', null, `-${removed}`),
  )
  const { title, places, path } = describe(edits)
  const isThere = title !== 'row-delete' && !state?.isBad && !state?.running
  const link = {
    type: 'button',
    className: 'dcx-file',
    // The row would take both for itself.
    onKeyDown: (/** @type {Event} */ event) => event.stopPropagation(),
    onClick(/** @type {Event} */ event) {
      event.stopPropagation()
      openFile(path)
    },
  }
  return h(
    Row,
    {
      ...state,
      icon: 'edit',
      title: t(title),
      summary: isThere ? h('button', link, places) : places,
      extra: !state?.isBad && totals,
    },
    (reason || diffs.length > 0) &&
      h(Fragment, null, plain(reason), h(Diff, { diffs, maxLines: LINES_SHOWN })),
  )
}

/**
 * What one file's edits come to.
 * @param {FileEdit[]} edits
 * @returns {{title: Word, places: string, path: string}}
 */
export function describe(edits) {
  const [first, last] = [edits[0], edits[edits.length - 1]]
  const path = last.to ?? last.path
  if (last.kind === 'delete') return { title: 'row-delete', places: path, path }
  if (first.kind === 'add') return { title: 'row-add', places: path, path }
  if (first.path !== path) return { title: 'row-rename', places: `${first.path} → ${path}`, path }
  return { title: 'row-edit', places: path, path }
}
