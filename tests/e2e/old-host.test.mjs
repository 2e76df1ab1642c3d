// The short suite for DSH 0.1: install, both routes, the picker, Codex mode and removal.
import assert from 'node:assert/strict'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { after, before, test } from 'node:test'
import { openPage, send, startBrowser } from '../support/browser.mjs'
import { oldHost } from '../support/fixtures.mjs'
import { call, say } from '../support/model.mjs'
import { succeeded, until } from '../support/processes.mjs'
import { RANDOM_VALUE, runAndRepeat } from '../support/round-trip.mjs'
import { startWeb } from '../support/web.mjs'
import { createWorld, defaultModel, OTHER, otherProvider } from '../support/world.mjs'
import { checked } from './ui/stage.mjs'

let world, web, page
before(async () => {
  world = await createWorld({ host: oldHost, script: runAndRepeat(RANDOM_VALUE) })
  await world.install('web')
  world.patchDsh([defaultModel(OTHER.provider, OTHER.model), otherProvider(world)])
  const seen = 'ui-onboarding:\n  welcomeNoticeVersion: 2026-08-13.1\n'
  world.write(join(world.dshHome, 'settings.yaml'), seen)
  web = await startWeb(world)
  page = await openPage(await startBrowser(world), web, world)
})
after(() => world.close())

const radio = (name) => page.getByRole('radio', { name, exact: true })
const providerOf = async (sessionId) =>
  (await web.session('models', { sessionId })).current.provider
const presetFolder = () => join(world.dshHome, '.agent-presets', 'codex')

for (const type of ['Codex', 'Codex (native)']) {
  test(`the picker gives a session to ${type}, and leaves the default alone`, async () => {
    await checked(radio('DSH default'))
    await radio(type).click()
    await send(page, 'Print a random value')
    const answer = await page.getByText(/^The command printed: \w{24}$/).innerText()
    assert.ok(answer.endsWith(readFileSync(join(world.workspace, 'value'), 'utf8')))
    assert.equal(await page.locator('.dcx-backend').innerText(), type)
    assert.equal(await providerOf(await web.createSession()), OTHER.provider)
    await page.getByText('New Session').first().click()
  })
}

test('the preset puts a session and its subagent on Codex', async () => {
  const task = { description: 'Ask', prompt: 'Child: who are you?', run_in_background: false }
  world.model.script = ({ tools, toolResult, userTexts, body }) => {
    const delegates = tools.length > 0 && !toolResult && userTexts.includes('Delegate.')
    return delegates ? call('subagent', task) : say(toolResult ?? `I am ${body.model}.`)
  }
  await until('the preset', () => existsSync(join(presetFolder(), 'preset.yml')))
  const sessionId = await web.createSession({ agentPreset: 'codex' })
  assert.match((await web.prompt(sessionId, 'Delegate.')).text, /I am gpt-/)
})

test('Codex mode is switched on in the permission menu, and continues a plan', async () => {
  const plan = (status) =>
    call(
      'todo_write',
      { todos: [{ content: 'Ship', status }] },
      { namespace: undefined, id: `fc_${status}` },
    )
  const steps = [plan('pending'), say('Planned.'), plan('completed'), say('All done.')]
  world.model.script = ({ tools }) => (tools.length > 0 ? steps.shift() : say('A title'))
  await page.getByRole('button', { name: /^Access mode/ }).click()
  await page.getByRole('menuitemcheckbox', { name: 'Codex mode' }).click()
  await page.locator('.dcx-mode-badge').waitFor()
  await page.keyboard.press('Escape')
  await send(page, 'Do the plan')
  await page.getByText('All done.').waitFor()
  assert.equal(await page.getByText('Codex mode: continuing the plan (1 left)').count(), 1)
})

test('the settings have a tab, and the providers their rows', async () => {
  await page.getByRole('button', { name: 'Settings' }).click()
  await page.getByRole('button', { name: 'Models', exact: true }).click()
  await page.getByRole('dialog').getByText('Codex (native)').waitFor()
  await page.getByRole('button', { name: 'Plugins', exact: true }).click()
  await page.getByRole('tab', { name: 'Codex' }).click()
  await page.getByText('The account is ready').waitFor()
  assert.deepEqual(page.errors, [])
})

test('after `remove`, every session goes on with another model', async () => {
  await page.close()
  await web.stop()
  succeeded(await world.setup(['remove', '--profile', 'web']))
  assert.ok(!existsSync(presetFolder()))
  web = await startWeb(world)
  world.model.script = ({ body }) => say(`I am ${body.model}.`)
  const providers = new Set()
  for (const { sessionId, origin } of (await web.session('list', {})).items) {
    if (origin === 'subagent') continue
    providers.add(await providerOf(sessionId))
    await web.selectModel(sessionId, OTHER)
    assert.equal((await web.prompt(sessionId, 'Who are you?')).text, 'I am plain.')
  }
  assert.deepEqual([...providers].sort(), ['codex-local', 'codex-relay', 'other'])
})
