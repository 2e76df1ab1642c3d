// The user's named accounts: add, switch, rename and remove.
import { Fragment, createElement as h, useState } from 'react'
import { Action, Row } from './controls.js'
import { useAction, useResource } from './data.js'
import { usePage } from './page.js'

/** Each row shows the failure of its own change. */
function useChange() {
  const { data } = usePage()
  const { run, busy, failure } = useAction()
  /**
   * @param {{action: string, name: string, to?: string}} params
   * @param {() => void} [then]
   */
  const change = (params, then) =>
    run(async () => {
      data.accounts.set(await data.call('accounts', params))
      then?.()
      await data.account.load()
    })
  return { change, busy, failure }
}

export function AccountList() {
  const { data, t } = usePage()
  const { value: roster, failure: unread } = useResource(data.accounts)
  const { change, busy, failure } = useChange()
  const [isAdding, setAdding] = useState(false)
  if (!roster) return unread && h(Row, { title: t('accounts-title'), failure: unread })
  const { accounts, locked } = roster
  const close = () => setAdding(false)
  const control = isAdding
    ? h(NameForm, {
        busy,
        label: t('accounts-create'),
        close,
        submit: (name) => change({ action: 'add', name }, close),
      })
    : h(Action, { onClick: () => setAdding(true) }, t('accounts-add'))
  const hasChoice = accounts.length > 1 || !accounts[0].inUse
  return h(
    Fragment,
    null,
    h(
      Row,
      { title: t('accounts-title'), detail: t(locked ? 'locked' : 'accounts-detail'), failure },
      !locked && control,
    ),
    hasChoice && accounts.map((account) => h(Entry, { key: account.name, account, locked })),
  )
}

/** @param {{account: Roster['accounts'][number], locked: boolean}} props */
function Entry({ account: { name, inUse, shared }, locked }) {
  const { t } = usePage()
  const { change, busy, failure } = useChange()
  const [step, setStep] = useState(/** @type {'rename' | 'remove' | null} */ (null))
  const close = () => setStep(null)
  /** @type {(word: Word, onClick: () => void) => Child} */
  const button = (word, onClick) => h(Action, { key: word, busy, onClick }, t(word))
  const controls = {
    rename: h(NameForm, {
      busy,
      name,
      label: t('accounts-save'),
      close,
      submit: (to) => change({ action: 'rename', name, to }, close),
    }),
    remove: [
      button('accounts-confirm', () => change({ action: 'remove', name })),
      button('login-cancel', close),
    ],
    none: [
      !inUse && !locked && button('accounts-use', () => change({ action: 'use', name })),
      button('accounts-rename', () => setStep('rename')),
      !inUse && !shared && button('accounts-remove', () => setStep('remove')),
    ],
  }[step ?? 'none']
  const detail = [inUse && t('accounts-in-use'), shared && t('accounts-shared')]
    .filter(Boolean)
    .join(' · ')
  return h(
    'div',
    { className: 'dcx-entry', role: 'group', 'aria-label': name },
    h(Row, { title: name, detail, failure }, controls),
  )
}

/** @param {{name?: string, label: string, busy: boolean, submit(name: string): void, close(): void}} props */
function NameForm({ name = '', label, busy, submit, close }) {
  const { t } = usePage()
  const [text, setText] = useState(name)
  const field = {
    className: 'dcx-field',
    value: text,
    autoFocus: true,
    'aria-label': t('accounts-name'),
    placeholder: t('accounts-example'),
    onChange: (/** @type {{target: HTMLInputElement}} */ { target }) => setText(target.value),
    /** @param {KeyboardEvent} event Enter also ends a word in a Chinese input method. */
    onKeyDown: (event) => void (event.key === 'Enter' && event.keyCode !== 229 && submit(text)),
  }
  return h(
    Fragment,
    null,
    h('input', field),
    h(Action, { busy, primary: true, onClick: () => submit(text) }, label),
    h(Action, { onClick: close }, t('login-cancel')),
  )
}
