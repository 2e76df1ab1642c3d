// What other plugins in a profile do to pnpm. Each test also shows that its trap is sprung.
import assert from 'node:assert/strict'
import { existsSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { after, test } from 'node:test'
import { packPlugin, publish } from '../support/packages.mjs'
import { succeeded } from '../support/processes.mjs'
import { ours, profileOf, report, switchOff } from '../support/setup.mjs'
import { createWorld } from '../support/world.mjs'

const world = await createWorld()
after(() => world.close())
await world.seedCodex()

async function profileWith(name, specs, env) {
  const profile = profileOf(world, name)
  succeeded(await profile.plugin(['add', ...specs], env))
  return profile
}

async function assertInstalls(name) {
  const { stderr } = succeeded(await world.setup(['--profile', name, '--verbose']))
  const { profiles } = await report(world, ['status', '--profile', name])
  assert.equal(profiles[0].state, 'installed')
  return stderr
}

const locked = (profile) => profile.read('pnpm-lock.yaml').match(/^ {2}\S+@.*\n {4}resolution.*/gm)
const anyAge = { pnpm_config_minimum_release_age: '0' }

test('a young release: the guard is lifted for our run, and the lockfile gains only us', async () => {
  publish(world, packPlugin(world, 'young'), { time: new Date().toISOString() })
  const profile = await profileWith('young', ['young'], anyAge)
  const [before, workspace] = [locked(profile), profile.read('pnpm-workspace.yaml')]
  assert.match(await assertInstalls('young'), /ERR_PNPM_MINIMUM_RELEASE_AGE_VIOLATION/)
  assert.deepEqual(
    locked(profile).filter((entry) => !entry.includes(ours)),
    before,
  )
  assert.equal(profile.read('pnpm-workspace.yaml'), workspace)
})

test('the lifted guard lets nothing else in', async () => {
  const profile = profileOf(world, 'young')
  publish(world, packPlugin(world, 'younger'), { time: new Date().toISOString() })
  profile.edit(({ dependencies }) => (dependencies.younger = '1.0.0'))
  rmSync(profile.package, { recursive: true })
  const before = profile.snapshot()
  const { code, stderr } = await world.setup(['--profile', 'young'])
  assert.equal(code, 6, stderr)
  assert.match(stderr, /would also install `younger@1.0.0`/)
  assert.deepEqual(profile.snapshot(), before)
})

test('an undecided build script neither fails the install nor runs', async () => {
  const ran = join(world.dir, 'ran')
  publish(
    world,
    packPlugin(world, 'builds', { manifest: { scripts: { install: `touch ${ran}` } } }),
  )
  const { stdout } = await profileOf(world, 'builds').plugin(['add', 'builds'])
  assert.match(stdout, /ERR_PNPM_IGNORED_BUILDS/)
  await assertInstalls('builds')
  assert.equal(existsSync(ran), false)
})

test('another pnpm store is used as it is, and a switched-off plugin stays off', async () => {
  const elsewhere = { XDG_DATA_HOME: join(world.dir, 'elsewhere') }
  const profile = await profileWith('moved', [packPlugin(world, 'off')], elsewhere)
  switchOff(profile, 'off')
  assert.match((await profile.plugin(['remove', 'off'])).stdout, /ERR_PNPM_UNEXPECTED_STORE/)
  await assertInstalls('moved')
  assert.deepEqual(profile.bundles(), ['@deepseek-ai/dsh-base', ours])
  assert.match(profile.read('node_modules/.modules.yaml'), /elsewhere/)
})

test('a package that is present but was never selected gets selected', async () => {
  switchOff(profileOf(world, 'moved'), ours)
  rmSync(join(world.store, 'receipts'), { recursive: true })
  await assertInstalls('moved')
})

test("another plugin's missing tarball is named and rolled back, and does not stop remove", async () => {
  const profile = profileOf(world, 'moved')
  const source = profile.manifest().dependencies.off.replace('file:', '')
  rmSync(dirname(source), { recursive: true })
  rmSync(join(profile.package, 'installation.json'))
  const before = profile.snapshot()
  const { code, stderr } = await world.setup(['--profile', 'moved'])
  assert.equal(code, 6, stderr)
  assert.match(stderr, /the plugin `off` came from `.*plugin\.tgz`, which is gone/)
  assert.deepEqual(profile.snapshot(), before)

  succeeded(await world.setup(['remove', '--profile', 'moved']))
  assert.deepEqual(Object.keys(profile.manifest().dependencies), ['off'])
})

test('pnpm that prints Done and never exits is ended', async () => {
  const profile = profileOf(world, 'hangs')
  world.write(
    join(profile.dir, '.pnpmfile.cjs'),
    "if (process.argv.includes('add')) { setInterval(() => {}, 1000); process.exit = () => {} }",
  )
  const output = await assertInstalls('hangs')
  assert.match(output, /Done in /)
  assert.match(output, /pnpm did not exit/)
})

test('no network and no cached metadata', async () => {
  publish(world, packPlugin(world, 'old'))
  await profileWith('offline', ['old'])
  rmSync(join(world.home, process.platform === 'darwin' ? 'Library/Caches' : '.cache'), {
    recursive: true,
  })
  world.registry.close()
  assert.match(await assertInstalls('offline'), /ERR_PNPM_/)
})
