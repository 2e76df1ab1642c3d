import assert from 'node:assert/strict'
import { test } from 'node:test'
import { send } from '../../support/browser.mjs'
import { checked, OTHER } from './stage.mjs'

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
    assert.deepEqual(await stage.defaultModelSection(), OTHER)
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
    const { page, web } = stage
    await stage.newSession()
    await page.getByRole('button', { name: 'Standard mode' }).click()
    await page.getByRole('menuitem', { name: /^Codex/ }).click()
    await checked(stage.type('Codex'))
    await modelPicker(/^GPT-/).waitFor()

    // With Codex as DSH's own default, "DSH default" would seem to do nothing.
    const sessionId = await web.createSession()
    await web.call('session.selectModel', { sessionId, provider: 'codex-local', model: 'gpt-5.5' })
    await stage.type('DSH default').click()
    await page.getByRole('alert').getByText('default model is a Codex model').waitFor()
    await web.call('session.selectModel', { sessionId, ...OTHER })
    await stage.choose('DSH default')
  })

  test("with DSH 0.2's projection and channel, the picker shows the same", async () => {
    const { page, web } = stage
    const next = { provider: 'codex-relay', model: 'gpt-5.5' }
    await page.route(/dsh-codex-setup\/client\.js/, async (route) => {
      const script = await (await route.fetch()).text()
      const body = script
        .replace(
          'apply(ctx) {',
          '$& ctx = Object.create(ctx, { connection: { value: { rpc: ctx.connection.rpc } } });',
        )
        .replace("useProjection('modelSelection')", `(${JSON.stringify({ next })})`)
      await route.fulfill({ contentType: 'text/javascript', body })
    })
    await page.route('**/api/dsh-codex', async (route) => {
      const { rpcId, payload } = route.request().postDataJSON()
      const result = { ok: true, value: await web.call('call', payload, '/dsh-codex') }
      await route.fulfill({ json: { type: 'server-response', rpcId, result } })
    })
    await page.reload()
    await checked(stage.type('Codex (native)'))
    await meters().first().waitFor()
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
