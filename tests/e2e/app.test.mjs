// Finding the App and installing into its profile, against the stand-in in both layouts.
import assert from 'node:assert/strict'
import { existsSync, mkdirSync, rmSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import { createApp } from '../support/app.mjs'
import { dshVersion, hostBin } from '../support/fixtures.mjs'
import { succeeded } from '../support/processes.mjs'
import { anotherBuild, ours, profileOf, report } from '../support/setup.mjs'
import { createWorld } from '../support/world.mjs'

/** A user of the App, who has no Node, pnpm or `dsh`. */
async function desktopUser(t) {
  const world = await createWorld({ homeName: '李 四 & Co' })
  t.after(() => world.close())
  world.env.PATH = join(world.dir, 'bin')
  await world.seedCodex()
  return world
}

const layouts = {
  mac: { folder: 'Applications/DeepSeek Harness.app', options: {} },
  windows: {
    folder: 'D 盘/DeepSeek Harness',
    options: { plainVersion: false, script: 'dsh/moved/dsh-desktop-host/dist/cli.js' },
  },
}

for (const [layout, { folder, options }] of Object.entries(layouts)) {
  test(`install, upgrade, repair and remove in the ${layout} layout`, async (t) => {
    const world = await desktopUser(t)
    const app = createApp(join(world.home, folder), { layout, ...options })
    const desktop = profileOf(world, 'desktop')
    const template = ['@deepseek-ai/dsh-base', '@deepseek-ai/dsh-web-app']
    const install = async (args, options) => (await report(world, args, options)).profiles[0]

    const first = await install(layout === 'mac' ? [] : ['--dsh', app.executable])
    assert.deepEqual(
      [first.profile, first.action, first.restartNeeded],
      ['desktop', 'install', false],
    )
    assert.deepEqual(first.dsh, {
      location: app.root,
      version: dshVersion,
      appExecutable: app.executable,
      lacksHomeVariable: false,
    })
    assert.equal(desktop.manifest().name, 'dsh-profile-desktop')
    assert.deepEqual(desktop.bundles(), [...template, ours])
    assert.match(desktop.read('pnpm-workspace.yaml'), /autoInstallPeers: false/)
    assert.match(desktop.read('cordis.patch.yml'), /\[\]/)

    const config = process.platform === 'darwin' ? 'Library/Application Support' : '.config'
    const running = join(world.home, config, '@deepseek-ai', 'dsh-desktop', 'SingletonLock')
    mkdirSync(dirname(running), { recursive: true })
    symlinkSync(`my-host-${process.pid}`, running)
    const program = anotherBuild(world)
    const old = desktop.installation().sidecar
    const upgrade = await install([], { program })
    assert.deepEqual([upgrade.action, upgrade.restartNeeded], ['upgrade', true])
    assert.notEqual(desktop.installation().sidecar, old)

    const before = desktop.snapshot()
    rmSync(join(desktop.package, 'cordis.patch.yml'))
    assert.equal((await install([], { program })).action, 'repair')
    assert.deepEqual(desktop.snapshot(), before)

    // On Windows the App is uninstalled first, which leaves its profile behind.
    if (layout === 'windows') rmSync(app.root, { recursive: true })
    succeeded(await world.setup(['remove']))
    assert.deepEqual(desktop.bundles(), template)
    assert.doesNotMatch(JSON.stringify(desktop.snapshot()), /dsh-codex-setup/)
    assert.equal(existsSync(desktop.package), false)
  })
}

test('without a usable App it exits 3, saying where it looked and what to do', async (t) => {
  const world = await desktopUser(t)
  const applications = join(world.home, 'Applications')
  async function refused(args, pattern, env) {
    const { code, stderr } = await world.setup(args, { env })
    assert.equal(code, 3, stderr)
    assert.match(stderr, pattern)
    assert.match(stderr, /\nhint: /)
  }
  await refused([], /no `dsh` command and no App; looked in PATH, the cache of `npx`, and [^/]*\n/)
  await refused(['--profile', 'Desktop'], /App, which was not found/, { PATH: hostBin })
  await refused(['--profile', 'desktop', '--dsh', join(hostBin, 'dsh')], /only the App may/)
  await refused(['--dsh', join(world.home, 'none')], /does not exist/)
  await refused(['--dsh', world.home], /neither/)

  const unrelated = createApp(join(applications, 'DSH Desktop.app'), { name: 'DSH Desktop' })
  await refused(['--profile', 'desktop'], /"DSH Desktop", another product/)
  await refused(['--dsh', unrelated.executable], /another product/)

  createApp(join(applications, 'DeepSeek Harness.app'), { version: '0.1.7-rc.2' })
  await refused([], /0\.1\.7-rc\.2 .* is too old: plugins need 0\.2\.0-rc\.2/)
  assert.equal(existsSync(world.dshHome), false)
})

test('the App is found through its launcher, and on macOS keeps to its own home', async (t) => {
  const world = await desktopUser(t)
  const app = createApp(join(world.dir, 'elsewhere', 'DeepSeek Harness.app'))
  mkdirSync(world.env.PATH)
  symlinkSync(app.launcher, join(world.env.PATH, 'dsh'))
  const shells = join(world.home, 'from-the-shell')
  const env = { DSH_HOME: shells }
  const homes = async (args) =>
    (await report(world, [...args, '--dry-run'], { env })).profiles.map((it) => it.dshHome)

  assert.deepEqual(await homes(['--profile', 'desktop', '--profile', 'web']), [
    world.dshHome,
    shells,
  ])
  assert.deepEqual(await homes(['--dsh-home', shells]), [shells])
  const windows = createApp(join(world.dir, 'windows'), { layout: 'windows' })
  assert.deepEqual(await homes(['--dsh', windows.root]), [shells])
  assert.match(
    (await world.setup(['--dry-run'], { env })).stdout,
    /does not see this shell's DSH_HOME/,
  )
})
