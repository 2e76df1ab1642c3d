// What the tests of the page share: a DSH whose default model is another provider's.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { startBackend } from '../../support/backend.mjs'
import { openPage, skipWelcome, startBrowser } from '../../support/browser.mjs'
import { say } from '../../support/model.mjs'
import { until } from '../../support/processes.mjs'
import { startWeb } from '../../support/web.mjs'
import { createWorld, defaultModel } from '../../support/world.mjs'

export const OTHER = { provider: 'other', model: 'plain' }

/** Names the model that was asked, so that a reply shows which way its prompt went. */
export const echoModel = ({ body, tools }) => say(tools.length ? `I am ${body.model}.` : 'A title')

export class Stage {
  async open() {
    const world = (this.world = await createWorld({ script: echoModel }))
    await world.install('web')
    this.backend = await startBackend(world, { signedIn: true })
    skipWelcome(world)
    this.presetFolder = join(world.dshHome, '.agent-presets', 'codex')
    world.write(
      join(this.presetFolder, 'agent.cordis.yml'),
      '# Written by dsh-codex-setup for an older DSH\n[]\n',
    )
    this.browser = await startBrowser(world)
    await this.boot()
  }

  /** Starts DSH anew, with `rows` added to its patch layer. */
  async boot(rows = []) {
    await this.closePage()
    await this.web?.stop()
    const other = {
      apiKeyEnv: 'OTHER_KEY',
      api: 'openai-responses',
      baseURL: `${this.world.model.url}/v1`,
      models: [{ id: OTHER.model, contextWindow: 200_000, maxTokens: 4096 }],
    }
    this.world.patchDsh([
      defaultModel(OTHER.provider, OTHER.model),
      { id: 'llm-pi-ai', config: { providers: { other } } },
      ...rows,
    ])
    this.web = await startWeb(this.world, { env: { OTHER_KEY: 'none' } })
  }

  async openPage(options) {
    await this.closePage()
    return (this.page = await openPage(this.browser, this.web, this.world, options))
  }

  async closePage() {
    const { page } = this
    this.page = undefined
    await page?.context().close()
    assert.deepEqual(page?.errors ?? [], [])
  }

  async routeOf(sessionId) {
    const { provider, model } = (await this.web.call('session.models', { sessionId })).current
    return { provider, model }
  }

  /** The preset that the session would be resumed with. */
  async presetOf(sessionId) {
    return (await this.sessions()).find((it) => it.sessionId === sessionId).agentPreset
  }

  async sessions() {
    return (await this.web.call('session.list')).items
  }

  async defaultModelSection() {
    const { namespaces } = await this.web.call('settings.describe')
    return namespaces.find(({ ns }) => ns === 'agent-default-model').user ?? {}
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
