// Whatever else Codex did, as a line with its input and result below.
import { Fragment, createElement as h } from 'react'
import { usePage } from '../page.js'
import { Row, plain } from './cards.js'
import { argumentsOf, resultOf } from './read.js'

/** @type {Map<string, Word>} By the record's `kind`, or else by its tool. */
const TITLES = new Map([
  ['script', 'row-script'],
  ['input', 'row-input'],
  ['sleep', 'row-sleep'],
  ['view_image', 'row-view-image'],
  ['request_user_input', 'row-question'],
  // In version 1 of the log's rows.
  ['codex_edit', 'row-edit'],
  ['codex_search', 'row-search'],
  ['codex_plan', 'row-plan'],
])

/** @param {ToolProps} props */
export function OtherRow({ block, phase, toolName }) {
  const { t } = usePage()
  const { name, kind = name ?? toolName, input = '', questions, paths, query } = argumentsOf(block)
  const { body, status } = resultOf(block)
  const given = typeof input === 'string' ? input : JSON.stringify(input, null, 2)
  const title = TITLES.get(kind)
  const subject = title ? (questions?.[0]?.question ?? paths ?? query ?? given) : kind
  const row = {
    title: t(title ?? 'row-tool'),
    summary: block.isError ? body.split('\n')[0] : String(subject),
    status: status && t(status),
    isBad: block.isError,
    running: phase !== 'result',
  }
  return h(
    Row,
    { ...row, icon: 'codex' },
    (given || body) && h(Fragment, null, plain(given), plain(body)),
  )
}
