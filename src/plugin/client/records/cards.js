// DSH's own row, terminal card and diff card, with our words in them.
import { Fragment, createElement as h, useState } from 'react'
import { DiffBlock, DisclosureRow, Tag, TerminalBlock } from '@deepseek-ai/dsh-client-ui-primitives'
import { Icon } from '../controls.js'
import { usePage } from '../page.js'

/**
 * A line among a turn's steps, which opens.
 * @param {{icon: Parameters<typeof Icon>[0]['name'], title: string, summary: Child, status?: string,
 *   isBad?: boolean, running?: boolean, extra?: Child, children?: Child}} props
 */
export function Row({ icon, title, summary, status, isBad, running, extra, children }) {
  const [open, setOpen] = useState(false)
  const collapsedContent = h(
    Fragment,
    null,
    summary && h('span', { className: 'dcx-step-summary' }, summary),
    status &&
      h(
        Tag,
        { tone: 'neutral', className: isBad ? 'dcx-status dcx-status-bad' : 'dcx-status' },
        status,
      ),
    extra,
  )
  return h(
    DisclosureRow,
    {
      className: 'dcx-step',
      titleClassName: 'dcx-step-title',
      icon: h(Icon, { name: icon }),
      title,
      running,
      open,
      expandable: Boolean(children),
      expandOnRowClick: true,
      keepContentWhenOpen: true,
      collapsedContent,
      onToggle: () => setOpen(!open),
    },
    h('div', { className: 'dcx-step-body' }, children),
  )
}

/** @param {string} text */
export const plain = (text) => text && h('pre', { className: 'dcx-plain' }, text)

/**
 * @param {{command: string, cwd?: string, output: string, exitCode?: number, status?: string,
 *   running: boolean}} props `status` stands in for an exit code.
 */
export function Terminal({ status, ...props }) {
  const { t } = usePage()
  const labels = {
    ...sharedLabels(t),
    commandLine: (/** @type {number} */ number) => t('card-line', { number }),
    exitCode: (/** @type {number} */ code) => t('status-exit', { code }),
    signal: () => status,
    running: t('card-running'),
    failed: status ?? t('status-failed'),
    done: t('card-done'),
    noOutput: t('card-no-output'),
  }
  return h(TerminalBlock, {
    ...props,
    signal: status,
    labels,
    maxLines: Infinity,
    className: 'dcx-terminal',
  })
}

/** @param {{diffs: FileDiff[], maxLines: number}} props */
export function Diff(props) {
  const { t } = usePage()
  const toolbar = {
    codeLabel: t('card-code'),
    wrapLabel: t('card-wrap'),
    unwrapLabel: t('card-unwrap'),
  }
  return h(DiffBlock, { ...props, labels: { ...sharedLabels(t), ...toolbar } })
}

/** @param {Translate} t */
function sharedLabels(t) {
  const more = (/** @type {number} */ count) => t('card-more', { count })
  const less = t('card-less')
  return {
    copy: t('card-copy'),
    copied: t('card-copied'),
    collapse: less,
    collapseAria: less,
    expand: more,
    expandAria: more,
  }
}
