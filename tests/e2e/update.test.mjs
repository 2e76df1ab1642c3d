// An older build updates to the executable under test. The tests are one story, told in order.
import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import fs from 'node:fs'
import { join } from 'node:path'
import { after, test } from 'node:test'
import {
  codexBinary,
  codexVersions,
  executable,
  platform,
  stoppable,
} from '../support/fixtures.mjs'
import { call, say } from '../support/model.mjs'
import { startWithMachineCopy, withoutMounts } from '../support/mounts.mjs'
import { packRelease, publish as publishPackage } from '../support/packages.mjs'
import { run, start, succeeded, until } from '../support/processes.mjs'
import { startProxy } from '../support/proxy.mjs'
import {
  buildOlder,
  currentVersion,
  olderVersion,
  publishCodex,
  startReleases,
  testKey,
} from '../support/releases.mjs'
import { startSidecar } from '../support/sidecar.mjs'
import { createWorld, defaultModel } from '../support/world.mjs'

const older = buildOlder()
const world = await createWorld()
after(() => world.close())
const releases = await startReleases(world)
const command = join(world.store, 'bin', 'dsh-codex-setup')
const checkpoints = join(world.dir, 'checkpoints')

const setup = (args, program = command) => run(program, args, { env: world.env })
const json = async (...args) => JSON.parse(succeeded(await setup([...args, '--json'])).stdout)
const versionOf = async (program) => (await setup(['--version'], program)).stdout.split(/\s/)[1]
const readJson = (...path) => JSON.parse(fs.readFileSync(join(...path), 'utf8'))

const setMode = (update) =>
  world.write(join(world.store, 'settings.json'), JSON.stringify({ update }))

function receipts() {
  const folder = join(world.store, 'receipts')
  return fs.readdirSync(folder).map((name) => readJson(folder, name))
}

/** Looks at the receipts, at what DSH would load, and at the command. */
async function assertInstalled(version, codex = codexVersions[0]) {
  for (const receipt of receipts()) {
    const bundle = join(world.dshHome, 'profiles', receipt.profile, 'node_modules/dsh-codex-setup')
    const installation = readJson(bundle, 'installation.json')
    assert.deepEqual([receipt.version, receipt.codexVersion], [version, codex])
    assert.equal(await versionOf(installation.sidecar), version)
    assert.equal(await versionOf(installation.codex), codex)
  }
  assert.equal(await versionOf(command), version)
}

/** The model has DSH print a random value, and repeats it once `held` settles. */
async function assertTurnWorks(held = () => {}) {
  const value = randomUUID()
  world.write(join(world.workspace, 'value'), value)
  world.model.script = ({ toolResult, tools }) => {
    if (toolResult) return [say('It is '), held(), say(toolResult)]
    if (tools.length === 0) return say('A title')
    return call('bash', { command: 'cat value', description: 'Print the value' })
  }
  const { stdout } = succeeded(await world.dsh(['--profile', 'headless', 'print it']))
  assert.ok(stdout.includes(value), stdout)
}

/** A program started with `env` waits at `checkpoint` until it is released. */
function holdAt(checkpoint) {
  fs.rmSync(checkpoints, { recursive: true, force: true })
  const hold = world.write(join(checkpoints, checkpoint), '')
  const log = world.write(join(checkpoints, 'reached'), '')
  return {
    env: { ...world.env, DSH_CODEX_TEST_CHECKPOINTS: checkpoints },
    reached: () => fs.readFileSync(log, 'utf8').includes(`${checkpoint}\n`),
    release: () => fs.rmSync(hold),
  }
}

/** Kills the command, and the installers that it has started, at a checkpoint. */
async function killAt(checkpoint, args) {
  const { env, reached } = holdAt(checkpoint)
  const { child, done, output } = start(command, args, { env, detached: true })
  await until(checkpoint, () => {
    assert.equal(child.exitCode, null, output.stderr)
    return reached()
  })
  process.kill(-child.pid, 'SIGKILL')
  await done
}

