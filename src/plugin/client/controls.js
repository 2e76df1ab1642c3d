// Small controls that DSH 0.1 lacks. Its icons changed names in 0.2, so these are drawn here.
import { createElement as h, useEffect, useRef, useState } from 'react'
import { Button, Menu } from '@deepseek-ai/dsh-client-ui-primitives'
import { useAction } from './data.js'
import { usePage } from './page.js'

const ICONS = {
  codex: 'M8 1.5 13.6 4.75v6.5L8 14.5l-5.6-3.25v-6.5ZM5.4 6.2 7 8 5.4 9.8M8.6 9.9h2.1',
  mode: 'm2 4.5 1.5 1.5L6 3.25M8.5 4.75H14M2 10.75l1.5 1.5L6 9.5M8.5 11H14',
  fast: 'M9 1.75 3.5 9h4L7 14.25 12.5 7h-4Z',
  image: 'M2.25 3.25h11.5v9.5H2.25ZM2.5 11l3.25-3.25 2.75 2.75 1.75-1.75 3.25 3.25M10.5 5.9h.01',
  command: 'M2.25 3.25h11.5v9.5H2.25ZM5 6.4 6.7 8 5 9.6M8.5 9.7H11',
  edit: 'm2.75 13.25.6-2.9 7.5-7.5 2.3 2.3-7.5 7.5ZM9.4 4.3l2.3 2.3',
  lock: 'M3.75 7.25h8.5v6h-8.5ZM5.5 7.25V5.25a2.5 2.5 0 0 1 5 0v2',
  chevron: 'm4.5 6.5 3.5 3.5 3.5-3.5',
}

/** @param {{name: keyof typeof ICONS, size?: number}} props */
export function Icon({ name, size = 14 }) {
  const box = { width: size, height: size, viewBox: '0 0 16 16' }
  return h(
    'svg',
    { ...box, className: 'dcx-icon', 'aria-hidden': true },
    h('path', { d: ICONS[name] }),
  )
}

/**
 * The look of a switch, for a button whose `aria-checked` it follows.
 */
export function Track() {
  return h('span', { className: 'dcx-track', 'aria-hidden': true })
}

/**
 * @param {{label: string, on: boolean, onChange(on: boolean): void, disabled?: boolean,
 *   busy?: boolean, title?: string, children?: Child}} props
 */
export function Switch({ label, on, onChange, disabled, busy, title, children }) {
  const state = {
    role: 'switch',
    'aria-checked': on,
    'aria-label': label,
    'aria-busy': busy,
    disabled,
    title,
  }
  return h(
    'button',
    { ...state, type: 'button', className: 'dcx-switch', onClick: () => onChange(!on) },
    children,
    h(Track, null),
  )
}

/**
 * @param {{label: string, value: SettingValue, options: [SettingValue, string][],
 *   unlisted: string, onChange(value: SettingValue): void, disabled: boolean}} props
 */
export function Select({ label, value, options, unlisted, onChange, disabled }) {
  const [open, setOpen] = useState(false)
  const button = useRef(/** @type {HTMLElement | null} */ (null))
  const chosen = options.findIndex(([option]) => option === value)
  const text = options[chosen]?.[1] ?? unlisted
  const anchor = h(
    'button',
    {
      ref: button,
      type: 'button',
      className: 'dcx-select',
      disabled,
      'aria-label': `${label}: ${text}`,
      'aria-haspopup': 'menu',
      'aria-expanded': open,
      onClick: () => setOpen(!open),
    },
    h('span', null, text),
    h(Icon, { name: disabled ? 'lock' : 'chevron' }),
  )
  return h(Menu, {
    open,
    anchor,
    align: 'end',
    dense: true,
    items: options.map(([, name], index) => ({ id: String(index), label: name })),
    selectedId: String(chosen),
    onClose: () => setOpen(false),
    onSelect(id) {
      setOpen(false)
      button.current?.focus()
      onChange(options[Number(id)][0])
    },
  })
}

/** @param {{onClick(): void, busy?: boolean, primary?: boolean, children?: Child}} props */
export function Action({ onClick, busy = false, primary = false, children }) {
  // Not `disabled`, which would drop the keyboard's focus.
  const variant = primary ? 'primary' : 'outline'
  return h(
    Button,
    { variant, size: 'sm', className: 'dcx-action', 'aria-busy': busy, onClick },
    children,
  )
}

/** @param {{text: string, label: string}} props */
export function CopyButton({ text, label }) {
  const { t } = usePage()
  const { run, busy, failure } = useAction()
  const [copied, setCopied] = useState(false)
  useEffect(() => {
    if (!copied) return
    const timer = setTimeout(() => setCopied(false), 2000)
    return () => clearTimeout(timer)
  }, [copied])
  const copy = async () => {
    await navigator.clipboard.writeText(text)
    setCopied(true)
  }
  const caption = failure ? t('copy-failed') : copied ? t('copy-done') : label
  return h(Action, { busy, onClick: () => run(copy) }, caption)
}

/** @param {{failure: Failure | null | undefined}} props */
export function Problem({ failure }) {
  const { ctx } = usePage()
  if (!failure) return null
  const message = failure.translations?.[ctx.locale.getLocale().active] ?? failure.message
  return h('div', { className: 'dcx-problem', role: 'alert' }, message)
}

/**
 * A line of the settings page, with its controls as children.
 * @param {{title: Child, detail?: Child, failure?: Failure | null, children?: Child}} props
 */
export function Row({ title, detail, failure, children }) {
  return h(
    'div',
    { className: 'dcx-row' },
    h(
      'div',
      { className: 'dcx-row-text' },
      h('div', { className: 'dcx-title' }, title),
      detail && h('div', { className: 'dcx-detail' }, detail),
      h(Problem, { failure }),
    ),
    children && h('div', { className: 'dcx-row-controls' }, children),
  )
}

/** @param {{title: string, children?: Child}} props */
export function Section({ title, children }) {
  return h('section', { 'aria-label': title }, h('h3', null, title), children)
}
