// One user's life with the Windows executable: the window, self-update and Installed apps.
import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import { basename, join } from 'node:path'
import { after, before, test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { cache } from '../support/fixtures.mjs'
import { readToken } from '../support/round-trip.mjs'
import { succeeded, until } from '../support/processes.mjs'
import { version } from './release.mjs'
import { built, createWindows, next, onDriveZ, windowsExecutable } from './wine.mjs'

const uninstall = 'HKCU\\Software\\Microsoft\\Windows\\CurrentVersion\\Uninstall'
const app = 'C:\\Some Tools\\应用 程序\\DSH'
const dshHome = 'C:\\Li & 李 home\\.dsh'
const screens = join(built, 'screens')
let windows, backend, display, user, command

before(async () => {
  fs.rmSync(screens, { recursive: true, force: true })
  fs.mkdirSync(screens)
  const options = ['-displayfd', '1', '-screen', '0', '800x500x24', '-fbdir', screens]
  display = spawn('Xvfb', options, { stdio: ['ignore', 'pipe', 'ignore'] })
  const [number] = await once(display.stdout, 'data')
  windows = await createWindows({ DISPLAY: `:${Number(number)}`, DSH_HOME: dshHome })
  windows.createApp(app)
  backend = await windows.startBackend()
  user = windows.compile('user')
  command = `${windows.store}\\bin\\dsh-codex-setup.exe`
})
after(() => {
  windows?.close()
  display.kill()
})

/** `start` gives the program a console of its own, as Explorer does. */
const doubleClick = (env) => windows.start('start', [onDriveZ(windowsExecutable)], { env })

/** Waits for a page, saves its picture as `name`.xwd, and presses `button`. */
async function see(name, text, button) {
  const { stdout } = succeeded(await windows.run(user, [text]))
  await sleep(300)
  fs.copyFileSync(join(screens, 'Xvfb_screen0'), join(screens, `${name}.xwd`))
  if (button) succeeded(await windows.run(user, [text, button]))
  return stdout
}

const bundles = () =>
  JSON.parse(windows.read(`${dshHome}\\profiles\\desktop\\package.json`)).dsh.profile.bundles

test('without an App the window says where it looked, in the language of Windows', async () => {
  doubleClick({ LC_ALL: 'zh_CN.UTF-8' })
  const page = await see('no-app-zh', '未找到可用的 DeepSeek Harness', '关闭')
  assert.match(page, /注册表[^]*选择应用/)
})

test('the user can point to the App, and another program is not taken for it', async () => {
  async function choose(file) {
    succeeded(await windows.run(user, ['Choose App…', 'Choose App…']))
    succeeded(await windows.run(user, ['&Open', '&Open', file]))
  }
  doubleClick()
  await choose('C:\\windows\\notepad.exe')
  succeeded(await windows.run(user, ['notepad.exe` is']))
  await choose(`${app}\\DeepSeek Harness.exe`)
  succeeded(await windows.run(user, ['Found DeepSeek Harness', 'Close']))
})

test('the window finds the App in the registry, fails, is cancelled, and then installs', async () => {
  const key = `${uninstall}\\1bf39983-50d0-5fe0-9ef4-cece76f67c5e`
  succeeded(await windows.run('reg', ['add', key, '/v', 'InstallLocation', '/d', app]))
  const { registry } = windows
  registry.intercept = (_, response) => response.writeHead(404).end()
  doubleClick()
  assert.ok((await see('start', 'Use Codex in DeepSeek Harness', 'Install')).includes(app))
  await see('default', 'Start new sessions on Codex?', 'No')
  assert.match(await see('failure', 'The connection failed'), /Cause: .*404[^]*Fix: /)
  assert.match(windows.read(`${windows.store}\\logs\\window.log`), /Fetching Codex[^]*error: .*404/)

  // A download that stops part of the way, so that there is time to cancel it.
  registry.intercept = (request, response) => {
    const file = join(cache, 'codex', basename(request.url))
    response.writeHead(200, { 'content-length': fs.statSync(file).size })
    return fs.createReadStream(file, { end: 40_000_000 }).pipe(response, { end: false })
  }
  succeeded(await windows.run(user, ['The connection failed', 'Try again']))
  await see('progress', ': 40 of', 'Cancel')
  succeeded(await windows.run(user, ['Use Codex in DeepSeek Harness']))
  assert.ok(!windows.has(dshHome))

  registry.intercept = () => false
  succeeded(await windows.run(user, ['Use Codex in DeepSeek Harness', 'Install']))
  await see('sign-in', 'Sign in to Codex')
  assert.equal(bundles().at(-1), 'dsh-codex-setup')
  const entry = await windows.registryKey(`${uninstall}\\dsh-codex-setup`)
  assert.deepEqual([entry.DisplayName, entry.DisplayVersion], ['Codex for DSH', version])
})

test('it then signs in through the browser and opens the App', async () => {
  succeeded(await windows.run(user, ['Sign in to Codex', 'Sign in']))
  await see('signing-in', 'Continue in your browser')
  await until('the browser to open', () => windows.has('C:\\address.txt'))
  await backend.finishBrowserLogin(windows.read('C:\\address.txt'))
  await see('ready', 'choose a Codex model', 'Open DSH')
  await until('the App to open', () => windows.has(`${app}\\opened`))
})

test('the Windows sidecar and Codex are contained and make a tool round trip', async () => {
  windows.model.script = readToken()
  // `network` fails here: Wine cannot add the imitation's certificate to the system's.
  const { stdout } = await windows.run(command, ['doctor', '--live'])
  assert.match(stdout, /ok +sidecar[^]*ok +containment[^]*ok +login[^]*ok +live/)
})

test("Codex's WebSocket goes through the system's proxy", async (t) => {
  const settings = 'HKCU\\Software\\Microsoft\\Windows\\CurrentVersion\\Internet Settings'
  const set = async (name, type, value) =>
    succeeded(
      await windows.run('reg', ['add', settings, '/f', '/v', name, '/t', type, '/d', value]),
    )
  await set('ProxyServer', 'REG_SZ', new URL(backend.proxy).host)
  await set('ProxyEnable', 'REG_DWORD', '1')
  t.after(() => set('ProxyEnable', 'REG_DWORD', '0'))
  // Only the proxy knows this name.
  backend.configureCodex({ modelServer: 'https://auth.openai.com' })
  t.after(() => backend.configureCodex())
  backend.faults = {
    '/accounts/check': [
      200,
      {
        accounts: [
          {
            id: 'workspace',
            workspace_backend_origin: 'https://auth.openai.com',
            account_routing_override: 'NO_CONSTRAINT',
          },
        ],
      },
    ],
  }
  t.after(() => (backend.faults = {}))
  const { stdout } = await windows.run(command, ['doctor', '--live'], {
    env: { HTTPS_PROXY: undefined, NO_PROXY: undefined },
  })
  assert.match(stdout, /ok +live/)
  assert.ok(
    backend.requests.some(
      ({ method, headers }) => method === 'WS' && headers.host === 'auth.openai.com',
    ),
  )
})

test('a run without arguments whose output is read opens no window', async () => {
  assert.match(succeeded(await windows.setup([])).stdout, /already|up to date/i)
})

test('the running executable updates itself', async () => {
  const env = await windows.publishNext()
  succeeded(await windows.run(command, ['update'], { env }))
  const status = JSON.parse(succeeded(await windows.run(command, ['status', '--json'])).stdout)
  assert.deepEqual([status.version, status.profiles[0].version], [next.version, next.version])
  const entry = await windows.registryKey(`${uninstall}\\dsh-codex-setup`)
  assert.equal(entry.DisplayVersion, next.version)
})

test('Uninstall in Installed apps removes the plugin, the store and the entry', async () => {
  const { UninstallString } = await windows.registryKey(`${uninstall}\\dsh-codex-setup`)
  const [, program, args] = /^"(.+)" (.+)$/.exec(UninstallString)
  windows.start('start', [program, ...args.split(' ')])
  await see('confirm', 'Remove Codex from DSH?', 'Cancel')
  await see('installed', 'Repair checks every file', 'Remove')
  succeeded(await windows.run(user, ['Remove Codex from DSH?', 'Remove']))
  await see('removed', 'Codex was removed', 'Close')
  assert.ok(!bundles().includes('dsh-codex-setup'))
  assert.ok(!windows.has(windows.store))
  assert.equal(await windows.registryKey(`${uninstall}\\dsh-codex-setup`), undefined)
})
