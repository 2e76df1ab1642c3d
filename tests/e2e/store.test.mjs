// Nothing is deleted that is someone else's, that works, or that a profile may be using.
import assert from 'node:assert/strict'
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { after, test } from 'node:test'
import { run, succeeded } from '../support/processes.mjs'
import { anotherBuild, profileOf, report, startHeld } from '../support/setup.mjs'
import { createWorld } from '../support/world.mjs'

const world = await createWorld()
after(() => world.close())
await world.install('web')
const web = profileOf(world)
const receiptOf = (profile) => {
  const folder = join(world.store, 'receipts')
  return join(
    folder,
    readdirSync(folder).find((name) => name.startsWith(profile)),
  )
}
const status = async (options) =>
  JSON.parse((await world.setup(['status', '--json'], options)).stdout)

test("a folder that holds only the user's own `codex` is not taken for the store", async () => {
  const theirs = join(world.dir, 'tools')
  const file = world.write(join(theirs, 'codex', 'src', 'main.rs'), 'mine')
  for (const args of [[], ['remove', '--purge']]) {
    const { code, stderr } = await world.setup(args, { env: { DSH_CODEX_HOME: theirs } })
    assert.equal(code, 2)
    assert.match(stderr, /holds other files, such as `codex.src`/)
  }
  assert.equal(readFileSync(file, 'utf8'), 'mine')
})

test('a repair that cannot download leaves a Codex that lacks only a helper', async () => {
  const { codex } = web.installation()
  const helper = join(dirname(codex), '..', 'codex-path', 'rg')
  rmSync(helper)
  world.registry.intercept = (_, response) => response.writeHead(404).end()
  assert.equal((await world.setup(['doctor', '--fix'])).code, 8)
  assert.equal((await world.setup([])).code, 4)
  succeeded(await run(codex, ['--version'], { env: world.env }))

  world.registry.intercept = () => false
  succeeded(await world.setup([]))
  assert.ok(existsSync(helper))
  assert.equal(readdirSync(join(world.store, 'codex')).length, 1)
})

test('`--proxy` is not kept by a run that fails', async () => {
  const held = await startHeld(world, 'changed', [
    '--profile',
    'headless',
    '--proxy',
    world.registry.url,
  ])
  assert.equal((await held.kill('SIGINT')).code, 130)
  assert.ok(!existsSync(join(world.store, 'settings.json')))
})

test('a profile whose receipt cannot be read keeps its sidecar, and is called damaged', async () => {
  const { sidecar } = web.installation()
  const receipt = world.write(receiptOf('web'), '\0\0\0')
  const [{ profile, state }] = (await status()).profiles
  assert.deepEqual([profile, state], ['web', 'damaged'])
  assert.match((await world.setup(['status'])).stdout, /is damaged; run .*--profile web/)

  const elsewhere = { env: { DSH_HOME: join(world.dir, 'another-home') } }
  await report(world, ['--profile', 'headless'], { ...elsewhere, program: anotherBuild(world) })
  assert.deepEqual((await status(elsewhere)).unreadableReceipts, [receipt])
  assert.equal((await world.setup(['remove', '--all', '--purge'], elsewhere)).code, 2)
  succeeded(await world.setup(['remove', '--profile', 'headless'], elsewhere))
  assert.equal((await report(world, ['remove', '--profile', 'other', '--purge'])).purged, false)
  assert.ok(existsSync(sidecar))

  succeeded(await world.setup(['--profile', 'web']))
  assert.equal((await status()).profiles[0].state, 'installed')
})

test('`remove --all` finds a profile without a receipt, and a purge leaves what is not ours', async () => {
  const theirs = ['notes.txt', join('codex', 'mine.txt'), join('logs', 'mine.log')]
  for (const name of theirs) world.write(join(world.store, name), 'mine')
  succeeded(await world.setup(['install', '--repair']))
  rmSync(receiptOf('web'))
  const { profiles } = await report(world, ['remove', '--all', '--purge'])
  assert.deepEqual(
    profiles.map(({ profile, removed }) => [profile, removed]),
    [['web', true]],
  )
  assert.deepEqual(
    readdirSync(world.store, { recursive: true }).sort(),
    [...theirs, 'codex', 'logs'].sort(),
  )
})
