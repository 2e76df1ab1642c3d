// DSH's default model and default preset, while they are ours.
//
// DSH saves both in the profile, where they would outlive the plugin and break every new session.
// So such a choice is kept in our store, and laid over DSH's own for as long as the plugin runs.
import { hash } from 'node:crypto'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import { refusal } from './failure.js'
import { override } from './override.js'
import { stateFile } from './state-file.js'

/** @import { Context, Host, Route } from './types.js' */

const MODEL_ROW = 'agent-default-model'
const PRESET_ROW = 'agent-preset-registry'
const ACP_ROW = 'acp'

/** A new session waits this long for the name of Codex's first model. */
const LIST_PATIENCE_MS = 5000

/**
 * @param {Context} ctx
 * @param {Host} host
 * @param {object} router
 * @param {string} router.provider That of the session route.
 * @param {(route: Route | undefined) => boolean} router.isOurs
 * @param {(route: Route) => boolean} router.isForOneSession Whether a choice leaves the default alone.
 */
export function defaultModel(ctx, host, { provider, isOurs, isForOneSession }) {
  /** @returns {Route} */
  const current = () => ctx.get('agentDefaultModel')?.currentSelection()
  let stored = current

  /** @type {ReturnType<typeof keptChoice> | undefined} Only where a page chooses models. */
  let choice

  /** Codex's first model, while the setting `default` is on. */
  const bySetting = () =>
    host.live.now.default
      ? { provider, model: host.live.now.model ?? host.models.guessFirst('session') }
      : undefined

  function inForce() {
    const route = isOurs(choice?.get()) ? choice?.get() : stored()
    if (!isOurs(route)) return bySetting() ?? { ...route }
    // A row written for `headless` means what it says.
    const model = choice && host.live.now.model
    return model && model !== route.model ? { provider: route.provider, model } : { ...route }
  }

  async function awaitFirstModel() {
    if (!host.live.now.default || host.live.now.model) return
    const listing = host.models.find('session', host.models.guessFirst('session')).catch(() => {})
    await Promise.race([listing, sleep(LIST_PATIENCE_MS, undefined, { ref: false })])
  }

  let announced = host.live.now
  async function follow() {
    const now = await host.live.refresh()
    const hasChanged = now.model !== announced.model || now.default !== announced.default
    announced = now
    if (hasChanged) return void host.sidecar.emit('models')
    await awaitFirstModel()
    if (now.default) ctx.emit('llm/adapters-updated')
  }

  ctx.inject(['agentDefaultModel'], (scope) => {
    const service = scope.get('agentDefaultModel')
    stored = service.currentSelection.bind(service)
    override(scope, service, 'currentSelection', { value: inForce })
  })
  ctx.inject(['agentDefaultModel', 'configEditor', 'sessionController'], (scope) => {
    const service = scope.get('agentDefaultModel')
    const save = service.saveSelection.bind(service)
    const kept = keptChoice(scope, host, 'model', () => stored())
    scope.effect(() => {
      choice = kept
      return () => (choice = undefined)
    })
    override(scope, service, 'saveSelection', {
      /** @param {Route} route */
      async value(route) {
        if (isForOneSession(route) || (isOurs(route) && layersOf(scope, MODEL_ROW).isFixed)) return
        // Another provider is then chosen for one session, and DSH's own default stays for later.
        if (host.live.now.default && !isOurs(route)) return
        if (kept.set(isOurs(route) ? route : undefined)) host.sidecar.emit('models')
        if (!isOurs(route)) await save(route)
      },
    })
    scope.on('agent/created', () => (isOurs(current()) ? follow() : undefined))
  })
  // ACP ignores DSH's default, and reads its own row for each new session.
  const acp = [...(ctx.get('loader')?.entries() ?? [])].find((row) => row.options.id === ACP_ROW)
  if (acp?.fiber?.config && !isOurs(acp.fiber.config)) {
    const own = { ...acp.fiber.config }
    for (const key of /** @type {const} */ (['provider', 'model'])) {
      override(ctx, acp.fiber.config, key, { get: () => (bySetting() ?? own)[key] })
    }
  }
  host.sidecar.on('models', follow)

  return {
    current,
    ready: awaitFirstModel(),

    /**
     * DSH's default without Codex. Where the profile itself names Codex, it is the nearest to that.
     * @returns {Promise<Route>}
     */
    async earlier() {
      if (!isOurs(stored())) return stored()
      const { inherited } = layersOf(ctx, MODEL_ROW)
      if (inherited?.provider && !isOurs(inherited)) return inherited
      for (const { id: provider } of ctx.llm.listProviders()) {
        if (isOurs({ provider, model: '' })) continue
        const [first] = await ctx.llm.listModels(provider).catch(() => [])
        if (first) return { provider, model: first.id }
      }
      throw refusal('only-codex')
    },
  }
}

