// Drives DSH's real page in Chromium.
import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { chromium } from 'playwright-core'

const PATIENCE_MS = 90_000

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
    timeout: PATIENCE_MS,
  })
  world.onClose(() => browser.close())
  return browser
}

/** Spares each page DSH's welcome notice. Call it before DSH starts. */
export function skipWelcome(world) {
  const seen = 'ui-onboarding:\n  welcomeNoticeVersion: 2026-08-13.1\n'
  return world.write(join(world.dshHome, 'settings.yaml'), seen)
}

/**
 * Opens the page on a blank session. `page.errors` collects what its scripts throw. `edits` lists
 * `[package, from, to]`: changes to DSH's scripts on their way, which imitate other releases.
 */
export async function openPage(browser, web, world, { edits = [], ...options } = {}) {
  await web.call('workspace.create', { path: world.workspace })
  const context = await browser.newContext({
    locale: 'en-US',
    timezoneId: 'UTC',
    viewport: { width: 1100, height: 760 },
    permissions: ['clipboard-read', 'clipboard-write'],
    ...options,
  })
  context.setDefaultTimeout(PATIENCE_MS)
  // Without a GPU, DSH's blurs cost more than the rest of the page.
  await context.addInitScript(`{
    const sheet = new CSSStyleSheet()
    sheet.replaceSync('* { filter: none !important; backdrop-filter: none !important }')
    document.adoptedStyleSheets = [sheet]
  }`)
  const page = Object.assign(await context.newPage(), { errors: [] })
  page.on('pageerror', (error) => page.errors.push(error))
  for (const name of new Set(edits.map(([name]) => name))) {
    await page.route(new RegExp(`/dsh-client-${name}/client\\.js`), async (route) => {
      let body = await (await route.fetch()).text()
      for (const [, from, to] of edits.filter(([target]) => target === name)) {
        if (!body.includes(from)) page.errors.push(new Error(`${name} has no ${from}`))
        body = body.replaceAll(from, to)
      }
      await route.fulfill({ contentType: 'text/javascript', body })
    })
  }
  await page.goto(web.url)
  await page.getByPlaceholder(/^(Describe what you want|描述你想要)/).waitFor()
  return page
}

export async function send(page, text) {
  const box = page.locator('textarea:enabled')
  await box.fill(text)
  await box.press('Enter')
}

/** Opens our tab of DSH's settings, in either language, and returns the page's root. */
export async function openSettings(page) {
  await page.getByRole('button', { name: /^(Settings|设置)$/ }).click()
  await page.getByRole('button', { name: /^(Plugins|插件)$/ }).click()
  await page.getByRole('tab', { name: 'Codex' }).click()
  return page.locator('.dcx-settings')
}

/** Calls the plugin's host half as its page does. A failure throws. */
export async function ask(web, method, params) {
  const { value, failure } = await web.call('call', { method, params }, '/dsh-codex')
  if (failure) throw Object.assign(new Error(), failure)
  return value
}
