import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { openModels, openSettings, send } from '../../support/browser.mjs'
import { holdLoginPort } from '../../support/login-port.mjs'

export function account(stage) {
  const button = (name, within = stage.page) => within.getByRole('button', { name, exact: true })
  const hasLogin = () => existsSync(join(stage.world.codexHome, 'auth.json'))

  test('the settings page shows the account and its quota, and signs out', async () => {
    await stage.openPage()
    const page = await openSettings(stage.page)
    await page.getByText('user@example.com').waitFor()
    await page.getByText(/^ChatGPT Plus/).waitFor()
    await page.getByRole('meter', { name: '5 hours' }).getByText('60% left').waitFor()
    await button('Sign out', page).click()
    await button('Sign in with ChatGPT', page).waitFor()
    await page.getByText('The account is not ready').waitFor()
    assert.equal(await page.getByRole('meter').count(), 0)
    assert.ok(!hasLogin())
    await stage.newSession()
    await stage.choose('Codex')
  })

  test('signed out, a session offers sign-in, which can be cancelled', async () => {
    const { page } = stage
    await button('Use a device code').click()
    await button('Cancel').click()
    await page.getByText('Sign in to use Codex').waitFor()
    assert.equal(await page.locator('.dcx-dock').getByRole('alert').count(), 0)
  })

  test('one click under Settings, Models opens the sign-in, and a refusal there is shown', async (t) => {
    const { page, backend } = stage
    await holdLoginPort(t)
    const row = await openModels(page)
    async function signIn(outcome) {
      const opened = page.waitForEvent('popup')
      await button('Sign in with ChatGPT', row).click()
      const tab = await opened
      await tab.waitForURL(/oauth\/authorize/)
      const link = row.getByRole('link', { name: 'Open the sign-in page' })
      assert.equal(await link.getAttribute('href'), tab.url())
      assert.equal(await tab.evaluate(() => opener), null)
      await backend.finishBrowserLogin(tab.url(), outcome)
      await tab.close()
    }
    await signIn({ error: 'access_denied' })
    await row.getByRole('alert').getByText('access_denied').waitFor()
    await signIn()
    await row.getByText('user@example.com').waitFor()
    await row.getByRole('meter').first().waitFor()
    await page.keyboard.press('Escape')
  })

  test('a login lost elsewhere is offered again, and a device code brings it back', async () => {
    const { page, backend } = stage
    backend.signOut()
    await send(page, 'Who are you?')
    await page.getByText('Sign in under Settings > Models').waitFor()
    await button('Use a device code').click()
    await button('Copy code').click()
    await button('Copied').waitFor()
    backend.finishDeviceLogin(await page.evaluate(() => navigator.clipboard.readText()))
    await page.getByRole('meter').first().waitFor()
    assert.ok(hasLogin())
    await send(page, 'Who are you now?')
    await page.getByText(/^I am gpt-/).waitFor()
  })
}
