// The end of the settings page: versions, updates, health and the support report.
import { Fragment, createElement as h, useState } from 'react'
import { StateDot } from '@deepseek-ai/dsh-client-ui-primitives'
import { Action, CopyButton, Problem, Row, Section } from './controls.js'
import { useAction, useResource } from './data.js'
import { PACKAGE, usePage } from './page.js'
import { SettingRow } from './setting-row.js'

/** @param {{identity: string}} props */
export function AboutSection({ identity }) {
  const { data, t } = usePage()
  const { value: health, failure: unread } = useResource(data.health, [identity])
  const { run, busy } = useAction()
  /** @type {Health['checks']} */
  const checks = unread ? [{ id: 'sidecar', failure: unread }] : (health?.checks ?? [])
  const lines = checks.map(({ id, failure }) =>
    h(
      'li',
      { key: id },
      h(StateDot, { state: failure ? 'error' : 'done' }),
      h('div', null, t(`health-${id}-${failure ? 'bad' : 'good'}`), h(Problem, { failure })),
    ),
  )
  return h(
    Section,
    { title: t('about-title') },
    health && h(VersionRow, { versions: health.versions }),
    h(
      Row,
      {
        title: t('health-title'),
        detail: lines.length > 0 ? h('ul', { className: 'dcx-checks' }, lines) : t('loading'),
      },
      h(Action, { busy, onClick: () => run(data.health.load) }, t('health-again')),
    ),
    health && h(SpaceRow, health.store),
    h(ReportRow, null),
  )
}

/** @param {{versions: Health['versions']}} props */
function VersionRow({ versions: { setup, codex } }) {
  const { data, t } = usePage()
  const { value: update } = useResource(data.update)
  const { run, busy, failure } = useAction()
  const [checked, setChecked] = useState(false)
  const offer = update?.installed ? null : update?.offer
  const method = offer ? 'update.apply' : 'update.check'
  const next = () =>
    run(async () => {
      data.update.set(await data.call(method))
      setChecked(true)
    })
  const news =
    (update?.managed && t('update-managed')) ||
    (update?.installed && t('update-installed', { version: update.installed })) ||
    (offer && t('update-available', { version: nameVersions(offer.version, offer.codex) })) ||
    (checked && t('update-current'))
  return h(
    Fragment,
    null,
    h(
      Row,
      {
        title: t('about-versions'),
        detail: [nameVersions(setup, codex), h('div', { key: 'news', role: 'status' }, news)],
        failure: failure ?? update?.lastFailure,
      },
      update?.enabled &&
        h(
          Action,
          { busy, primary: !!offer, onClick: next },
          t(offer ? 'update-apply' : 'update-check'),
        ),
    ),
    update?.enabled &&
      h(SettingRow, {
        name: 'update',
        title: t('update-title'),
        detail: t('update-detail'),
        options: [
          ['notify', t('update-notify')],
          ['auto', t('update-auto')],
          ['off', t('update-off')],
        ],
      }),
  )
}

/**
 * @param {string | null} setup
 * @param {string | null} codex
 */
function nameVersions(setup, codex) {
  return [setup && `${PACKAGE} ${setup}`, codex && `Codex ${codex}`].filter(Boolean).join(' · ')
}

/** @param {Health['store']} props */
function SpaceRow({ path, bytes }) {
  const { t } = usePage()
  const holes = { path, megabytes: Math.ceil(bytes / 1e6), command: `${PACKAGE} remove --purge` }
  return h(Row, { title: t('space-title'), detail: t('space-detail', holes) })
}

/** The report is shown before it is copied, so that the user sees what they will share. */
function ReportRow() {
  const { data, t } = usePage()
  const { run, busy, failure } = useAction()
  const [report, setReport] = useState('')
  const create = () => run(async () => setReport(await data.call('report')))
  const text = { className: 'dcx-report', tabIndex: 0, 'aria-label': t('report-title') }
  return h(
    Fragment,
    null,
    h(
      Row,
      { title: t('report-title'), detail: t('report-detail'), failure },
      report && h(CopyButton, { text: report, label: t('copy-report') }),
      h(Action, { busy, onClick: create }, t(report ? 'refresh' : 'report-create')),
    ),
    report && h('pre', text, report),
  )
}
