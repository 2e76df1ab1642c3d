// The Linux tarball, install.sh, and what keeps a test build from passing for a release.
import assert from 'node:assert/strict'
import { hash } from 'node:crypto'
import fs from 'node:fs'
import { join } from 'node:path'
import { after, before, test } from 'node:test'
import { executable, platform } from '../support/fixtures.mjs'
import { say } from '../support/model.mjs'
import { run, succeeded } from '../support/processes.mjs'
import { createWorld, defaultModel } from '../support/world.mjs'
import { dist, mirror, release, version, whileDamaged } from './release.mjs'

const name = `dsh-codex-setup-${version}-${platform}`
let world, out

before(async () => {
  world = await createWorld({ script: () => say('Hello from the tarball') })
  out = join(world.dir, 'out')
  const { url, close } = await mirror(out)
  world.onClose(close)
  await release(out, { [platform]: executable }, { DSH_CODEX_RELEASE_URL: url })
})
after(() => world.close())

const inWorld = (program, args, input) =>
  run(program, args, { cwd: world.workspace, env: world.env, input })
const pipeToShell = (...args) =>
  inWorld('sh', ['-s', '--', ...args], fs.readFileSync(join(out, 'install.sh')))

test('the tarball does the main job outside the checkout, and may then be deleted', async () => {
  succeeded(await inWorld('tar', ['-xzf', join(out, `${name}.tar.gz`)]))
  await world.seedCodex()
  succeeded(await inWorld(`./${name}/dsh-codex-setup`, ['--profile', 'headless']))
  fs.rmSync(join(world.workspace, name), { recursive: true })
  world.patchDsh([defaultModel()])
  assert.match(
    succeeded(await world.dsh(['--profile', 'headless', 'Hi'])).stdout,
    /Hello from the tarball/,
  )
})

test('install.sh passes on arguments and the exit code, and runs nothing that differs', async () => {
  const { code, stdout } = await pipeToShell(
    'status',
    '--dsh-home',
    join(world.dir, 'a b'),
    '--json',
  )
  assert.deepEqual([code, JSON.parse(stdout).version], [9, version])
  await whileDamaged(join(out, name), async () => {
    const { code, stdout } = await pipeToShell('--version')
    assert.deepEqual([code, stdout], [5, ''])
  })
})

test("the cask for Homebrew has the hash of the release's app", async () => {
  const folder = join(world.dir, 'with-app')
  const zip = `dsh-codex-setup-${version}-macos.app.zip`
  world.write(join(folder, zip), 'an app')
  const args = [
    '--test-keys',
    '--out',
    folder,
    '--with',
    `${platform}=${executable}`,
    'linux',
    'index',
  ]
  succeeded(await dist('release', args))
  const cask = fs.readFileSync(join(folder, 'homebrew', 'dsh-codex-setup.rb'), 'utf8')
  assert.doesNotMatch(cask, /@[A-Z]/)
  assert.match(cask, new RegExp(`version "${version}"\\s+sha256 "${hash('sha256', 'an app')}"`))
})

test('verify notices a changed file and one that is not listed', async () => {
  const verify = () => dist('verify', ['--test-keys', out])
  assert.match(succeeded(await verify()).stdout, /TEST build/)
  await whileDamaged(join(out, `${name}.tar.gz`), async () => {
    assert.match((await verify()).stderr, /not true: every file matches/)
  })
  const stray = world.write(join(out, 'stray.exe'), '')
  assert.match((await verify()).stderr, /not true: SHA256SUMS lists/)
  fs.rmSync(stray)
})

test('a test build never passes for a real one, even with its marks taken off', async () => {
  assert.match((await dist('verify', [out])).stderr, /is a test build/)
  const [key] = /^test:.*/m.exec(fs.readFileSync(join(out, 'TEST-KEYS.txt'), 'utf8'))
  const sums = join(out, 'SHA256SUMS')
  fs.rmSync(join(out, 'TEST-KEYS.txt'))
  fs.writeFileSync(sums, fs.readFileSync(sums, 'utf8').replace(/.*TEST-KEYS.txt\n/, ''))
  const verify = async (keys) =>
    (await dist('verify', [out], { DSH_CODEX_UPDATE_KEYS: keys })).stderr
  assert.match(await verify(key), /holds a test key/)
  assert.match(await verify(key.slice('test:'.length)), /not true: update.json is signed/)
})

test('a real release needs its keys, and an executable that was built with them', async () => {
  const real = join(world.dir, 'real')
  const attempt = async (env, ...parts) =>
    (await dist('release', ['--out', real, '--with', `${platform}=${executable}`, ...parts], env))
      .stderr
  const keys = {
    DSH_CODEX_UPDATE_KEYS: `${'Q'.repeat(43)}=`,
    DSH_CODEX_RELEASE_URL: 'https://releases.example',
  }
  assert.match(await attempt({}), /`DSH_CODEX_UPDATE_KEYS` is not set/)
  assert.match(await attempt(keys, 'linux', 'windows'), /`WINDOWS_CERTIFICATE` is not set/)
  assert.match(await attempt(keys, 'linux'), /was not built with these DSH_CODEX_UPDATE_KEYS/)
  assert.deepEqual(fs.readdirSync(real), [])
})
