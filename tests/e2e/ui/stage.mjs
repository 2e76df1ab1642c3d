// What the tests of the page share: a DSH whose default model is another provider's.
import assert from 'node:assert/strict'
import { readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { startBackend } from '../../support/backend.mjs'
import { openPage, skipWelcome, startBrowser } from '../../support/browser.mjs'
import { say } from '../../support/model.mjs'
import { until } from '../../support/processes.mjs'
import { profileOf } from '../../support/setup.mjs'
import { startWeb } from '../../support/web.mjs'
import { createWorld, defaultModel, OTHER, otherProvider } from '../../support/world.mjs'

/** Names the model that was asked, so that a reply shows which way its prompt went. */
export const echoModel = ({ body, tools }) => say(tools.length ? `I am ${body.model}.` : 'A title')

export class Stage {
  async open() {
    const world = (this.world = await createWorld({ script: echoModel }))
    await world.install('web')
    this.backend = await startBackend(world, { signedIn: true })
    // In the profile, where DSH itself saves a default.
    const rows = [defaultModel(OTHER.provider, OTHER.model), otherProvider(world), skipWelcome]
    world.write(join(profileOf(world).dir, 'cordis.patch.yml'), JSON.stringify(rows))
    await this.boot()
  }

  /** Starts DSH anew, with `rows` added for this run. */
  async boot(rows = []) {
    await this.closePage()
    await this.web?.stop()
    this.web = await startWeb(this.world, { rows })
  }

  async openPage(options) {
    await this.closePage()
    this.browser ??= await startBrowser(this.world)
    return (this.page = await openPage(this.browser, this.web, this.world, options))
  }

  async closePage() {
    const { page } = this
    this.page = undefined
    await page?.context().close()
    assert.deepEqual(page?.errors ?? [], [])
  }

  /** Where the session's next prompt goes. */
  async routeOf(sessionId) {
    const { next } = (await this.web.projections(sessionId)).modelSelection
    const { provider, model } = next ?? (await this.defaultRoute())
    return { provider, model }
  }

  /** The preset that the session would be resumed with. */
  async presetOf(sessionId) {
    return (await this.web.projections(sessionId)).agentPreset
  }

  async sessions() {
    return (await this.web.call('session/list', { _request: {} })).items
  }

  async defaultRoute() {
    const { provider, model } = (await this.web.call('session/modelCatalog')).default
    return { provider, model }
  }

  /** Makes a route the default as a user does: by choosing it in DSH's menu. */
  async makeDefault(route) {
    const sessionId = await this.web.createSession()
    await this.web.ask('route', { sessionId, type: 'default' })
    await this.web.selectModel(sessionId, route)
    await until('the default', async () => (await this.defaultRoute()).provider === route.provider)
  }

  /** Holds back the list of models, and makes the sidecar need it anew. Returns what lets it go. */
  holdModels() {
    const held = Promise.withResolvers()
    this.backend.beforeCatalog = () => held.promise
    rmSync(join(this.world.store, 'cache', 'models'), { recursive: true, force: true })
    rmSync(join(this.world.codexHome, 'models_cache.json'), { force: true })
    return held.resolve
  }

  /** Waits for what makes DSH's model menu reload, among the notices from number `since` on. */
  menuIsTold(since) {
    const isTold = () =>
      this.web.notices.slice(since).some(({ event }) => event === 'llm/adapters-updated')
    return until("DSH's menu to be told", isTold)
  }

  switchPlugin(enabled) {
    return this.web.call('pluginManager/setBundleEnabled', { name: 'dsh-codex-setup', enabled })
  }

  /** What the page has saved. */
  saved() {
    return JSON.parse(readFileSync(join(this.world.store, 'settings.json'), 'utf8'))
  }

  type(name) {
    return this.page.getByRole('radio', { name, exact: true })
  }

  async choose(name) {
    await this.type(name).click()
    await checked(this.type(name))
    await this.page.locator('[role=radiogroup][aria-busy=false]').waitFor()
  }

  /** Chooses one of the session route's models in DSH's own menu. */
  async pickInMenu(name) {
    const { page } = this
    await page.getByRole('button', { name: /^Select model/ }).click()
    await page.getByRole('menuitem', { name: /^Model/ }).click()
    await page.getByRole('menuitemradio', { name, exact: true }).first().click()
    await page.getByRole('button', { name: `Select model, current ${name}` }).waitFor()
  }

  async newSession() {
    await this.page.getByText('New Session').first().click()
    await this.page.getByRole('radiogroup').waitFor()
  }

  /** As when the user comes back from another window. */
  refocus() {
    return this.page.evaluate(() => window.dispatchEvent(new Event('focus')))
  }
}

export function checked(control, state = true) {
  const isSo = async () => (await control.getAttribute('aria-checked')) === String(state)
  return until(`${control} to be ${state ? 'on' : 'off'}`, isSo)
}

/** WCAG's ratio between two colours, each as `rgb(…)`. */
export function contrast(...colors) {
  const linear = (value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4)
  const [darker, lighter] = colors
    .map((color) => color.match(/[\d.]+/g).map((channel) => linear(channel / 255)))
    .map(([red, green, blue]) => 0.2126 * red + 0.7152 * green + 0.0722 * blue)
    .sort((a, b) => a - b)
  return (lighter + 0.05) / (darker + 0.05)
}
