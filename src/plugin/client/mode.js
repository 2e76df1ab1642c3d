// Codex mode's switch. DSH has no hook for a row in the permission menu, so one is placed there
// when the menu opens; if the menu cannot be found, a switch beside the control serves.
import { createElement as h, useLayoutEffect, useRef, useState } from 'react'
import { createPortal } from 'react-dom'
import { Icon, Problem, Switch, Track } from './controls.js'
import { useAction, useResource } from './data.js'
import { permissionTrigger, toolRow } from './generations.js'
import { usePage } from './page.js'

export function useMode() {
  const { data } = usePage()
  const { value: state } = useResource(data.state)
  const { run, failure } = useAction()
  return {
    known: typeof state?.mode === 'boolean',
    on: state?.mode === true,
    failure,
    /** @param {boolean} on */
    set: (on) => run(async () => data.state.set(await data.call('mode.set', { on }))),
  }
}

/**
 * Follows the permission control beside `seat`. `place` is our node in its open menu.
 * @param {{current: Element | null}} seat
 */
function usePermissionMenu(seat) {
  const { data } = usePage()
  const [hasTrigger, setHasTrigger] = useState(true)
  const [menuMissed, setMenuMissed] = useState(false)
  const [place, setPlace] = useState(/** @type {{node: Element, look: string} | null} */ (null))

  useLayoutEffect(() => {
    const own = seat.current
    if (!own) return
    const node = document.createElement('div')
    const menus = () => [...document.querySelectorAll('[role="menu"]')]
    let frame = 0

    /** @param {Event} event */
    const onClick = (event) => {
      const trigger = permissionTrigger(own)
      if (!trigger || !event.composedPath().includes(trigger) || node.isConnected) return
      // 0.2 draws the menu far from its button, so it is known by being new.
      const before = menus()
      frame = requestAnimationFrame(() => {
        const menu = menus().find((it) => !before.includes(it))
        const rows = [...(menu?.querySelectorAll('[role="menuitem"]') ?? [])]
        setMenuMissed(rows.length === 0)
        if (!menu || rows.length === 0) return
        menu.prepend(node)
        // The plainest row's classes give ours the host's own geometry.
        const [look] = rows.map((row) => row.className).sort((a, b) => a.length - b.length)
        setPlace({ node, look })
        void data.state.load()
      })
    }

    const check = () => setHasTrigger(permissionTrigger(own) !== null)
    const observer = new MutationObserver(check)
    observer.observe(toolRow(own) ?? own, { childList: true, subtree: true })
    check()
    document.addEventListener('click', onClick, true)
    return () => {
      document.removeEventListener('click', onClick, true)
      observer.disconnect()
      cancelAnimationFrame(frame)
      node.remove()
    }
  }, [])

  // A floating menu measured itself before it had our row, and does so again on a resize.
  useLayoutEffect(() => void (place && window.dispatchEvent(new Event('resize'))), [place])
  return { found: hasTrigger && !menuMissed, place }
}

/**
 * The mode does not reach a subagent, so its composer shows nothing of it.
 * @param {Pick<SessionProps, 'useSession'>} props
 */
export function ModeControl({ useSession }) {
  return useSession(({ subagent }) => Boolean(subagent)) ? null : h(ModeSwitch, null)
}

function ModeSwitch() {
  const { t } = usePage()
  const seat = useRef(/** @type {Element | null} */ (null))
  const { found, place } = usePermissionMenu(seat)
  const { known, on, set, failure } = useMode()
  const title = failure?.message ?? t('mode-detail')

  const badge = h(
    'span',
    { className: 'dcx-mode-badge', 'data-on': on, 'aria-hidden': !on, title },
    h('span', null, h(Icon, { name: 'mode' }), h('span', null, t('mode-title'))),
  )
  const fallback = h(Switch, { label: t('mode-title'), title, on, onChange: set }, t('mode-title'))
  const item = { type: 'button', role: 'menuitemcheckbox', 'aria-checked': on, title }
  const menuRow = h(
    'div',
    { className: 'dcx dcx-mode-row' },
    h(
      'button',
      { ...item, className: place?.look, onClick: () => set(!on) },
      h(Icon, { name: 'mode', size: 16 }),
      h('span', { className: 'dcx-grow' }, t('mode-title')),
      h(Track, null),
    ),
    h(Problem, { failure }),
    h('div', { role: 'separator' }),
  )
  return h(
    'span',
    { ref: seat, className: 'dcx dcx-mode' },
    known && (found ? badge : fallback),
    known && place && createPortal(menuRow, place.node),
  )
}
