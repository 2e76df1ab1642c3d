// DSH's default model and default preset, while they are ours.
//
// DSH saves both in the profile, where they would outlive the plugin and break every new session.
// So such a choice is kept in our store, and laid over DSH's own for as long as the plugin runs.
import { hash } from 'node:crypto'
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { refusal } from './failure.js'
import { stateFile } from './state-file.js'

/** @import { Context, Host, Route } from './types.js' */

const MODEL_ROW = 'agent-default-model'
const PRESET_ROW = 'agent-preset-registry'

/** A new session waits for the setting. */
const SETTING_PATIENCE_MS = 2000

/**
 * @param {Context} ctx
 * @param {Host} host
 * @param {object} router
 * @param {string | null} router.model The setting "Model for new sessions" at boot.
 * @param {(route: Route | undefined) => boolean} router.isOurs
 * @param {(route: Route) => boolean} router.isForOneSession Whether a choice leaves the default alone.
 */
export function defaultModel(ctx, host, { model, isOurs, isForOneSession }) {
  /** @returns {Route} */
  const current = () => ctx.get('agentDefaultModel')?.currentSelection()
  let stored = current

  async function readSetting() {
    const before = model
    const signal = AbortSignal.timeout(SETTING_PATIENCE_MS)
    model = await host.sidecar.call('settings', {}, { signal }).then(
      (settings) => settings.model,
      () => before,
    )
    if (model !== before) host.sidecar.emit('models')
  }

  // Only where a page chooses models: a row written for `headless` means what it says.
  ctx.inject(['agentDefaultModel', 'configEditor', 'sessionController'], (scope) => {
    const service = scope.get('agentDefaultModel')
    const save = service.saveSelection.bind(service)
    stored = service.currentSelection.bind(service)
    const choice = keptChoice(scope, host, 'model', stored)
    override(scope, service, 'currentSelection', {
      value() {
        const route = isOurs(choice.get()) ? choice.get() : stored()
        const isOutranked = isOurs(route) && model && model !== route.model
        return isOutranked ? { provider: route.provider, model } : { ...route }
      },
    })
    override(scope, service, 'saveSelection', {
      /** @param {Route} route */
      async value(route) {
        if (isForOneSession(route) || (isOurs(route) && layersOf(scope, MODEL_ROW).isFixed)) return
        if (choice.set(isOurs(route) ? route : undefined)) host.sidecar.emit('models')
        if (!isOurs(route)) await save(route)
      },
    })
    scope.on('agent/created', () => (isOurs(current()) ? readSetting() : undefined))
  })
  host.sidecar.on('models', readSetting)

  return {
    current,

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
 * A choice of this profile's user. It lapses once the value beneath it is changed in another way.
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
    get: () => (isDeepStrictEqual(kept.over, beneath()) ? kept.chosen : undefined),

    /**
     * Returns whether that is a change.
     * @param {unknown} chosen
     */
    set(chosen) {
      const next = chosen ? { chosen, over: beneath() } : {}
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

/**
 * DSH has no hook for its defaults, so a member of its service is shadowed until `ctx` ends.
 * @param {Context} ctx
 * @param {object} service
 * @param {string} name
 * @param {PropertyDescriptor} member
 */
function override(ctx, service, name, member) {
  ctx.effect(() => {
    const before = Object.getOwnPropertyDescriptor(service, name)
    Object.defineProperty(service, name, { configurable: true, ...member })
    return () =>
      before ? Object.defineProperty(service, name, before) : Reflect.deleteProperty(service, name)
  })
}