/** Runs the installed sidecar in `mode` until it has looked for an update. */
async function withSidecar(mode, use) {
  const log = join(world.store, 'logs', 'bridge.log')
  fs.rmSync(log, { force: true })
  setMode(mode)
  const sidecar = await startSidecar(
    { env: { ...world.env, DSH_CODEX_LOG: 'debug' } },
    receipts()[0],
  )
  try {
    await until('the look', () => /update: /.test(fs.readFileSync(log, 'utf8')))
    await use(await sidecar.call('update.status'), sidecar)
  } finally {
    await sidecar.stop()
    setMode('off')
  }
}

await world.seedCodex()
succeeded(await setup(['--profile', 'headless'], older))
world.patchDsh([defaultModel()])
setMode('off')

test('a build without a key refuses to update', async () => {
  const { code, stderr } = await setup(['update'], executable)
  assert.match(stderr, /no update key/)
  assert.deepEqual([code, releases.requests], [2, []])
})

test('--check exits 100 only when there is something newer', async () => {
  releases.publish({ version: olderVersion, file: older })
  assert.match(succeeded(await setup(['update', '--check'])).stdout, /up to date/)
  releases.publish()
  const { code, stdout, stderr } = await setup(['update', '--check', '--json'])
  assert.deepEqual([code, JSON.parse(stdout).version], [100, currentVersion])
  assert.match(stderr, /test build/)
  assert.deepEqual(releases.requests, ['update.json', 'update.json'])
})

const edit = (path, change) => fs.writeFileSync(path, change(fs.readFileSync(path)))
const relabel = (bytes) => {
  const envelope = JSON.parse(bytes)
  const payload = btoa(atob(envelope.payload).replace(`"${currentVersion}"`, '"9.0.0"'))
  return JSON.stringify({ ...envelope, payload })
}
const { publish } = releases
const badReleases = [
  [
    'a tampered executable',
    /hash .* does not match/,
    () => edit(publish().asset, (bytes) => bytes.fill(7, 999, 1010)),
  ],
  ['a longer executable', /larger than/, () => fs.appendFileSync(publish().asset, 'more')],
  ['an edited manifest', /no valid signature/, () => edit(publish().manifest, relabel)],
  ["a stranger's signature", /no valid signature/, () => publish({ key: testKey('other') })],
  ['a relabelled executable', /really version/, () => publish({ version: '9.0.0' })],
  ['an older version', /older than your/, () => publish({ version: '0.0.0' })],
  ['a replayed manifest', /seen before/, () => publish({ args: ['--sequence', '1'] })],
  ['an expired manifest', /expired/, () => publish({ args: ['--days', '0'] })],
  [
    'a release for another platform',
    /no build for/,
    () => publish({ builtFor: platform === 'darwin-x64' ? 'linux-x64' : 'darwin-x64' }),
  ],
  [
    'an executable that does not start',
    /is refused/,
    () => publish({ file: world.write(join(world.dir, 'foreign'), 'MZ\0\0') }),
  ],
]

for (const [name, reason, arrange] of badReleases) {
  test(`${name} is refused with nothing changed`, async () => {
    const snapshot = () => [receipts(), fs.readdirSync(join(world.store, 'versions'))]
    const before = snapshot()
    arrange()
    const { code, stderr } = await setup(['update'])
    assert.match(stderr, reason)
    assert.equal(code, 5)
    assert.deepEqual(snapshot(), before)
    await assertInstalled(olderVersion)
  })
}

test('a machine-wide copy is not replaced', { skip: withoutMounts }, async () => {
  publish()
  const folder = join(world.dir, 'machine')
  fs.cpSync(older, join(folder, 'dsh-codex-setup'))
  const update = ['/opt/dsh-codex-setup/dsh-codex-setup', 'update']
  const { code, stderr } = await startWithMachineCopy(world, folder, update).done
  assert.match(stderr, /only an administrator/)
  assert.equal(code, 2)
  assert.equal(await versionOf(join(folder, 'dsh-codex-setup')), olderVersion)
  await assertInstalled(olderVersion)
})

test('`off` asks the release server nothing', async () => {
  publish()
  releases.requests.length = 0
  await withSidecar('off', ({ mode }) => assert.equal(mode, 'off'))
  assert.deepEqual(releases.requests, [])
})

