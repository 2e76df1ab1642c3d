// What the page knows of the host half. DSH pushes no plugin's own events, so views ask again when
// they appear and when the window regains focus.
import { useEffect, useRef, useState, useSyncExternalStore } from 'react'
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
      () => call('account'),
      (account) => isSignedIn(account),
    ),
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
 * @param {() => Promise<Value>} fetchValue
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

  async function load() {
    const turn = ++asked
    try {
      publish(turn, { value: await fetchValue() })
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
 */
export function useResource(resource, inputs = []) {
  useEffect(() => {
    void resource.load()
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
  const { run, failure } = useAction()
  return {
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
  return identity.kind !== 'signed-out'
}
