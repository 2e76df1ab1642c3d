// A new user of the App with a ChatGPT plan and no DeepSeek key, who touches no terminal or file.
import assert from 'node:assert/strict'
import { delimiter, join } from 'node:path'
import { after, before, test } from 'node:test'
import { createApp } from '../support/app.mjs'
import { startBackend } from '../support/backend.mjs'
import { openPage, openSettings, send, skipWelcome, startBrowser } from '../support/browser.mjs'
import { bubblewrapBin } from '../support/fixtures.mjs'
import { holdLoginPort } from '../support/login-port.mjs'
import { call, passOn, say } from '../support/model.mjs'
import { succeeded, until } from '../support/processes.mjs'
import { startWeb } from '../support/web.mjs'
import { createWorld } from '../support/world.mjs'
import { checked } from './ui/stage.mjs'

function script(request) {
  const { tools, toolResult, userTexts } = request
  if (passOn(request) || tools.length === 0) return passOn(request) ?? say('A title')
  const wantsPicture = userTexts.some((text) => text.startsWith('Draw'))
  if (toolResult === undefined) {
    return wantsPicture
      ? call('generate_image', { prompt: 'A lighthouse' })
      : call('web_search', { queries: ['lighthouses'] })
  }
  return say(wantsPicture ? 'Here it is.' : `I found ${/^- (.*)/m.exec(toolResult)[1]}`)
}

let world, backend, page
before(async () => {
  world = await createWorld({ script })
  world.env.PATH = ['/usr/bin', '/bin', bubblewrapBin].join(delimiter)
  backend = await startBackend(world)
  const app = createApp(join(world.home, 'Applications', 'DeepSeek Harness.app'))
  await world.install('desktop')
  page = await openPage(
    await startBrowser(world),
    await startWeb(world, { app, rows: [skipWelcome] }),
    world,
  )
})
after(() => world.close())

const button = (name, within = page) => within.getByRole('button', { name, exact: true })
const newSession = () => page.getByText('New Session').first().click()

async function signIn() {
  const opened = page.waitForEvent('popup')
  await button('Sign in with ChatGPT').click()
  const tab = await opened
  await tab.waitForURL(/oauth\/authorize/)
  await backend.finishBrowserLogin(tab.url())
  await tab.close()
}

test('they sign in, make Codex the default, and get a searched answer and a picture', async (t) => {
  await holdLoginPort(t)
  const settings = await openSettings(page)
  await signIn()
  await settings.getByText('ChatGPT Plus').waitFor()
  const isDefault = settings.getByRole('switch', { name: 'Start new sessions on Codex' })
  await isDefault.click()
  await checked(isDefault)

  await newSession()
  await checked(page.getByRole('radio', { name: 'Codex', exact: true }))
  await send(page, 'What is new about lighthouses?')
  const source = page.getByRole('link', { name: 'About lighthouses' }).last()
  await page.getByText(/^I found/).waitFor()
  assert.equal(await source.getAttribute('href'), backend.searches[0].results[0].url)

  await send(page, 'Draw one')
  await page.getByText('Here it is.').waitFor()
  for (const look of [() => {}, () => page.reload()]) {
    await look()
    const picture = page.locator('.dcx-picture img')
    await picture.waitFor()
    await until(
      'the picture to load',
      async () => (await picture.evaluate((it) => it.naturalWidth)) === 96,
    )
  }
  // The App's own command line has served the other profiles too.
  const { profiles } = JSON.parse(succeeded(await world.setup(['status', '--json'])).stdout)
  assert.deepEqual(
    profiles.map(({ profile }) => profile),
    ['acp', 'desktop', 'headless'],
  )
})

test('a model that the backend substitutes is named in the transcript', async () => {
  const created = {
    type: 'response.created',
    response: { id: 'r', headers: { 'openai-model': 'gpt-5.5' } },
  }
  world.model.script = () => [created, say('Hello')]
  await send(page, 'Hi')
  await page.getByRole('note').getByText('with gpt-5.5 in place of gpt-6.3-astra').waitFor()
})

test('they add a work account, switch back, rename it and remove it', async (t) => {
  await holdLoginPort(t)
  const settings = await openSettings(page)
  const entry = (name) => settings.getByRole('group', { name, exact: true })
  const name = async (text) => {
    await settings.getByRole('textbox', { name: 'Name of the account' }).fill(text)
    await page.keyboard.press('Enter')
  }
  await button('Add account').click()
  await name('<b>Work</b>')
  await entry('<b>Work</b>').getByText('In use').waitFor()
  backend.email = 'work@example.com'
  await signIn()
  await settings.getByText('work@example.com').waitFor()
  assert.equal(await settings.getByText('also signs out the Codex CLI').count(), 0)

  await button('Use', entry('default')).click()
  await settings.getByText('user@example.com').waitFor()
  await button('Rename', entry('<b>Work</b>')).click()
  await name('Default')
  await entry('<b>Work</b>').getByRole('alert').getByText('already an account').waitFor()
  await name('Office')
  await button('Remove', entry('Office')).click()
  await button('Sign out and remove').click()
  await entry('Office').waitFor({ state: 'detached' })
})

test('a revoked login offers Sign in', async (t) => {
  await holdLoginPort(t)
  const revoked = [401, { error: { code: 'token_revoked' } }]
  Object.assign(backend, {
    refusesRefresh: true,
    faults: { '/usage': revoked, '/accounts/check': revoked },
  })
  await page.reload()
  await openSettings(page)
  await button('Sign in with ChatGPT').waitFor()
  Object.assign(backend, { email: 'user@example.com', refusesRefresh: false, faults: {} })
  await signIn()
  await page.getByText('user@example.com').waitFor()
  assert.deepEqual(page.errors, [])
})