test('`notify` offers a release and fetches only its manifest', async () => {
  publish()
  releases.requests.length = 0
  await withSidecar('notify', ({ offer, installed }) => {
    assert.deepEqual([offer, installed], [{ version: currentVersion, codex: null }, null])
  })
  assert.deepEqual(releases.requests, ['update.json'])
})

test("a failed check keeps a mirror's token out of the log, the page and the reports", async (t) => {
  const address = `${world.registry.url.replace('//', '//me:SECRET@')}/SECRET/?token=SECRET`
  t.mock.property(world.env, 'DSH_CODEX_UPDATE_URL', address)
  fs.rmSync(join(world.store, 'update', 'last-check'))
  await withSidecar('notify', async ({ lastError }, sidecar) => {
    assert.match(lastError, /update\.json answered 404/)
    const log = fs.readFileSync(join(world.store, 'logs', 'bridge.log'), 'utf8')
    assert.match(log, /update: failed: refused/)
    assert.doesNotMatch(lastError + log + (await sidecar.call('control.report')), /SECRET/)
  })
})

test('a kill at any step leaves a working version, and the next run finishes', async () => {
  publish({ file: stoppable })
  for (const checkpoint of ['update-staged', 'update-recorded', 'store-filled']) {
    await killAt(checkpoint, ['update'])
    await assertInstalled(olderVersion)
  }
  await killAt('plugin-command-run', ['update'])
  await assertTurnWorks()
  await killAt('receipt-written', ['update'])
  await killAt('update-switched', ['update'])
  await assertInstalled(currentVersion)
})

test('a rollback survives a kill too, and needs no server', async () => {
  releases.requests.length = 0
  await killAt('rollback-recorded', ['update', '--rollback'])
  assert.equal((await json('update', '--rollback')).version, currentVersion)
  await assertInstalled(olderVersion)
  assert.deepEqual(releases.requests, [])
  assert.match((await setup(['update', '--rollback'])).stderr, /no update to roll back/)
})

test('`auto` leaves a rolled-back release alone, but the button installs it', async () => {
  await withSidecar('auto', async (status, sidecar) => {
    assert.deepEqual(releases.requests, [], 'the day has had its check')
    assert.deepEqual(status.offer, { version: currentVersion, codex: null })
    await assertInstalled(olderVersion)
    const applied = await sidecar.call('update.apply')
    assert.deepEqual([applied.offer, applied.installed], [null, currentVersion])
  })
  await json('update', '--rollback')
})

test('an update reaches every profile and the copy that was typed, while a turn streams', async () => {
  succeeded(await setup(['--profile', 'web']))
  const downloaded = join(world.home, 'dsh-codex-setup')
  fs.copyFileSync(older, downloaded)
  const { url, close } = await startProxy(new URL(world.env.DSH_CODEX_UPDATE_URL).port)
  world.onClose(close)
  const proxy = ['--proxy', url]
  let update
  await assertTurnWorks(() => (update = setup(['update', ...proxy], downloaded)))
  assert.match(succeeded(await update).stdout, /Updated to .*\n[^]*`headless`, `web`/)
  await assertInstalled(currentVersion)
  assert.equal(await versionOf(downloaded), currentVersion)
  assert.equal(readJson(world.store, 'settings.json').proxy, undefined)
  await assertTurnWorks()
})

test("a plugin that was removed with DSH's own command does not come back", async () => {
  succeeded(await world.dsh(['plugin', '--profile', 'web', 'remove', 'dsh-codex-setup']))
  assert.deepEqual((await json('update', '--rollback')).profiles, ['headless'])
  assert.equal(await versionOf(command), olderVersion)
  await json('remove', '--profile', 'web')
  await assertInstalled(olderVersion)
})

const publishPin = ({ pins }) =>
  publish({ version: olderVersion, file: older, args: ['--pins', pins] })

test('a moved pin that fails the containment probe never goes live', async () => {
  publishPin(publishCodex(world, '9.1.0', 'exit 1'))
  const { code, stderr } = await setup(['update'])
  assert.match(stderr, /Codex stays at/)
  assert.equal(code, 5)
  await json('--profile', 'headless')
  await assertInstalled(olderVersion)
})

