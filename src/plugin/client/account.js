// Signing in and out. Codex does the work and keeps the credentials.
import { createElement as h, useEffect } from 'react'
import { Action, CopyButton, Row } from './controls.js'
import { isSignedIn, useAction, useResource } from './data.js'
import { usePage } from './page.js'

const LOGIN_POLL_MS = 1000
const TURN_POLL_MS = 10_000
const LONGEST_WAIT_MS = 3_600_000

/**
 * How soon the account changes by itself: a sign-in ends, or a quota window resets.
 * @param {Account} account
 */
function timeToChange({ login, quota }) {
  if (login) return LOGIN_POLL_MS
  const waits = quota.map(({ resetsAt }) => (resetsAt ?? 0) * 1000 - Date.now())
  // A margin, since the backend's clock is not ours.
  return Math.min(LONGEST_WAIT_MS, ...waits.filter((wait) => wait > 0)) + 5000
}

/**
 * Beside a conversation, the quota that its responses have brought will do.
 * @param {{running: boolean}} [conversation]
 */
export function useAccount(conversation) {
  const { data } = usePage()
  const account = useResource(data.account, [conversation?.running], {
    recent: Boolean(conversation),
  })
  useEffect(() => {
    if (!account.value) return
    const timers = [setTimeout(() => data.account.load(), timeToChange(account.value))]
    if (conversation?.running)
      timers.push(setTimeout(() => data.account.load({ recent: true }), TURN_POLL_MS))
    return () => timers.forEach(clearTimeout)
  }, [account])
  return account
}

/**
 * Changes when another account comes into use, and with it other models and quota.
 * @param {Account | undefined} account
 */
export function identityKey(account) {
  return JSON.stringify(account?.identity ?? null)
}

/**
 * A browser allows a new tab only during the click. The App allows none, and passes an address on
 * to the system's browser.
 * @param {Promise<string | undefined>} address
 */
async function openWhenKnown(address) {
  const tab = window.open('about:blank', '_blank')
  if (tab) tab.opener = null
  const url = await address.catch((error) => {
    tab?.close()
    throw error
  })
  if (!url) tab?.close()
  else if (tab) tab.location.href = url
  else window.open(url, '_blank', 'noopener,noreferrer')
}

/** @param {{account: Account}} props */
export function SignIn({ account: { identity, login, loginFailure } }) {
  const { data, t } = usePage()
  const { run, busy, failure } = useAction()
  const { method: only, workspace } = useResource(data.settings).value?.login ?? {}
  /** @param {'browser' | 'device'} method */
  async function start(method) {
    const account = await data.call('login.start', { method })
    data.account.set(account)
    return account.login?.url
  }
  const byBrowser = () => run(() => openWhenKnown(start('browser')))
  const byCode = () => run(() => start('device'))
  const cancel = () => run(async () => data.account.set(await data.call('login.cancel')))

  const title = t(identity.kind === 'expired' ? 'login-expired' : 'login-title')
  if (only === 'api') return h(Row, { title, detail: t('login-only-key') })
  if (!login) {
    return h(
      Row,
      {
        title,
        detail: workspace ? t('login-only-workspace', { workspace }) : t('login-detail'),
        failure: failure ?? loginFailure,
      },
      h(Action, { busy, primary: true, onClick: byBrowser }, t('login-browser')),
      h(Action, { busy, onClick: byCode }, t('login-device')),
    )
  }
  const { url, userCode: code } = login
  const link = { href: url, target: '_blank', rel: 'noreferrer', className: 'dcx-link' }
  return h(
    Row,
    {
      title: code ? h('code', { className: 'dcx-code' }, code) : t('login-waiting'),
      detail: [
        t(code ? 'login-enter-code' : 'login-follow'),
        ' ',
        h('a', { ...link, key: 'link' }, code ? url : t('login-open')),
      ],
      failure,
    },
    h(CopyButton, { text: code ?? url, label: t(code ? 'copy-code' : 'copy-link') }),
    h(Action, { busy, onClick: cancel }, t('login-cancel')),
  )
}

/** @param {{account: Loaded<Account>}} props */
export function AccountRow({ account: { value: account, failure: unread } }) {
  const { data, t } = usePage()
  const { run, busy, failure } = useAction()
  const { value: roster } = useResource(data.accounts)
  if (!account) return h(Row, { title: t(unread ? 'account-unknown' : 'loading'), failure: unread })
  if (!isSignedIn(account)) return h(SignIn, { account })
  const { identity } = account
  if (identity.kind === 'provider')
    return h(Row, { title: t('account-custom'), detail: t('account-custom-detail') })

  const chatGpt = identity.kind === 'chatgpt' ? identity : undefined
  const isShared = roster?.accounts.every(({ inUse, shared }) => inUse === shared)

  const signOut = () => run(async () => data.account.set(await data.call('logout')))
  return h(
    Row,
    {
      title: chatGpt?.email ?? t(chatGpt ? 'account-signedIn' : 'account-key'),
      detail: [chatGpt && `ChatGPT ${chatGpt.planName}`.trim(), isShared && t('account-shared')]
        .filter(Boolean)
        .join(' · '),
      failure: failure ?? unread,
    },
    h(Action, { busy, onClick: signOut }, t('account-signOut')),
  )
}
