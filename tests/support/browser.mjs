// Drives DSH's real page in Chromium.
import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { chromium } from 'playwright-core'
import { patienceMs } from './fixtures.mjs'
import { until } from './processes.mjs'

function findChromium() {
  const found = process.env.PATH.split(delimiter)
    .flatMap((folder) => ['chromium', 'chromium-browser'].map((name) => join(folder, name)))
    .find(existsSync)
  if (!found) throw new Error('the browser tests need `chromium` on PATH')
  return found
}

/** One browser serves a whole test file; it closes with `world`. */
export async function startBrowser(world) {
  const browser = await chromium.launch({
    executablePath: findChromium(),
    args: ['--disable-gpu', '--disable-quic', '--no-proxy-server'],
    timeout: patienceMs,
  })
  world.onClose(() => browser.close())
  return browser
}

/** The patch row that spares each page DSH's welcome notice. */
export const skipWelcome = {
  id: 'ui-settings-general',
  config: { welcomeNoticeVersion: '2026-09-28.1' },
}

/** Opens the page on a blank session. `page.errors` collects what its scripts throw. */
export async function openPage(browser, web, world, options) {
  await web.addWorkspace(world.workspace)
  const context = await browser.newContext({
    locale: 'en-US',
    timezoneId: 'UTC',
    viewport: { width: 1100, height: 760 },
    permissions: ['clipboard-read', 'clipboard-write'],
    ...options,
  })
  context.setDefaultTimeout(patienceMs)
  // Without a GPU, DSH's blurs cost more than the rest of the page. And with loopback as the only
  // interface, the page would take itself for disconnected.
  await context.addInitScript(`{
    const sheet = new CSSStyleSheet()
    sheet.replaceSync('* { filter: none !important; backdrop-filter: none !important }')
    document.adoptedStyleSheets = [sheet]
    Object.defineProperty(navigator, 'onLine', { value: true })
  }`)
  // A link that the page opens must not leave this machine.
  await context.route(/^https:/, (route) => route.fulfill({ body: 'Another site' }))
  const page = Object.assign(await context.newPage(), { errors: [] })
  page.on('pageerror', (error) => page.errors.push(error))
  await page.goto(web.url)
  await composer(page).waitFor()
  return page
}

/** The message box of either generation of DSH. */
const composer = (page) =>
  page.locator('[data-composer-input][contenteditable=true], textarea:enabled').first()

export async function send(page, text) {
  await composer(page).click()
  await page.keyboard.insertText(text)
  await page.keyboard.press('Enter')
}

/** Opens DSH's Settings, Models, in either language, and returns our first row's content. */
export async function openModels(page) {
  await page.getByRole('button', { name: /^(Account menu|账号菜单)$/ }).click()
  await page.getByRole('menuitem', { name: /^(Settings|设置)/ }).click()
  await page
    .getByRole('dialog')
    .getByRole('button', { name: /^(Models|模型)$/ })
    .click()
  return page.locator('.dcx-provider').first()
}

/** Goes on from there to our settings page, and returns its root. */
export async function openSettings(page) {
  await (await openModels(page)).getByRole('button', { name: /Codex (settings|设置)/ }).click()
  await page.getByRole('dialog').waitFor({ state: 'hidden' })
  return page.locator('.dcx-settings')
}

/** Opens the turn, its groups of steps and their rows, and waits for `last` to show. */
export function unfold(page, last) {
  const closed = page.locator(
    '[data-chat-flow] :is([data-turn-process], [data-process-activity], [data-disclosure-row])[aria-expanded=false]:visible',
  )
  return until(`${last}`, async () => {
    if (await closed.count())
      return void (await closed
        .first()
        .click({ timeout: 2000, position: { x: 8, y: 8 } })
        .catch(() => {}))
    return last.isVisible()
  })
}

/** Keeps a screenshot, if `DSH_CODEX_TEST_SHOTS` names a folder for them. */
export async function shoot(page, name) {
  const folder = process.env.DSH_CODEX_TEST_SHOTS
  if (folder) await page.screenshot({ path: `${folder}/${name}.png`, animations: 'disabled' })
}
