import assert from 'node:assert/strict'
import { test } from 'node:test'
import { send } from '../../support/browser.mjs'
import { say } from '../../support/model.mjs'
import { OTHER } from '../../support/world.mjs'
import { checked, contrast, echoModel } from './stage.mjs'

/** 1 January 2035, 09:30 UTC. */
const LATER = 2_051_256_600

export function composer(stage) {
  const modelPicker = (name) =>
    stage.page.locator('[data-slot="conversation.input.model"]').getByText(name)
  const meters = () => stage.page.getByRole('meter')
  const fast = () => stage.page.getByRole('switch', { name: 'Fast' })

  test('the picker routes this session, and the model picker agrees at once', async () => {
    stage.backend.windows = [{ usedPercent: 28, minutes: 300, resetsAt: LATER }]
    await stage.openPage()
    await checked(stage.type('DSH default'))
    assert.equal(await meters().count(), 0)
    await stage.choose('Codex')
    await modelPicker(/^GPT-/).waitFor()
    await stage.pickInMenu('GPT-5.5')
    assert.deepEqual(await stage.defaultRoute(), OTHER)
    await stage.choose('DSH default')
    await modelPicker('plain').waitFor()
  })

  test('arrow keys move through the session types', async () => {
    await stage.type('DSH default').press('ArrowLeft')
    await checked(stage.type('Codex (native)'))
    await stage.page.locator('[role=radiogroup][aria-busy=false]').waitFor()
    await stage.page.keyboard.press('ArrowLeft')
    await checked(stage.type('Codex'))
  })

  test('only the windows that Codex reports are shown, with their reset times', async () => {
    await meters().first().waitFor()
    const [only, ...more] = await meters().allInnerTexts()
    assert.match(only, /^5 hours\s+72% left\s+resets Jan 1, 9:30\sAM$/)
    assert.deepEqual(more, [])
  })

  test('Fast is off until switched on, and then reaches the model', async () => {
    const { page, world, backend } = stage
    await checked(fast(), false)
    await fast().click()
    await checked(fast())
    backend.windows = [
      { usedPercent: 40, minutes: 300 },
      { usedPercent: 90, minutes: 10_080 },
    ]
    await send(page, 'Who are you?')
    await page.getByText(/^I am gpt-/).waitFor()
    const { body } = world.model.requests.findLast(({ tools }) => tools.length > 0)
    assert.equal(body.service_tier, 'priority')
    await fast().press('Space')
    await checked(fast(), false)
  })

  test('a started session has a badge in place of the picker, and a fresh quota', async () => {
    const { page } = stage
    assert.equal(await page.locator('.dcx-backend').innerText(), 'Codex')
    assert.equal(await page.getByRole('radiogroup').count(), 0)
    await page.getByRole('meter', { name: '7 days' }).getByText('10% left').waitFor()
  })

  test('a native session has a badge of its own', async () => {
    const { page } = stage
    await stage.newSession()
    await stage.choose('Codex (native)')
    await send(page, 'Who are you?')
    await page.getByText(/^I am gpt-/).waitFor()
    assert.equal(await page.locator('.dcx-backend').innerText(), 'Codex (native)')
  })

  test('a started session of another provider shows nothing of ours', async () => {
    const { page } = stage
    await stage.newSession()
    await checked(stage.type('DSH default'))
    await send(page, 'Who are you?')
    await page.getByText('I am plain.').waitFor()
    assert.equal(await page.locator('.dcx-dock').count(), 0)
  })

  test("the picker follows the preset chip and DSH's model picker", async () => {
    const { page } = stage
    await stage.newSession()
    await page.getByRole('button', { name: 'Standard mode' }).click()
    await page.getByRole('menuitem', { name: /^Codex/ }).click()
    await checked(stage.type('Codex'))
    await modelPicker(/^GPT-/).waitFor()
    await stage.choose('DSH default')
    await stage.pickInMenu('GPT-5.5')
    await checked(stage.type('Codex'))
    await send(page, 'Who are you?')
    await page.getByText('I am gpt-5.5.').waitFor()

    // That choice has made Codex the default.
    await stage.newSession()
    await checked(stage.type('Codex'))
    await stage.choose('DSH default')
    await modelPicker('plain').waitFor()
    await stage.makeDefault(OTHER)
  })

  test('a spent quota says when it resets', async (t) => {
    const { page, world } = stage
    t.after(() => (world.model.script = echoModel))
    const error = { type: 'usage_limit_reached', resets_at: LATER }
    world.model.script = () => ({ status: 429, body: { error } })
    await stage.choose('Codex')
    await send(page, 'Who are you?')
    await page.getByText(/Jan 1st, 2035.*Wait for the quota to reset/).waitFor()
  })

  test('the transcript passes behind the bar, whose captions can be read', async (t) => {
    const { page, world } = stage
    t.after(() => (world.model.script = echoModel))
    world.model.script = () => say('A long answer, line after line.\n\n'.repeat(60) + 'The end.')
    await send(page, 'Talk a lot')
    await page.getByText('The end.').waitFor()
    await meters().first().waitFor()
    for (const colorScheme of ['dark', 'light']) {
      await page.emulateMedia({ colorScheme })
      await page.locator(`body:not([data-ds-dark-theme])`).waitFor({
        state: colorScheme === 'dark' ? 'detached' : 'attached',
      })
      const behind = await page
        .locator('.dcx-dock')
        .evaluate((it) => getComputedStyle(it).backgroundColor)
      assert.match(behind, /^rgb\(/)
      const colors = await page
        .locator('.dcx-quota > span:not(.dcx-quota-bar)')
        .evaluateAll((all) => all.map((it) => getComputedStyle(it).color))
      assert.ok(colors.length > 0)
      for (const color of colors) assert.ok(contrast(color, behind) >= 4.5, `${color} on ${behind}`)
    }
  })

  test('at 320 px every choice stays inside its pill, and the pill on the screen', async () => {
    const page = await stage.openPage({ viewport: { width: 320, height: 640 } })
    await stage.choose('Codex (native)')
    await meters().first().waitFor()
    for (const container of ['.dcx-picker', '.dcx-dock']) {
      const spills = await page.locator(container).evaluate((outer) => {
        const edge = Math.min(innerWidth, outer.getBoundingClientRect().right)
        const spills = (it) => it.getBoundingClientRect().right > edge + 0.5
        return [...outer.querySelectorAll('*')].filter(spills).map((it) => it.textContent)
      })
      assert.deepEqual(spills, [])
    }
  })

  test('in Chinese, dark and narrow, everything is translated and in view', async () => {
    const viewport = { width: 380, height: 700 }
    const page = await stage.openPage({ locale: 'zh-CN', colorScheme: 'dark', viewport })
    await stage.choose('Codex（原生）')
    await page.getByRole('meter', { name: '7天' }).getByText('剩余 10%').waitFor()
    await page.getByRole('switch', { name: '快速' }).waitFor()
    const rightmost = await page
      .locator('.dcx-dock *')
      .evaluateAll((all) => Math.max(...all.map((it) => it.getBoundingClientRect().right)))
    assert.ok(rightmost <= viewport.width, `${rightmost}`)
    const color = await stage.type('Codex（原生）').evaluate((it) => getComputedStyle(it).color)
    assert.ok(Number(/\d+/.exec(color)) > 200, color)
  })
}
