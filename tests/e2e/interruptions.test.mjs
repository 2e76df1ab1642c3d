// Kills, Ctrl-C, other writers and other installers.
import assert from 'node:assert/strict'
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { after, test } from 'node:test'
import { executable, stoppable } from '../support/fixtures.mjs'
import { descendants, succeeded, survivors, until } from '../support/processes.mjs'
import { anotherBuild, ours, profileOf, report, startHeld } from '../support/setup.mjs'
import { startWeb } from '../support/web.mjs'
import { createWorld } from '../support/world.mjs'

const world = await createWorld()
after(() => world.close())
await world.seedCodex()
const web = profileOf(world)
const builds = [stoppable, anotherBuild(world, stoppable)]
/** The build that is not installed, so that running it is an upgrade. */
const upgrade = () => ({ program: builds.reverse()[0] })

const booted = new Set()

/** Composing loads every selected bundle's patch. Each new kind of state also gets a whole boot. */
async function assertBoots() {
  succeeded(await world.dsh(['--profile', 'web', '--dump-config']))
  const state = [web.bundles().includes(ours), existsSync(web.package)].join()
  if (!booted.has(state)) await (await startWeb(world)).stop()
  booted.add(state)
}

async function assertInstalled() {
  const { profiles } = await report(world, ['status'])
  assert.deepEqual(
    profiles.map(({ state }) => state),
    ['installed'],
  )
  assert.equal(web.bundles().filter((name) => name === ours).length, 1)
  assert.equal(readdirSync(join(web.dir, '.dsh-codex-setup')).length, 1)
}

/** The steps come from a run that is left alone, so a new one is tested without being listed. */
async function killAtEveryStep(t, args, prepare, check) {
  const whole = await startHeld(world, null, args, await prepare())
  succeeded(await whole.done)
  assert.ok(whole.reached().length >= 5)
  for (const step of whole.reached()) {
    await t.test(step, async () => {
      const options = await prepare()
      await (await startHeld(world, step, args, options)).kill()
      await assertBoots()
      await report(world, args, options)
      await check()
    })
  }
}

test('a first install that is killed', (t) => {
  function forget() {
    for (const path of [
      web.dir,
      ...['receipts', 'versions', 'bin'].map((it) => join(world.store, it)),
    ]) {
      rmSync(path, { recursive: true, force: true })
    }
  }
  return killAtEveryStep(t, [], forget, assertInstalled)
})

test('an upgrade that is killed', (t) => killAtEveryStep(t, [], upgrade, assertInstalled))

test('a kill while pnpm runs ends pnpm, and a kill while that is undone does no harm', async () => {
  const options = upgrade()
  const held = await startHeld(world, null, [], options)
  const children = await until('pnpm', () => {
    const found = descendants(held.child.pid)
    return found.some(({ command }) => command.includes('pnpm')) && found
  })
  await held.kill()
  await until('its children to end', () => survivors(children).length === 0)
  await assertBoots()
  await (await startHeld(world, 'undoing', [], options)).kill()
  await assertBoots()
  await report(world, [], options)
  await assertInstalled()
})

test('Ctrl-C puts every file back, once DSH has let go of its own lock', async () => {
  const before = web.snapshot()
  const held = await startHeld(world, 'changed', [], { program: builds[1] })
  const lock = world.write(join(web.dir, 'package.json.lock'), `${process.pid}\n`)
  const changed = web.snapshot()
  held.child.kill('SIGINT')
  await until('the rollback', () => held.output.stderr.includes('Undoing'))

  const impatient = await world.setup(['remove'], { env: { DSH_CODEX_LOCK_TIMEOUT: '1' } })
  assert.equal(impatient.code, 7, impatient.stderr)
  assert.deepEqual(web.snapshot(), changed)

  // An owner that has ended: the lock is taken over.
  world.write(lock, `${2 ** 30}\n`)
  assert.equal((await held.done).code, 130)
  assert.deepEqual(web.snapshot(), before)
  await assertInstalled()
})

test('a remove that is killed', (t) => {
  const reinstall = async () => void (await report(world, []))
  return killAtEveryStep(t, ['remove'], reinstall, async () => {
    assert.doesNotMatch(JSON.stringify(web.snapshot()), /dsh-codex-setup/)
    assert.equal((await world.setup(['status'])).code, 9)
  })
})

test('a rollback keeps what someone else has installed meanwhile', async () => {
  const held = await startHeld(world, 'changed', [])
  const dsh = { bundle: { patch: './patch.yml' } }
  world.write(
    join(world.dir, 'other', 'package.json'),
    JSON.stringify({ name: 'other', version: '1.0.0', dsh }),
  )
  world.write(join(world.dir, 'other', 'patch.yml'), '[]')
  succeeded(await web.plugin(['add', `file:${join(world.dir, 'other')}`]))
  assert.equal((await held.kill('SIGINT')).code, 130)
  assert.deepEqual(Object.keys(web.manifest().dependencies), ['other'])
  assert.equal(web.bundles().at(-1), 'other')
  assert.match(web.read('pnpm-lock.yaml'), /other@file:/)
  assert.doesNotMatch(JSON.stringify(web.snapshot()), /dsh-codex-setup/)
  succeeded(await web.plugin(['install', '--frozen-lockfile']))
})

test('eight installers started at once leave one good install', async () => {
  rmSync(world.store, { recursive: true })
  rmSync(world.dshHome, { recursive: true })
  const reports = await Promise.all(Array.from({ length: 8 }, () => report(world, [])))
  const actions = reports.map(({ profiles }) => profiles[0].action).sort()
  assert.deepEqual(actions, ['install', ...Array(7).fill('nothing')])
  assert.equal(world.registry.requests.filter(({ url }) => url.endsWith('.tgz')).length, 1)
  assert.equal(readdirSync(join(world.store, 'versions')).length, 1)
  await assertInstalled()
  await assertBoots()
})

test('only the debug build has the hook of these tests', { skip: executable === stoppable }, () => {
  const hasHook = (program) => readFileSync(program).includes('DSH_CODEX_TEST')
  assert.deepEqual([hasHook(stoppable), hasHook(executable)], [true, false])
})
