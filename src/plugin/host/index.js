// The plugin's host half. Nothing here may stop DSH from booting: a feature that fails is logged
// and left out, and a bad setting is reported by the requests that it affects.
import { channel } from './channel.js'
import { withoutProjectVariables } from './environment.js'
import { fastChoices } from './fast.js'
import { imageTool } from './image-tool.js'
import { findInstallation } from './installation.js'
import { Locale } from './language.js'
import { codexMode } from './mode/index.js'
import { modelsPage, rowSchema } from './models-page.js'
import { Models } from './models.js'
import { relayRoute } from './relay/index.js'
import { webSearch } from './search.js'
import { sessionRoute } from './session-route.js'
import { LiveSettings } from './settings.js'
import { Sidecar } from './sidecar.js'

/** @import { Context, Host } from './types.js' */

export const name = 'dsh-codex-setup'
export const inject = ['llm']
export const Config = await rowSchema()

/** @type {((ctx: Context, host: Host) => unknown)[]} */
const features = [sessionRoute, relayRoute, modelsPage, codexMode, channel, webSearch, imageTool]

/**
 * @param {Context} ctx
 * @param {unknown} config
 */
export async function apply(ctx, config) {
  /** @param {unknown} error */
  const warn = (error) => ctx.logger.warn(`${name}: ${error}`)
  try {
    const environment = () => withoutProjectVariables(ctx)
    const installation = await findInstallation(environment)
    const sidecar = new Sidecar(installation, config, environment)
    ctx.effect(() => () => sidecar.close())
    const live = new LiveSettings(sidecar, config)
    const settings = live.read().catch((error) => {
      warn(error)
      return live.now
    })
    /** @type {Host} */
    const host = {
      installation,
      sidecar,
      settings,
      live,
      outputs: new Map(),
      fast: fastChoices(ctx, installation.store),
      models: new Models(sidecar),
      locale: new Locale(installation.store),
    }
    const start = async (/** @type {(typeof features)[number]} */ feature) => feature(ctx, host)
    await Promise.all(features.map((feature) => start(feature).catch(warn)))
  } catch (error) {
    warn(error)
  }
}
