// The settings page: account, quota, models and the main settings.
import { createElement as h } from 'react'
import { Pill } from '@deepseek-ai/dsh-client-ui-primitives'
import { AboutSection } from './about.js'
import { AccountRow, identityKey, useAccount } from './account.js'
import { AccountList } from './accounts.js'
import { Action, Icon, Row, Section, Switch } from './controls.js'
import { useAction, useFast, useResource, useSetting } from './data.js'
import { WithCodex } from './fetching.js'
import { useMode } from './mode.js'
import { usePage } from './page.js'
import { QuotaMeters, formatDuration, hasLimits } from './quota.js'
import { SettingRow } from './setting-row.js'

const MINUTE_MS = 60_000
const REACHES = /** @type {const} */ (['codex', 'all', 'off'])

export function SettingsPage() {
  return h(WithCodex, { className: 'dcx dcx-settings' }, h(Settings, null))
}

function Settings() {
  const { data, t } = usePage()
  const account = useAccount()
  const identity = identityKey(account.value)
  const settings = useResource(data.settings)
  const { quotaFailure } = account.value ?? {}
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
          detail: hasLimits(account.value)
            ? h('div', { className: 'dcx-quotas' }, h(QuotaMeters, { account: account.value }))
            : !quotaFailure && t('quota-none'),
          failure: quotaFailure,
        }),
      h(AccountList, null),
    ),
    settings.value && h(ModelSection, { identity }),
    settings.value && h(ToolSection, null),
    settings.value && h(BehaviourSection, null),
    h(AboutSection, { identity }),
  )
}

/** @param {{identity: string}} props */
function ModelSection({ identity }) {
  const { ctx, data, t } = usePage()
  const chosen = [useSetting('model').value, useSetting('contextWindow').value]
  const { value: models = [], failure: unread } = useResource(data.models, [identity, ...chosen])
  const { usual } = useFast('', [models])
  /** @param {SettingValue} count */
  const tokens = (count) =>
    t('context-tokens', { count: Number(count).toLocaleString(ctx.locale.getLocale().active) })
  const [first] = models
  const windowNow = first?.contextWindow
    ? t('context-now', { model: first.name, tokens: tokens(first.contextWindow) })
    : ''
  const { run, busy, failure } = useAction()
  const refresh = () => run(async () => data.models.set(await data.call('models.refresh')))
  const names = models.map(({ id, name, fast }) =>
    h(Pill, { key: id, className: 'dcx-model' }, name, fast && h(Icon, { name: 'fast', size: 12 })),
  )
  return h(
    Section,
    { title: t('models-title') },
    h(SettingRow, { name: 'default', title: t('default-title'), detail: t('default-detail') }),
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
    h(SettingRow, { name: 'fast', title: t('fast-title'), detail: t('fast-detail'), usual }),
    h(SettingRow, {
      name: 'contextWindow',
      title: t('context-title'),
      detail: `${t('context-detail')} ${windowNow}`.trim(),
      options: [
        ['default', t('model-default')],
        ...[400_000, 600_000].map((count) => option(count, tokens(count))),
        ['max', t('context-max')],
      ],
      describe: tokens,
    }),
  )
}

function ToolSection() {
  const { t } = usePage()
  const options = REACHES.map((reach) => option(reach, t(`reach-${reach}`)))
  return h(
    Section,
    { title: t('tools-title') },
    h(SettingRow, {
      name: 'search',
      title: t('search-title'),
      detail: t('search-detail'),
      options,
    }),
    h(SettingRow, {
      name: 'images',
      title: t('images-title'),
      detail: t('images-detail'),
      options,
    }),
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
