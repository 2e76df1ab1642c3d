import assert from 'node:assert/strict'
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { openSettings, send } from '../../support/browser.mjs'

export function settings(stage) {
  let view
  const select = (name) => view.getByRole('button', { name: new RegExp(`^${name}`) })
  const shows = (name, value) => select(name).getByText(value, { exact: true }).waitFor()

  async function pick(name, value) {
    await select(name).click()
    await view.getByRole('menuitem', { name: value, exact: true }).click()
    await shows(name, value)
  }

  test('a refresh shows the models that the backend lists now', async () => {
    await stage.newSession()
    view = await openSettings(stage.page)
    await view.getByText('GPT-5.5', { exact: true }).waitFor()
    // Leaves Codex a fresh copy of its own, which the next refresh must get past.
    await stage.web.ask('models.refresh')
    stage.backend.editCatalog = (models) => {
      const old = models.find(({ slug }) => slug === 'gpt-5.5')
      const slow = { service_tiers: [], additional_speed_tiers: [] }
      return [...models, { ...old, ...slow, slug: 'gpt-slow', display_name: '<b>Slow</b>' }]
    }
    await view.getByRole('button', { name: 'Refresh' }).click()
    await view.getByText('<b>Slow</b>').waitFor()
  })

  test('settings are saved, by mouse and by keyboard, and the bypass is not on offer', async () => {
    const { keyboard } = stage.page
    await pick('Model for new sessions', '<b>Slow</b>')
    await pick('Reply timeout', '30 minutes')
    await select('Approvals').press('Enter')
    const offered = await view.getByRole('menuitem').allInnerTexts()
    assert.deepEqual(offered, ['Follow the session', 'Always refuse', 'Let Codex review'])
    for (const key of ['ArrowDown', 'ArrowDown', 'Enter']) await keyboard.press(key)
    await shows('Approvals', 'Always refuse')
    assert.deepEqual(stage.saved(), {
      format: 1,
      model: 'gpt-slow',
      timeoutMs: 1_800_000,
      relay: { permissionMode: 'never' },
    })
  })

  test('values that a policy fixes are shown locked, and stay as they are', async (t) => {
    const { world, web } = stage
    const rules = '[settings]\nfast = true\n[settings.relay]\npermissionMode = "approve-for-me"\n'
    const policy = world.write(join(world.store, 'policy.toml'), rules)
    t.after(() => rmSync(policy))
    await stage.refocus()
    await shows('Approvals', 'Let Codex review')
    assert.ok(await select('Approvals').isDisabled())
    assert.ok(await view.getByRole('switch', { name: 'Fast' }).isDisabled())
    assert.ok(await select('Reply timeout').isEnabled())
    assert.equal(await view.getByText('Set by your administrator').count(), 2)
    await assert.rejects(web.ask('settings.set', { key: 'fast', value: false }), /policy/)
  })

  test('versions, health and a report without secrets or prompts', async () => {
    const { page, world } = stage
    await view.getByText(/^dsh-codex-setup \d.* · Codex 0\.177\.4/).waitFor()
    await view.getByText('The account is ready').waitFor()
    const file = join(world.store, 'settings.json')
    const good = stage.saved()

    world.write(file, JSON.stringify({ ...good, maxCachedSessions: 'many' }))
    await view.getByRole('button', { name: 'Check again' }).click()
    await view.getByRole('alert').getByText('bad setting `maxCachedSessions`').first().waitFor()

    world.write(file, JSON.stringify({ ...good, env: { TOKEN: 'hunter2' } }))
    await view.getByRole('button', { name: 'Create report' }).click()
    await view.getByRole('button', { name: 'Copy', exact: true }).click()
    await view.getByRole('button', { name: 'Copied' }).waitFor()
    const report = await page.evaluate(() => navigator.clipboard.readText())
    assert.match(
      report,
      /Codex 0\.177\.4.*ok +bundle.*ok +login.*env: \(set\).*sidecar .* started/s,
    )
    assert.doesNotMatch(report, /hunter2|user@example|Who are you/)
    assert.ok(!report.includes(world.home))
    world.write(file, JSON.stringify(good))
  })

  test('a new session takes the chosen model, which has no Fast switch', async () => {
    const { page } = stage
    await stage.newSession()
    await stage.choose('Codex')
    await send(page, 'Who are you?')
    await page.getByText('I am gpt-slow.').waitFor()
    await page.getByRole('meter').first().waitFor()
    assert.equal(await page.getByRole('switch', { name: 'Fast' }).count(), 0)
  })

  test('an update is checked for, applied, and then asks for a restart', async () => {
    // This build has no update key, so the sidecar's answers are imitated.
    const { page } = stage
    const idle = { enabled: true, managed: false, offer: null, installed: null, lastError: null }
    const answers = {
      'update.status': idle,
      'update.check': { ...idle, offer: { version: '9.0.0', codex: null } },
      'update.apply': { ...idle, installed: '9.0.0' },
    }
    assert.equal((await stage.web.ask('update.status')).enabled, false)
    await page.route('**/api/dsh-codex', (route) => {
      const { rpcId, payload } = route.request().postDataJSON()
      const value = answers[payload.method]
      const json = { type: 'server-response', rpcId, result: { ok: true, value: { value } } }
      return value ? route.fulfill({ json }) : route.fallback()
    })
    view = await openSettings(page)
    await view.getByRole('button', { name: 'Check for updates' }).click()
    await view.getByText('Available: dsh-codex-setup 9.0.0').waitFor()
    await view.getByRole('button', { name: 'Update', exact: true }).click()
    await view.getByText('Version 9.0.0 is installed. Restart DSH').waitFor()
    await pick('Updates', 'Do not look')
    assert.equal(stage.saved().update, 'off')
  })
}
