// The settings page: account, quota, models and the main settings.
import { createElement as h } from 'react'
import { Pill } from '@deepseek-ai/dsh-client-ui-primitives'
import { AboutSection } from './about.js'
import { AccountRow, identityKey, useAccount } from './account.js'
import { Action, Icon, Row, Section, Switch } from './controls.js'
import { useAction, useResource } from './data.js'
import { useMode } from './mode.js'
import { usePage } from './page.js'
import { QuotaMeters, formatDuration } from './quota.js'
import { SettingRow } from './setting-row.js'

const MINUTE_MS = 60_000

export function SettingsPage() {
  const { data, t } = usePage()
  const account = useAccount()
  const identity = identityKey(account.value)
  const settings = useResource(data.settings)
  const { quota = [], quotaFailure } = account.value ?? {}
  return h(
    'div',
    { className: 'dcx dcx-settings' },
    h(
      Section,
      { title: t('account-title') },
      h(AccountRow, { account }),
      account.value?.identity.kind === 'chatgpt' &&
        h(Row, {
          title: t('quota-title'),
          detail:
            quota.length > 0
              ? h('div', { className: 'dcx-quotas' }, h(QuotaMeters, { windows: quota }))
              : !quotaFailure && t('quota-none'),
          failure: quotaFailure,
        }),
    ),
    settings.value && h(ModelSection, { identity }),
    settings.value && h(BehaviourSection, null),
    h(AboutSection, { identity }),
  )
}

/** @param {{identity: string}} props */
function ModelSection({ identity }) {
  const { data, t } = usePage()
  const { value: models = [], failure: unread } = useResource(data.models, [identity])
  const { run, busy, failure } = useAction()
  const refresh = () => run(async () => data.models.set(await data.call('models.refresh')))
  const names = models.map(({ id, name, fast }) =>
    h(Pill, { key: id, className: 'dcx-model' }, name, fast && h(Icon, { name: 'fast', size: 12 })),
  )
  return h(
    Section,
    { title: t('models-title') },
    h(
      Row,
      {
        title: t('models-available'),
        detail: h('div', { className: 'dcx-models' }, names),
        failure: failure ?? unread,
      },
      h(Action, { busy, onClick: refresh }, t('refresh')),
    ),
    h(SettingRow, {
      name: 'model',
      title: t('model-title'),
      detail: t('model-detail'),
      options: [[null, t('model-default')], ...models.map(({ id, name }) => option(id, name))],
    }),
    h(SettingRow, { name: 'fast', title: t('fast-title'), detail: t('fast-detail') }),
  )
}

function BehaviourSection() {
  const { ctx, data, t } = usePage()
  const { value: state } = useResource(data.state)
  const mode = useMode()
  const language = ctx.locale.getLocale().active
  /** @param {number[]} minutes */
  const durations = (minutes) =>
    minutes.map((count) => option(count * MINUTE_MS, formatDuration(count, language)))
  /** @param {SettingValue} ms */
  const duration = (ms) => formatDuration(Number(ms) / MINUTE_MS, language)
  return h(
    Section,
    { title: t('behaviour-title') },
    mode.known &&
      h(
        Row,
        { title: t('mode-title'), detail: t('mode-detail'), failure: mode.failure },
        h(Switch, { label: t('mode-title'), on: mode.on, onChange: mode.set }),
      ),
    state?.providers.relay &&
      h(SettingRow, {
        name: 'relay.permissionMode',
        title: t('permission-title'),
        detail: t('permission-detail'),
        options: [
          ['inherit', t('permission-inherit')],
          ['never', t('permission-never')],
          ['approve-for-me', t('permission-review')],
        ],
        describe: () => t('permission-bypass'),
      }),
    h(SettingRow, {
      name: 'transport',
      title: t('transport-title'),
      detail: t('transport-detail'),
      options: [
        ['auto', t('transport-auto')],
        ['http', t('transport-http')],
      ],
    }),
    h(SettingRow, {
      name: 'timeoutMs',
      title: t('timeout-title'),
      detail: t('timeout-detail'),
      options: durations([2, 5, 10, 30, 60]),
      describe: duration,
    }),
    h(SettingRow, {
      name: 'sessionIdleTimeoutMs',
      title: t('idle-title'),
      detail: t('idle-detail'),
      options: durations([10, 30, 60, 240]),
      describe: duration,
    }),
  )
}

/**
 * @param {SettingValue} value
 * @param {string} name
 * @returns {[SettingValue, string]}
 */
function option(value, name) {
  return [value, name]
}
