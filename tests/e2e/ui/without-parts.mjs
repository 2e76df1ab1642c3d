import assert from 'node:assert/strict'
import { readFileSync, renameSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { openSettings, send } from '../../support/browser.mjs'
import { succeeded } from '../../support/processes.mjs'
import { OTHER } from '../../support/world.mjs'
import { checked } from './stage.mjs'

const disabled = (...ids) => ids.map((id) => ({ id, disabled: true }))

export function withoutParts(stage) {
  async function otherProviderWorks() {
    await send(stage.page, 'Who are you?')
    await stage.page.getByText('I am plain.').waitFor()
  }

  test('without the sidecar, the page says what to do and other providers work', async (t) => {
    const bundle = join(stage.world.dshHome, 'profiles', 'web', 'node_modules', 'dsh-codex-setup')
    const { sidecar } = JSON.parse(readFileSync(join(bundle, 'installation.json'), 'utf8'))
    renameSync(sidecar, `${sidecar}.away`)
    t.after(() => renameSync(`${sidecar}.away`, sidecar))
    await stage.boot()

    const page = await stage.openPage()
    await stage.choose('DSH default')
    await stage.type('Codex').click()
    await page.getByRole('alert').getByText('Codex is unavailable').waitFor()
    await checked(stage.type('DSH default'))
    await otherProviderWorks()
    const view = await openSettings(page)
    await view.getByText('The bridge is not answering').waitFor()
  })

  test('without presets, permissions, commands or the model picker, the rest works', async () => {
    const gone = [
      'agent-preset-registry',
      'permission',
      'ui-model-selection',
      'ui-permission',
      'ui-plan',
    ]
    await stage.boot(disabled(...gone, 'ui-commands', 'ui-agent-preset'))
    const page = await stage.openPage()
    await stage.choose('Codex')
    await page.getByRole('meter').first().waitFor()
    await stage.choose('DSH default')
    const toggle = page.getByRole('switch', { name: 'Codex mode' })
    await checked(toggle)
    await toggle.click()
    await checked(toggle, false)
    await send(page, 'Who are you?')
    await page
      .locator('[data-conversation-scroll]')
      .getByText(/^(A title|I am plain\.)$/)
      .waitFor()
  })

  test('after `remove`, every session opens and goes on with another model', async () => {
    await stage.closePage()
    await stage.web.stop()
    succeeded(await stage.world.setup(['remove', '--profile', 'web']))
    await stage.boot()
    const { web } = stage
    const sessions = (await stage.sessions()).filter(({ origin }) => origin !== 'subagent')
    const providers = new Set()
    for (const { sessionId } of sessions) {
      providers.add((await stage.routeOf(sessionId)).provider)
      await web.selectModel(sessionId, OTHER)
      assert.equal((await web.prompt(sessionId, 'Who are you now?')).text, 'I am plain.')
    }
    assert.deepEqual([...providers].sort(), ['codex-local', 'codex-relay', 'other'])
  })
}
