// What our providers' rows hold under DSH's Settings, Models.
import { Fragment, createElement as h } from 'react'
import { AccountRow, useAccount } from './account.js'
import { useResource } from './data.js'
import { WithCodex } from './fetching.js'
import { PACKAGE, usePage } from './page.js'
import { QuotaMeters } from './quota.js'

/** @param {{provider: {provider: string}}} props */
export function ModelsRow({ provider: { provider } }) {
  const { data, t } = usePage()
  const { value: state } = useResource(data.state)
  if (!state) return null
  const content =
    provider === state.providers.relay
      ? h('div', { className: 'dcx-detail' }, t('models-native'))
      : h(WithCodex, { className: '' }, h(ModelsAccount, null))
  return h('div', { className: 'dcx dcx-provider' }, content)
}

function ModelsAccount() {
  const { ctx, t } = usePage()
  const account = useAccount()
  const navigation = ctx.get('pluginNavigation')

  function openSettingsPage() {
    // DSH gives a row no other way to close the dialog, which would cover the page.
    document.dispatchEvent(new KeyboardEvent('keydown', { key: 'Escape', bubbles: true }))
    navigation?.openBundle(PACKAGE)
  }
  const link = { type: 'button', className: 'dcx-link', onClick: openSettingsPage }
  return h(
    Fragment,
    null,
    h(AccountRow, { account }),
    h('div', { className: 'dcx-quotas' }, h(QuotaMeters, { account: account.value })),
    navigation && h('button', link, t('models-settings')),
  )
}
