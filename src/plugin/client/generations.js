// Everything in which DSH 0.1's page differs from 0.2's.
import { useEffect, useMemo, useState } from 'react'
import { PACKAGE, usePage } from './page.js'

/** The slots that can hold the settings page, best first. */
export const SETTINGS_SLOTS = [
  { name: 'plugins.bundle.config', key: PACKAGE },
  { name: 'settings.plugins.tab', id: PACKAGE, order: 50 },
  { name: 'settings.section', id: PACKAGE, order: 50 },
]

/**
 * 0.1 has none of the cards that our rows are made of, and shows each call in its own plain way.
 * @param {ClientContext} ctx
 */
export function hasCards({ connection }) {
  return !connection.api
}

/**
 * 0.1 gives a plugin a channel of its own; 0.2 gives it one path under `/api`.
 * @param {ClientContext} ctx
 * @param {object} request
 */
export function post({ connection }, request) {
  return connection.api
    ? connection.rpc.call('/dsh-codex', 'call', request)
    : connection.rpc.call('/api', 'dsh-codex', request)
}

/**
 * 0.1 passes on no event of the host's.
 * @param {ClientContext} ctx
 * @param {string[]} events
 * @param {() => void} listener
 */
export function onHostEvents(ctx, events, listener) {
  if (ctx.connection.api) return
  ctx.inject(['remote'], (scope) => {
    for (const event of events) scope.effect(() => scope.remote.$on(event, listener))
  })
}

/**
 * The route that DSH's model picker shows for a session, and a way to make both read it again.
 * @param {SessionProps} props
 * @param {Route | undefined} defaultRoute
 * @returns {[Route | undefined, () => Promise<void>]}
 */
export function useRoute({ sessionId, useProjection }, defaultRoute) {
  const { ctx } = usePage()
  const { api } = ctx.connection
  const projected = useProjection('modelSelection')
  const [listed, setListed] = useState(/** @type {Route | null} */ (null))
  // Not on 0.2, where a directory first asked for by us would be bound to our services, and fail.
  const directory = useMemo(
    () => api && ctx.get('modelDirectories')?.directoryFor(sessionId),
    [sessionId],
  )

  async function reload() {
    try {
      if (directory) return void (await directory.load())
      const reply = await api?.sessions.models({ sessionId })
      if (reply?.result.ok) setListed(reply.result.value.current)
    } catch {
      // A subagent's session has no model choice; the model picker reports any other failure.
    }
  }

  useEffect(() => {
    const follow = () => setListed(directory?.store.getSnapshot().current ?? null)
    follow()
    if (!directory) void reload()
    return directory?.store.subscribe(follow)
  }, [directory, sessionId])
  return [api ? (listed ?? undefined) : (projected?.next ?? defaultRoute), reload]
}

/**
 * The row of composer tools that holds `seat`, our entry in `conversation.input.left`.
 * @param {Element} seat
 */
export function toolRow(seat) {
  return seat.closest('[data-slot]')?.parentElement ?? null
}

/**
 * The permission menu's button. It has a slot in 0.2; in 0.1 it is the only built-in button in the
 * group to the left of ours.
 * @param {Element} seat
 */
export function permissionTrigger(seat) {
  const group = seat.closest('[data-slot]')?.previousElementSibling
  return (
    toolRow(seat)?.querySelector('[data-slot="conversation.input.permission"] button') ??
    group?.querySelector(':scope > span > button[aria-label]') ??
    null
  )
}
