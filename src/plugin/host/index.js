// The plugin's host half. Nothing here may stop DSH from booting: a feature that fails is logged
// and left out, and a bad setting is reported by the requests that it affects.
import { readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { channel } from './channel.js'
import { withoutProjectVariables } from './environment.js'
import { Locale } from './language.js'
import { codexMode } from './mode/index.js'
import { modelsPage, rowSchema } from './models-page.js'
import { Models } from './models.js'
import { relayRoute } from './relay/index.js'
import { sessionRoute } from './session-route.js'
import { Sidecar } from './sidecar.js'

/** @import { Context, Host, Settings } from './types.js' */

export const name = 'dsh-codex-setup'
export const inject = ['llm']
export const Config = await rowSchema()

/** @type {((ctx: Context, host: Host) => unknown)[]} */
const features = [sessionRoute, relayRoute, modelsPage, codexMode, channel]

/** DSH's boot waits for the settings, since they name our provider. */
const SETTINGS_PATIENCE_MS = 5000

/**
 * @param {Context} ctx
 * @param {unknown} config
 */
export async function apply(ctx, config) {
  /** @param {unknown} error */
  const warn = (error) => ctx.logger.warn(`${name}: ${error}`)
  try {
    const bundle = new URL('..', import.meta.url)
    const paths = JSON.parse(readFileSync(new URL('installation.json', bundle), 'utf8'))
    const installation = { ...paths, bundle: fileURLToPath(bundle) }
    const sidecar = new Sidecar(installation, config, () => withoutProjectVariables(ctx))
    ctx.effect(() => () => sidecar.close())
    const settings = sidecar
      .call('settings', {}, { signal: AbortSignal.timeout(SETTINGS_PATIENCE_MS) })
      .catch((error) => {
        warn(error)
        return settingsWithoutSidecar(config)
      })
    /** @type {Host} */
    const host = {
      installation,
      sidecar,
      settings,
      models: new Models(sidecar),
      locale: new Locale(installation.store),
    }
    const start = async (/** @type {(typeof features)[number]} */ feature) => feature(ctx, host)
    await Promise.all(features.map((feature) => start(feature).catch(warn)))
  } catch (error) {
    warn(error)
  }
}

/**
 * Enough to register the providers, so that their sessions are told what is wrong.
 * @param {any} config
 * @returns {Settings}
 */
function settingsWithoutSidecar(config) {
  /** @param {string} key */
  const text = (key) => typeof config?.[key] === 'string' && config[key]
  return {
    provider: text('provider') || 'codex-local',
    preset: text('preset') || 'codex',
    model: null,
    retryPolicy: null,
    relay: { enabled: true, permissionMode: 'inherit' },
  }
}
