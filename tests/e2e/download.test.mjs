// Codex's way into the store: from a registry or a kit, and only with the pinned hash.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import { join } from 'node:path'
import { afterEach, beforeEach, test } from 'node:test'
import { codexVersions, executable } from '../support/fixtures.mjs'
import { startOnSmallDisk, withoutMounts } from '../support/mounts.mjs'
import { succeeded } from '../support/processes.mjs'
import { publishCodex } from '../support/releases.mjs'
import { createWorld } from '../support/world.mjs'

let world
beforeEach(async () => (world = await createWorld()))
afterEach(() => world.close())

const install = (...args) => world.setup(['--profile', 'headless', ...args])
const unpinned = (version, { sha512 }) => ['--codex-version', version, '--codex-sha512', sha512]

function assertRefused({ code, stderr }, expected, reason) {
  assert.match(stderr, reason)
  assert.equal(code, expected)
  assert.deepEqual(fs.readdirSync(join(world.store, 'codex')), [])
  assert.ok(!fs.existsSync(join(world.dshHome, 'profiles', 'headless')))
}

test('a kit of the real Codex installs with no network', async () => {
  const version = ['--codex-version', codexVersions[1]]
  succeeded(await world.setup(['pack', '-o', 'kit.zip', ...version]))
  world.registry.close()
  assertRefused(await install('--offline', 'kit.zip'), 2, /hint: add `--codex-version 0\.147\.0`/)
  const { stdout } = succeeded(await install('--offline', 'kit.zip', '--json', ...version))
  const { codex } = JSON.parse(stdout).profiles[0]
  assert.equal(codex.version, codexVersions[1])
  assert.ok(fs.existsSync(join(codex.executable, '..', '..', 'codex-path', 'rg')))
})

test('a kit that is damaged, foreign or no zip is refused', async () => {
  const choice = unpinned('9.0.0', publishCodex(world, '9.0.0'))
  succeeded(await world.setup(['pack', '-o', 'kit.zip', ...choice]))
  const kit = fs.readFileSync(join(world.workspace, 'kit.zip'))
  const installFrom = (bytes) =>
    install('--offline', world.write(join(world.dir, 'changed.zip'), bytes), ...choice)
  assertRefused(await installFrom(Buffer.from(kit).fill(0, 120, 130)), 5, /does not match/)
  assertRefused(await installFrom(kit.subarray(0, 200)), 2, /not a usable offline kit/)
  const foreign = kit.toString('latin1').replaceAll(`-${process.platform}-`, '-win32-')
  assertRefused(await installFrom(Buffer.from(foreign, 'latin1')), 2, /for win32-[^]*pack --target/)
})

test("a registry's own Codex is refused before anything of it runs", async () => {
  const marker = join(world.dir, 'ran')
  publishCodex(world, codexVersions[0], `touch '${marker}'`)
  assertRefused(await install(), 5, /does not match: expected sha512-/)
  assert.ok(!fs.existsSync(marker))
})

test('an unpinned version needs its hash, and must be the version that it claims', async () => {
  const published = publishCodex(world, '9.0.0')
  const { code, stderr } = await install('--codex-version', '9.0.0')
  assert.match(stderr, /not pinned[^]*--codex-sha512/)
  assert.deepEqual([code, world.registry.requests], [2, []])

  const { intercept } = world.registry
  world.registry.intercept = ({ url }, response) =>
    intercept({ url: url.replace('9.0.1', '9.0.0') }, response)
  assertRefused(await install(...unpinned('9.0.1', published)), 5, /holds Codex 9\.0\.0/)
})

test(
  'a disk that fills while Codex is unpacked is named as the cause',
  { skip: withoutMounts },
  async () => {
    const room = 30 + Math.ceil(fs.statSync(executable).size / 2 ** 20)
    const command = [executable, '--profile', 'headless']
    const { code, stderr } = await startOnSmallDisk(world, world.store, room, command).done
    assert.match(stderr, /hint: the disk is full/)
    assert.equal(code, 1)
    assert.ok(!fs.existsSync(join(world.dshHome, 'profiles', 'headless')))
  },
)
