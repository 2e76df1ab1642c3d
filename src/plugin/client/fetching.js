// After an install by name: the download of Codex, in the place of whatever needs it.
import { createElement as h, useEffect } from 'react'
import { Action, Row } from './controls.js'
import { useAction, useResource } from './data.js'
import { usePage } from './page.js'

const POLL_MS = 500

/** @param {{className: string, children?: any}} props */
export function WithCodex(props) {
  const { value: state, failure } = useResource(usePage().data.state)
  if (!state && !failure) return null
  return state?.byName ? h(Fetching, props) : props.children
}

/** @param {{className: string, children?: any}} props */
function Fetching({ className, children }) {
  const { data, t } = usePage()
  const { value: codex, failure: unread } = useResource(data.codex)
  const { run, busy } = useAction()
  const isAwaited = codex !== undefined && codex.state !== 'ready'
  // A prompt tries again too, so a failure is watched as well.
  useEffect(() => {
    const timer = isAwaited ? setInterval(data.codex.load, POLL_MS) : undefined
    return () => clearInterval(timer)
  }, [isAwaited])
  if (!isAwaited) return codex || unread ? children : null

  const retry = () => run(() => data.codex.load({ retry: true }))
  const row =
    codex.state === 'failed'
      ? h(
          Row,
          { title: t('fetch-failed'), failure: codex.failure },
          h(Action, { busy, primary: true, onClick: retry }, t('fetch-retry')),
        )
      : h(Row, { title: t('fetch-title'), detail: h(Progress, codex) })
  return h('div', { className: `${className} dcx-fetching` }, row)
}

/** @param {{done: number, total: number}} props */
function Progress({ done, total }) {
  const { t } = usePage()
  const [percent, megabytes] = [
    total ? Math.floor((100 * done) / total) : 0,
    Math.round(total / 1e6),
  ]
  const bar = { role: 'progressbar', 'aria-label': t('fetch-title'), 'aria-valuenow': percent }
  return h(
    'div',
    { className: 'dcx-fetch-progress' },
    h(
      'span',
      { ...bar, className: 'dcx-quota-bar' },
      h('span', { style: { width: `${percent}%` } }),
    ),
    total ? t('fetch-progress', { percent, megabytes }) : t('fetch-starting'),
  )
}
