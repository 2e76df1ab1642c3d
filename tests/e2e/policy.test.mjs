// The machine's policy, in its real place inside a mount namespace.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import { join } from 'node:path'
import { after, test } from 'node:test'
import { codexVersions, dshScript, executable } from '../support/fixtures.mjs'
import { startWithPolicy, withoutMounts } from '../support/mounts.mjs'
import { succeeded } from '../support/processes.mjs'
import { createWorld, defaultModel } from '../support/world.mjs'

const world = await createWorld()
after(() => world.close())
const options = { skip: withoutMounts }
const folder = join(world.dir, 'policy')
const file = join(folder, 'policy.toml')

function place(content) {
  fs.chmodSync(world.write(file, content), 0o644)
  fs.chmodSync(folder, 0o755)
}
const under = (...command) => startWithPolicy(world, folder, command).done
const turn = () => under(process.execPath, dshScript, '--profile', 'headless', 'hello')

test('it outranks flags, a second policy and settings', options, async () => {
  const text = `\ufeffprofiles = ['headless']\r\ncodexVersion = '${codexVersions[0]}'\r\n[update]\r\nmode = 'off'\r\n`
  place(Buffer.from(text, 'utf16le'))
  const looser = `codexVersion = '${codexVersions[1]}'\nupdate.mode = 'auto'\nsettings.command = '/bin/false'`
  const flags = [
    '--profile',
    'web',
    '--codex',
    '/bin/false',
    '--policy',
    world.write(join(world.dir, 'mine.toml'), looser),
  ]
  await world.seedCodex()
  const { profiles } = JSON.parse(succeeded(await under(executable, '--json', ...flags)).stdout)
  assert.deepEqual(
    profiles.map(({ codex }) => codex.version),
    [codexVersions[0]],
  )
  assert.deepEqual(
    fs.readdirSync(join(world.dshHome, 'profiles')).filter((name) => name !== 'node_modules'),
    ['headless'],
  )
  assert.match((await under(executable, 'update')).stderr, /the policy turns updates off/)

  world.write(join(world.store, 'settings.json'), '{"command": "/bin/false"}')
  world.patchDsh([defaultModel()])
  assert.match(succeeded(await turn()).stdout, /ok/)
})

test('a misspelt key turns the provider off, and says which', options, async () => {
  place('[settings.relay]\nenabeld = false\n')
  const asked = world.model.requests.length
  const { stdout, stderr } = await turn()
  assert.match(stdout + stderr, /relay\.enabeld.*policy\.toml/)
  assert.equal(world.model.requests.length, asked)
})

test('it is refused if anyone but root can change it', options, async () => {
  const loosenings = [() => fs.chmodSync(file, 0o666), () => fs.chmodSync(folder, 0o777)]
  if (process.getuid() === 0) loosenings.push(() => fs.chownSync(file, 1234, 0))
  for (const loosen of loosenings) {
    place("profiles = ['headless']")
    loosen()
    const { code, stderr } = await under(executable, '--dry-run')
    assert.match(stderr, /not an administrator[^]*chown root/)
    assert.equal(code, 2)
  }
})
