import assert from 'node:assert/strict'
import { test } from 'node:test'
import { ask, send } from '../../support/browser.mjs'
import { until } from '../../support/processes.mjs'
import { checked } from './stage.mjs'

export function mode(stage) {
  const trigger = () => stage.page.getByRole('button', { name: /^Access mode/ })
  const row = () => stage.page.getByRole('menuitemcheckbox', { name: 'Codex mode' })
  const badge = () => stage.page.locator('.dcx-mode-badge')
  const isOn = async () => (await ask(stage.web, 'state')).mode
  const slide = () => badge().evaluate((it) => getComputedStyle(it).transitionDuration)

  test('it heads the permission menu, above a divider, and is off', async () => {
    const page = await stage.openPage()
    await trigger().click()
    await checked(row(), false)
    const roles = await page
      .locator('[role=menu] :is(button, [role=separator])')
      .evaluateAll((all) => all.map(({ role }) => role))
    assert.deepEqual(roles.slice(0, 3), ['menuitemcheckbox', 'separator', 'menuitem'])
    assert.ok(!(await badge().isVisible()))
  })

  test('the menu stays open as it toggles, and a badge slides in beside the trigger', async () => {
    const { page } = stage
    await row().click()
    await checked(row())
    await badge().waitFor()
    assert.ok(await isOn())
    assert.ok(await page.getByRole('menuitem', { name: 'Read Only' }).isVisible())
    const [left, right] = [await trigger().boundingBox(), await badge().boundingBox()]
    assert.ok(Math.abs(right.x - (left.x + left.width)) < 16)
    assert.match(await slide(), /^0\.24s/)
    await page.emulateMedia({ reducedMotion: 'reduce' })
    assert.equal(await slide(), '0s')
  })

  test('Full access still asks', async () => {
    const { page } = stage
    await page.getByRole('menuitem', { name: 'Full access' }).click()
    await page.getByRole('dialog').getByRole('button', { name: 'Cancel' }).click()
    assert.match(await trigger().innerText(), /Workspace Write/)
  })

  test('the keyboard reaches it', async () => {
    const { keyboard } = stage.page
    await trigger().press('Enter')
    await row().waitFor()
    for (const key of ['Tab', 'Space']) await keyboard.press(key)
    await checked(row(), false)
    await badge().waitFor({ state: 'hidden' })
    await keyboard.press('Escape')
  })

  test('the badge follows the slash command', async () => {
    await send(stage.page, '/codex-mode on')
    await badge().waitFor()
  })

  test('it is found in a floating menu, as on DSH 0.2, which makes room for it', async () => {
    const floating = ['ui-conversation', 'onSelect: choose,', 'onSelect: choose, portal: true,']
    const page = await stage.openPage({ edits: [floating] })
    const menu = page.locator('body > [role=menu]')
    await trigger().click()
    await row().click()
    await checked(row(), false)
    await until('the menu to clear its trigger', async () => {
      const [above, below] = [await menu.boundingBox(), await trigger().boundingBox()]
      return above.y + above.height <= below.y
    })
    await trigger().click()
    await trigger().click()
    await checked(row(), false)
    assert.equal(await page.getByRole('switch', { name: 'Codex mode' }).count(), 0)
  })

  test('if the button opens no menu that we know, a switch appears beside it', async () => {
    const { page } = stage
    await page.keyboard.press('Escape')
    await trigger().evaluate((it) => it.addEventListener('click', (e) => e.stopPropagation()))
    await trigger().click()
    const toggle = page.getByRole('switch', { name: 'Codex mode' })
    await toggle.click()
    await checked(toggle)
    assert.ok(await isOn())
    await send(page, 'Who are you?')
    await page.getByText('I am plain.').waitFor()
  })
}
