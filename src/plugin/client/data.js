// What the page knows of the host half. DSH pushes no plugin's own events, so views ask again when
// they appear and when the window regains focus.
import { useEffect, useMemo, useRef, useState, useSyncExternalStore } from 'react'
import { post } from './generations.js'
import { usePage } from './page.js'

const FRESH_MS = 60_000

/** @param {ClientContext} ctx */
export function createData(ctx) {
  /**
   * @template {keyof Replies} Method
   * @param {Method} method
   * @param {object} [params]
   * @returns {Promise<Replies[Method]>}
   */
  async function call(method, params = {}) {
    const outcome = await post(ctx, { method, params, language: ctx.locale.getLocale().active })
    const { value, failure } = outcome.ok ? outcome.value : { failure: outcome.error }
    if (failure) throw Object.assign(new Error(), failure)
    return /** @type {Replies[Method]} */ (value)
  }

  return {
    call,
    state: createResource(() => call('state')),
    account: createResource(
      (params) => call('account', params),
      (account) => isSignedIn(account),
    ),
    codex: createResource((params) => call('codex', params)),
    accounts: createResource(() => call('accounts', { action: 'list' })),
    models: createResource(() => call('models')),
    settings: createResource(() => call('settings')),
    health: createResource(
      () => call('health'),
      ({ checks }) => checks.every((it) => !it.failure),
    ),
    update: createResource(() => call('update.status')),
  }
}

/**
 * @template Value
 * @param {(params?: object) => Promise<Value>} fetchValue
 * @param {(value: Value) => boolean} [keeps] Whether a value is too costly to ask for on each focus.
 * @returns {Resource<Value>}
 */
function createResource(fetchValue, keeps) {
  /** @type {Set<() => void>} */
  const listeners = new Set()
  /** @type {Loaded<Value>} */
  let snapshot = {}
  let asked = 0
  let shown = 0
  let shownAt = 0

  /**
   * A slow answer must not replace a newer one.
   * @param {number} turn
   * @param {Loaded<Value>} next
   */
  function publish(turn, next) {
    if (turn < shown) return
    shown = turn
    shownAt = Date.now()
    snapshot = next
    for (const listener of listeners) listener()
  }

  /** @param {object} [params] */
  async function load(params) {
    const turn = ++asked
    try {
      publish(turn, { value: await fetchValue(params) })
    } catch (error) {
      publish(turn, { value: snapshot.value, failure: asFailure(error) })
    }
  }

  return {
    load,
    getSnapshot: () => snapshot,
    subscribe(listener) {
      listeners.add(listener)
      return () => void listeners.delete(listener)
    },
    set: (value) => publish(++asked, { value }),
    refresh: () => void (listeners.size > 0 && load()),
    freshen() {
      const { value, failure } = snapshot
      const kept = value && !failure && keeps?.(value) && Date.now() - shownAt < FRESH_MS
      if (!kept) void load()
    },
  }
}

/**
 * @param {unknown} error
 * @returns {Failure}
 */
function asFailure(error) {
  return error instanceof Error ? error : { message: String(error) }
}

/**
 * Loads a resource when the view appears, on focus, and whenever one of `inputs` changes.
 * @template Value
 * @param {Resource<Value>} resource
 * @param {unknown[]} [inputs]
 * @param {object} [params] For all but the loads on focus.
 */
export function useResource(resource, inputs = [], params) {
  useEffect(() => {
    void resource.load(params)
    const reload = () => resource.freshen()
    window.addEventListener('focus', reload)
    return () => window.removeEventListener('focus', reload)
  }, inputs)
  return useSyncExternalStore(resource.subscribe, resource.getSnapshot)
}

/**
 * Runs what a control does, and keeps the last failure for display.
 * @param {{overtakes?: boolean}} [options] Whether an action may begin before the last has ended.
 */
export function useAction({ overtakes = false } = {}) {
  const [busy, setBusy] = useState(false)
  const latest = useRef(0)
  const [failure, setFailure] = useState(/** @type {Failure | undefined} */ (undefined))

  /** @param {() => Promise<unknown>} action */
  async function run(action) {
    if (busy && !overtakes) return
    const turn = ++latest.current
    setBusy(true)
    setFailure(undefined)
    const failed = await action().then(() => undefined, asFailure)
    if (turn !== latest.current) return
    setFailure(failed)
    setBusy(false)
  }
  return { busy, failure, run }
}

/**
 * One of the settings that the page may change.
 * @param {string} key
 */
export function useSetting(key) {
  const { data } = usePage()
  const { value } = useSyncExternalStore(data.settings.subscribe, data.settings.getSnapshot)
  const { run, busy, failure } = useAction()
  return {
    busy,
    value: value?.values[key] ?? null,
    locked: value?.locked.includes(key) ?? false,
    failure,
    /** @param {SettingValue} next */
    set: (next) =>
      run(async () => data.settings.set(await data.call('settings.set', { key, value: next }))),
  }
}

/** @param {Account} account */
export function isSignedIn({ identity }) {
  return identity.kind !== 'signed-out' && identity.kind !== 'expired'
}

/**
 * A conversation's Fast switch, and what it starts at. With an empty `sessionId`, only the latter.
 * @param {string} sessionId
 * @param {unknown[]} inputs What the start depends on.
 */
export function useFast(sessionId, inputs) {
  const { data } = usePage()
  const resource = useMemo(
    () => createResource(() => data.call('fast', { sessionId })),
    [sessionId],
  )
  const { value } = useResource(resource, [resource, ...inputs])
  const { run, failure } = useAction()
  /** @param {boolean} on */
  const set = (on) => run(async () => resource.set(await data.call('fast', { sessionId, on })))
  return { ...value, failure, set }
}
