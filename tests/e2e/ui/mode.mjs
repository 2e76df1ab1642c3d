import assert from 'node:assert/strict'
import { test } from 'node:test'
import { send } from '../../support/browser.mjs'
import { call, say } from '../../support/model.mjs'
import { until } from '../../support/processes.mjs'
import { checked, echoModel } from './stage.mjs'

export function mode(stage) {
  const trigger = () => stage.page.getByRole('button', { name: /^Access mode/ })
  const row = () => stage.page.getByRole('menuitemcheckbox', { name: 'Codex mode' })
  const badge = () => stage.page.locator('.dcx-mode-badge')
  const isOn = async () => (await stage.web.ask('state')).mode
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
    assert.equal(await badge().innerText(), 'Codex mode')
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

  test('a continuation shows in Chat, and a subagent has no badge', async (t) => {
    const { page, world } = stage
    t.after(() => (world.model.script = echoModel))
    const use = (name, args) => call(name, args, { namespace: undefined, id: `fc_${name}` })
    const plan = (status) => use('todo_write', { todos: [{ content: 'Ask', status }] })
    const task = { description: 'Look around', prompt: 'Child: look' }
    const steps = [plan('pending'), say('Planned.'), use('subagent', task), plan('completed')]
    world.model.script = ({ tools, userTexts }) => {
      if (tools.length === 0 || !userTexts.includes('Do the plan')) return say('Seen')
      return steps.shift() ?? say('All done.')
    }
    await send(page, 'Do the plan')
    await page.getByText('All done.').first().waitFor()
    await page.getByRole('note').getByText('Codex mode: continuing the plan (1 left)').waitFor()

    await page.getByRole('button', { name: /1 subagent/ }).click()
    await page.getByRole('treeitem', { name: /Look around/ }).click()
    await page.getByText('Child: look').waitFor()
    assert.equal(await page.locator('.dcx-mode').count(), 0)
    await stage.newSession()
  })

  test('the menu makes room for it', async () => {
    const menu = stage.page.getByRole('menu')
    await trigger().click()
    await row().click()
    await checked(row(), false)
    await until('the menu to clear its trigger', async () => {
      const boxes = [await menu.boundingBox(), await trigger().boundingBox()]
      const [above, below] = boxes.sort((a, b) => a.y - b.y)
      return above.y + above.height <= below.y
    })
    assert.equal(await stage.page.getByRole('switch', { name: 'Codex mode' }).count(), 0)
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