/**
 * @param {Context} ctx One that lasts as long as the preset is offered.
 * @param {Host} host
 * @param {string} id The preset's.
 */
export function defaultPreset(ctx, host, id) {
  ctx.inject(['configEditor'], (scope) => {
    const [presets, editor] = [scope.get('agentPresets'), scope.get('configEditor')]
    const stored = () => Reflect.get(Object.getPrototypeOf(presets), 'defaultId', presets)
    const choice = keptChoice(scope, host, 'preset', stored)
    const edit = editor.edit.bind(editor)

    /**
     * @param {{options: {id: string}}} row
     * @param {(current: any, inherited: any) => any} change
     */
    async function editKeepingOurs(row, change) {
      if (row.options.id !== PRESET_ROW) return edit(row, change)
      let isOurs = false
      /** @type {typeof change} */
      const withoutOurs = (current, inherited) => {
        const next = change(current, inherited)
        isOurs = next.selectedDefault === id
        return [next, current].find(({ selectedDefault }) => selectedDefault !== id) ?? inherited
      }
      await edit(row, withoutOurs)
      choice.set(isOurs ? id : undefined)
    }

    override(scope, presets, 'defaultId', { get: () => (choice.get() === id ? id : stored()) })
    override(scope, editor, 'edit', { value: editKeepingOurs })
    // The profile may name the preset already, by an edit made without us.
    scope
      .get('loader')
      .await()
      .then(() => stored() === id && editKeepingOurs(layersOf(scope, PRESET_ROW).entry, (it) => it))
      .catch((/** @type {Error} */ error) => ctx.logger.warn(`the default preset: ${error}`))
  })
}

/**
 * A choice of this profile's user. It lapses once the value beneath it is changed in another way,
 * and with the setting `default` if it was made under that.
 * @param {Context} ctx
 * @param {Host} host
 * @param {'model' | 'preset'} name
 * @param {() => unknown} beneath
 */
function keptChoice(ctx, host, name, beneath) {
  const profile = hash('sha256', ctx.get('profileContext').dir).slice(0, 16)
  const file = stateFile(join(host.installation.store, 'defaults', `${profile}-${name}.json`))
  let kept = file.read()
  return {
    get() {
      const hasLapsed =
        !isDeepStrictEqual(kept.over, beneath()) || (kept.whileDefault && !host.live.now.default)
      return hasLapsed ? undefined : kept.chosen
    },

    /**
     * Returns whether that is a change.
     * @param {unknown} chosen
     */
    set(chosen) {
      const next = chosen
        ? { chosen, over: beneath(), ...(host.live.now.default && { whileDefault: true }) }
        : {}
      if (isDeepStrictEqual(next, kept)) return false
      file.write(next)
      kept = next
      return true
    },
  }
}

/**
 * A row's configuration below the profile, and whether a layer above the profile fixes it.
 * @param {Context} ctx
 * @param {string} id
 */
function layersOf(ctx, id) {
  /** @type {{entry: any, inherited: any, override: object}[]} */
  const rows = ctx.get('configEditor')?.configuration() ?? []
  const { entry, inherited, override = {} } = rows.find((row) => row.entry.options.id === id) ?? {}
  const upToProfile = Object.keys(override).length > 0 ? override : inherited
  return { entry, inherited, isFixed: !isDeepStrictEqual(entry?.options.config, upToProfile) }
}
