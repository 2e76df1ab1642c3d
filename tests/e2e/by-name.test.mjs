// The release's npm packages, from a registry on loopback: on DSH's Plugins page, and by `npx`.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { join } from 'node:path'
import { after, test } from 'node:test'
import { openPage, send, shoot, skipWelcome, startBrowser } from '../support/browser.mjs'
import { codexTarball, executable, platform } from '../support/fixtures.mjs'
import { say } from '../support/model.mjs'
import { packRelease, publish } from '../support/packages.mjs'
import { run, succeeded, until } from '../support/processes.mjs'
import { ours, profileOf, report } from '../support/setup.mjs'
import { startWeb } from '../support/web.mjs'
import { createWorld, defaultModel } from '../support/world.mjs'

const version = execFileSync(executable, ['--version'], { encoding: 'utf8' }).trim().split(' ')[1]
const shelf = await createWorld()
after(() => shelf.close())

const packages = packRelease(shelf, executable, version)

async function worldWith(t, tarballs = packages) {
  const world = await createWorld({ script: () => say('Hello by name') })
  t.after(() => world.close())
  for (const tarball of tarballs) publish(world, tarball)
  return world
}
const stateOf = async (world) =>
  (await report(world, ['status'])).profiles.map((it) => [it.state, it.byName])
const answerOf = async (world) => {
  world.patchDsh([defaultModel()])
  const { stdout, stderr } = await world.dsh(['--profile', 'headless', 'Hi'])
  return stdout.trim() || stderr
}

test('pasted into the Plugins page, it fetches Codex with progress and a retry, and answers', async (t) => {
  const world = await worldWith(t)
  // Only the Plugins page knows of the registry.
  world.write(join(world.home, '.npmrc'), 'update-notifier=false\n')
  const [serves, halfway, bytes] = [
    world.registry.intercept,
    Promise.withResolvers(),
    fs.readFileSync(codexTarball('0.177.4')),
  ]
  let hasCodex = false
  world.registry.intercept = async (request, response) => {
    if (!request.url.startsWith('/@openai/')) return serves(request, response)
    if (!hasCodex) return response.writeHead(404).end()
    response
      .writeHead(200, { 'content-length': bytes.length })
      .write(bytes.subarray(0, bytes.length * 0.41))
    await halfway.promise
    return response.end(bytes.subarray(bytes.length * 0.41))
  }
  const web = await startWeb(world, { rows: [skipWelcome] })
  await web.call('pluginManager/installBundle', {
    spec: ours,
    options: { registry: `${world.registry.url}/` },
  })
  await until('the plugin', () => web.ask('state').catch(() => false))
  assert.deepEqual(await stateOf(world), [['pending', true]])

  const page = await openPage(await startBrowser(world), web, world)
  await page.getByRole('button', { name: 'Plugins' }).click()
  await page.getByText('Codex', { exact: true }).first().click()
  await page
    .getByRole('alert')
    .getByText(/404.*To use a mirror/)
    .waitFor()
  await shoot(page, 'fetch-failed')
  hasCodex = true
  await page.getByRole('button', { name: 'Try again' }).click()
  await page.getByText(/^4\d% of \d+ MB/).waitFor()
  await page.getByRole('button', { name: 'New Session' }).first().click()
  await page.getByRole('radio', { name: 'Codex', exact: true }).click()
  await page.locator('.dcx-dock').getByRole('progressbar').waitFor()
  await shoot(page, 'fetching')
  await send(page, 'Hi')
  halfway.resolve()
  await page.locator('[data-chat-flow]').getByText('Hello by name').waitFor()
  assert.deepEqual(page.errors, [])

  assert.deepEqual(await stateOf(world), [['installed', true]])
  assert.equal((await report(world, ['doctor'])).healthy, true)
  const [profile, before] = [profileOf(world), profileOf(world).snapshot()]
  assert.equal((await report(world, [])).profiles[0].action, 'nothing')
  assert.deepEqual(profile.snapshot(), before)

  await web.stop()
  assert.ok((await report(world, ['remove'])).unusedBytes > 100e6)
  assert.deepEqual(
    [
      profile.manifest().dependencies ?? {},
      fs.readdirSync(join(profile.dir, 'node_modules')).filter((it) => it.startsWith(ours)),
    ],
    [{}, []],
  )
})

test('a policy chooses the Codex that is fetched, and binds its settings', async (t) => {
  const world = await worldWith(t)
  world.write(join(world.store, 'policy.toml'), 'codexVersion = "0.147.0"\n[settings]\nfast = true')
  succeeded(await profileOf(world, 'headless').plugin(['add', ours]))
  assert.deepEqual(await stateOf(world), [['pending', true]])
  assert.equal(await answerOf(world), 'Hello by name')
  assert.equal((await report(world, ['status'])).profiles[0].codexVersion, '0.147.0')
  assert.equal(
    world.model.requests.findLast((it) => it.tools.length > 0).body.service_tier,
    'priority',
  )
})

test('an upgrade comes through the registry, and one that cannot leaves all as it was', async (t) => {
  const world = await worldWith(t, packRelease(shelf, executable, '0.0.1'))
  const profile = profileOf(world, 'headless')
  succeeded(await profile.plugin(['add', ours]))
  await world.seedCodex()
  const before = profile.snapshot()
  assert.equal((await world.setup(['--profile', 'headless'])).code, 6)
  assert.deepEqual(profile.snapshot(), before)

  for (const tarball of packages) publish(world, tarball, { time: new Date().toISOString() })
  assert.equal((await report(world, ['--profile', 'headless'])).profiles[0].action, 'upgrade')
  assert.deepEqual(
    [profile.manifest().dependencies, await stateOf(world)],
    [{ [ours]: version }, [['installed', true]]],
  )
  assert.equal(await answerOf(world), 'Hello by name')

  fs.rmSync(join(profile.package, 'icon.svg'))
  assert.equal((await report(world, ['--profile', 'headless'])).profiles[0].leavesRegistry, true)
  assert.deepEqual(
    [await stateOf(world), await answerOf(world)],
    [[['installed', false]], 'Hello by name'],
  )
})

test('without the package for this platform, a session is told which is missing', async (t) => {
  const world = await worldWith(t, packages.slice(0, 1))
  succeeded(await profileOf(world, 'headless').plugin(['add', ours]))
  assert.match(await answerOf(world), new RegExp(`${ours}-${platform}.*was not installed`))
})

test('`npx` runs the installer, whose install outlives its cache', async (t) => {
  const world = await worldWith(t)
  await world.seedCodex()
  const npx = (...args) =>
    run('npx', ['--yes', ours, ...args], { cwd: world.workspace, env: world.env })
  assert.equal((await npx('status')).code, 9)
  assert.match(succeeded(await npx('--profile', 'headless')).stdout, /export PATH=/)
  fs.rmSync(join(world.home, '.npm'), { recursive: true })
  assert.equal(await answerOf(world), 'Hello by name')
})