test('a pin that breaks out of the probe is declined for good', async () => {
  publishPin(
    publishCodex(world, '9.1.1', `exec '${codexBinary()}' "$@" -c features.view_image=true`),
  )
  const { code, stderr } = await setup(['update'])
  assert.match(stderr, /Codex stays at .*its own tool/)
  assert.deepEqual(
    [code, readJson(world.store, 'update', 'state.json').declined.codex],
    [5, '9.1.1'],
  )
})

test('`auto` moves a pin whose probe once did not finish, although DSH is closed meanwhile', async () => {
  const bad = world.write(join(world.dir, 'bad-day'), '')
  publishPin(publishCodex(world, '9.2.0', `[ -e '${bad}' ] || exec '${codexBinary()}' "$@"`))
  assert.match((await setup(['update'])).stderr, /Codex stays at[^]*tries that version again/)
  fs.rmSync(bad)
  assert.equal((await setup(['update', '--check'])).code, 100)
  setMode('auto')
  const { env, reached, release } = holdAt('pin-probed')
  const sidecar = await startSidecar({ env }, receipts()[0])
  await until('the probe', reached, 300_000).finally(sidecar.stop)
  setMode('off')
  await assertInstalled(olderVersion)
  release()
  // This waits for the lock of the update in progress.
  succeeded(await setup(['update', '--check']))
  await assertInstalled(olderVersion, '9.2.0')
  await assertTurnWorks()
  assert.equal((await json('update', '--rollback')).codex, '9.2.0')
  await assertInstalled(olderVersion)
})

test('a version that the policy or the user has fixed outranks a moved pin', async () => {
  const policy = world.write(join(world.dir, 'policy.toml'), `codexVersion = '${codexVersions[0]}'`)
  assert.equal((await json('update', '--policy', policy)).codex, null)
  await json('--profile', 'headless', '--codex-version', codexVersions[0])
  assert.equal((await json('update')).codex, null)
  await assertInstalled(olderVersion)
})

test('a kill just after the pin has moved can be rolled back', async () => {
  await json('--profile', 'headless', '--codex-version', 'default')
  await killAt('pin-moved', ['update'])
  await assertInstalled(olderVersion)
  await json('update', '--rollback')
  await assertInstalled(olderVersion)
})

test('after a rotation only the new key counts', async () => {
  const [old, next] = [testKey(), testKey('other')]
  const both = [old, next].map(({ file }) => fs.readFileSync(file)).join('')
  const check = async () => (await setup(['update', '--check'])).code
  publish({
    key: { file: world.write(join(world.dir, 'both.pem'), both) },
    args: ['--keys', next.name],
  })
  assert.equal(await check(), 100)
  publish({ key: old })
  assert.equal(await check(), 5)
  publish({ key: next })
  assert.equal(await check(), 100)
})

test('an install by name is updated through its registry', async (t) => {
  const user = await createWorld({ script: () => say('Hello') })
  t.after(() => user.close())
  user.env.DSH_CODEX_UPDATE_URL = world.env.DSH_CODEX_UPDATE_URL
  for (const tarball of packRelease(user, older, olderVersion)) publishPackage(user, tarball)
  succeeded(await user.dsh(['plugin', '--profile', 'headless', 'add', 'dsh-codex-setup']))
  await user.seedCodex()
  user.patchDsh([defaultModel()])
  const answer = async () =>
    succeeded(await user.dsh(['--profile', 'headless', 'Hi'])).stdout.trim()
  assert.equal(await answer(), 'Hello')

  publish()
  for (const tarball of packRelease(user, executable, currentVersion)) publishPackage(user, tarball)
  const update = async (...args) => {
    succeeded(
      await run(join(user.store, 'bin', 'dsh-codex-setup'), ['update', ...args], { env: user.env }),
    )
    return readJson(user.dshHome, 'profiles/headless/package.json').dependencies['dsh-codex-setup']
  }
  assert.deepEqual([await update(), await answer()], [currentVersion, 'Hello'])
  assert.equal(await update('--rollback'), olderVersion)
})
