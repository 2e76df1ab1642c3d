// From the install command to an answer on the screen: the stand-in App, which boots the real
// `desktop` profile, for a user who has no Node, pnpm, `dsh` or DeepSeek key.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { after, before, test } from 'node:test'
import { createApp } from '../support/app.mjs'
import { startBackend } from '../support/backend.mjs'
import { openPage, send, skipWelcome, startBrowser } from '../support/browser.mjs'
import { bubblewrapBin } from '../support/fixtures.mjs'
import { RANDOM_VALUE, runAndRepeat } from '../support/round-trip.mjs'
import { startWeb } from '../support/web.mjs'
import { createWorld } from '../support/world.mjs'

let world, page
before(async () => {
  world = await createWorld({ homeName: '李 四', script: runAndRepeat(RANDOM_VALUE) })
  await world.seedCodex()
  world.env.PATH = ['/usr/bin', '/bin', bubblewrapBin].join(delimiter)
  await startBackend(world, { signedIn: true })
  const app = createApp(join(world.home, 'Applications', 'DeepSeek Harness.app'))
  await world.install('desktop')
  const web = await startWeb(world, { app, rows: [skipWelcome] })
  page = await openPage(await startBrowser(world), web, world)
})
after(() => world.close())

for (const [type, tool] of [
  ['Codex', 'bash'],
  ['Codex (native)', 'exec'],
]) {
  test(`a user picks ${type}, and gets back the random value that a tool printed`, async () => {
    await page.getByRole('radio', { name: type, exact: true }).click()
    await send(page, 'Print a random value')
    const answer = await page.getByText(/^The command printed: \w{24}$/).innerText()
    const value = readFileSync(join(world.workspace, 'value'), 'utf8')
    assert.equal(answer, `The command printed: ${value}`)
    const { history } = world.model.requests.findLast(({ toolResult }) => toolResult)
    assert.equal(history.at(-2).name, tool)
    assert.equal(await page.locator('.dcx-backend').innerText(), type)
    assert.deepEqual(page.errors, [])
    await page.getByText('New Session').first().click()
  })
}
