// A DSH that is not on the PATH, and every pnpm that DSH accepts.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { test } from 'node:test'
import { dshScript, dshVersion, hostBin } from '../support/fixtures.mjs'
import { say } from '../support/model.mjs'
import { fetchPackage, packPlugin, publish } from '../support/packages.mjs'
import { succeeded, until } from '../support/processes.mjs'
import { anotherBuild, profileOf, report } from '../support/setup.mjs'
import { createWorld, defaultModel } from '../support/world.mjs'

const OLDER_PNPMS = ['8.15.9', '9.15.9', '10.34.11']
const HEADLESS = ['--profile', 'headless']

async function newWorld(t) {
  const world = await createWorld({ script: () => say('Hello') })
  t.after(() => world.close())
  await world.seedCodex()
  return world
}

async function assertAnswers(world) {
  const patch = world.write(join(world.dir, 'default.yml'), JSON.stringify([defaultModel()]))
  assert.equal(
    succeeded(await world.dsh([...HEADLESS, '--patch', patch, 'Hi'])).stdout.trim(),
    'Hello',
  )
}

function link(target, path) {
  fs.mkdirSync(dirname(path), { recursive: true })
  fs.symlinkSync(target, path)
  return path
}

/** Gives a PATH on which that version comes first. */
function withPnpm(world, version) {
  const folder = fs.mkdtempSync(join(world.dir, 'pnpm-'))
  execFileSync('tar', ['xzf', fetchPackage('pnpm', version), '-C', folder])
  const bin = dirname(link(join(folder, 'package/bin/pnpm.cjs'), join(folder, 'bin/pnpm')))
  fs.chmodSync(join(bin, 'pnpm'), 0o755)
  return { PATH: bin + delimiter + world.env.PATH }
}

function withoutDsh(world) {
  const bin = dirname(link(join(hostBin, 'pnpm'), join(world.dir, 'only-pnpm/pnpm')))
  return { PATH: world.env.PATH.replace(hostBin, bin) }
}

for (const version of OLDER_PNPMS) {
  test(`pnpm ${version} installs, upgrades what another version filled, and removes`, async (t) => {
    const world = await newWorld(t)
    const env = withPnpm(world, version)
    await report(world, HEADLESS, { env })
    await assertAnswers(world)
    await report(world, HEADLESS, { program: anotherBuild(world) })
    await report(world, HEADLESS, { env, program: anotherBuild(world) })
    await assertAnswers(world)
    await report(world, ['remove', ...HEADLESS], { env })
    assert.ok(!fs.existsSync(profileOf(world, 'headless').package))
  })
}

for (const upset of ['another version of pnpm', 'a move']) {
  test(`beside other plugins, ${upset} is got through or mended by the hint's command`, async (t) => {
    const world = await newWorld(t)
    publish(world, packPlugin(world, 'other-plugin'))
    const home = upset === 'a move' ? join(world.home, 'before') : world.dshHome
    const env = withPnpm(world, '9.15.9')
    succeeded(await profileOf(world, 'headless', home).plugin(['add', '-w', 'other-plugin'], env))
    if (home !== world.dshHome) fs.renameSync(home, world.dshHome)
    const [profile, now] = [profileOf(world, 'headless'), { env: upset === 'a move' ? env : {} }]
    const before = profile.snapshot()
    const { code, stderr } = await world.setup(HEADLESS, now)
    if (code !== 0) {
      assert.deepEqual([code, profile.snapshot()], [6, before])
      assert.match(stderr, /\.modules\.yaml/)
      succeeded(await world.dsh(/`dsh (plugin [^`]+)`/.exec(stderr)[1].split(' '), now))
      await report(world, HEADLESS, now)
    }
    assert.ok(fs.existsSync(join(profile.dir, 'node_modules/other-plugin/package.json')))
    await assertAnswers(world)
  })
}

test('a workspace in the home folder does not capture the install', async (t) => {
  const world = await newWorld(t)
  const profile = profileOf(world, 'headless')
  succeeded(await profile.plugin(['version-exemptions']))
  fs.rmSync(join(profile.dir, 'pnpm-workspace.yaml'))
  world.write(join(world.home, 'pnpm-workspace.yaml'), "packages: ['.dsh/**']\n")
  assert.equal((await report(world, HEADLESS)).profiles[0].getsWorkspace, true)
  assert.deepEqual(
    fs.readdirSync(world.home).filter((name) => /node_modules|lock/.test(name)),
    [],
  )
  await assertAnswers(world)
})

test("Ctrl-C leaves no note of a running pnpm, and another's note is named", async (t) => {
  const world = await newWorld(t)
  const note = join(profileOf(world, 'headless').dir, '.plugin-manager', 'run.json')
  const slow = world.write(join(world.dir, 'slow/pnpm'), '#!/bin/sh\n[ $1 = add ] && exec sleep 60')
  fs.chmodSync(slow, 0o755)
  const running = world.startSetup(HEADLESS, {
    env: { PATH: dirname(slow) + delimiter + world.env.PATH },
  })
  await until('pnpm to run', () => fs.existsSync(note))
  running.child.kill('SIGINT')
  assert.deepEqual([(await running.done).code, fs.existsSync(note)], [130, false])

  world.write(note, 'not a run')
  const { code, stderr } = await world.setup(HEADLESS)
  assert.deepEqual([code, fs.existsSync(note)], [6, true])
  assert.match(stderr, /run\.json does not name a package run; delete it/)
})

test('the DSH that `npx` has run is found, and without it the hint says what to type', async (t) => {
  const world = await newWorld(t)
  const env = withoutDsh(world)
  const { code, stderr } = await world.setup(HEADLESS, { env })
  assert.equal(code, 3)
  assert.match(stderr, /npx @deepseek-ai\/dsh --version/)
  assert.doesNotMatch(
    stderr + (await world.setup(['--profile', 'desktop'], { env })).stderr,
    /Applications/,
  )

  const location = link(dshScript, join(world.home, '.npm/_npx/0a1b/node_modules/.bin/dsh'))
  const { dsh } = (await report(world, HEADLESS, { env })).profiles[0]
  assert.deepEqual([dsh.location, dsh.version], [location, dshVersion])
  await assertAnswers(world)
})

test('the DSH that pip has installed is found, with its version', async (t) => {
  const world = await newWorld(t)
  const prefix = join(world.home, '.local')
  fs.chmodSync(
    world.write(join(prefix, 'bin/dsh'), `#!/bin/sh\nexec node '${dshScript}' "$@"`),
    0o755,
  )
  world.write(
    join(
      prefix,
      'lib/python3.12/site-packages/deepseek_harness_runtime_bin-0.2.1rc2.dist-info/METADATA',
    ),
    '',
  )
  const { stdout } = succeeded(
    await world.setup(HEADLESS, { env: { ...withoutDsh(world), DSH_HOME: undefined } }),
  )
  assert.ok(
    stdout.includes(dshVersion) && stdout.includes(`DSH_HOME. Set it to ${world.dshHome}`),
    stdout,
  )
  await assertAnswers(world)
})
