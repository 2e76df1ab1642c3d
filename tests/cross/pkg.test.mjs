// The pkg's scripts as root, with the Linux executable in the place of the macOS one.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { join } from 'node:path'
import { after, before, describe, test } from 'node:test'
import { createApp } from '../support/app.mjs'
import { dshScript, executable, root } from '../support/fixtures.mjs'
import { codexConfig, say } from '../support/model.mjs'
import { succeeded } from '../support/processes.mjs'
import { createWorld, defaultModel } from '../support/world.mjs'
import { createMac } from './mac.mjs'
import { dist, version } from './release.mjs'

const program = '/opt/dsh-codex-setup/dsh-codex-setup'
const store = '/Users/li/.local/share/dsh-codex-setup'

describe('the pkg', { skip: process.getuid() !== 0 && 'needs root' }, () => {
  let world, mac, pkg
  before(async () => {
    world = await createWorld({ script: () => say('Hello from the fleet') })
    mac = createMac(join(world.dir, 'root'))
    pkg = await makePkg(`profiles = ['desktop', 'headless']\nregistry = '${world.registry.url}'`)
  })
  after(() => world.close())

  async function makePkg(policy) {
    const folder = fs.mkdtempSync(join(world.dir, 'pkg-'))
    const path = join(folder, 'fleet.pkg')
    succeeded(
      await dist('make-pkg', [executable, version, path, world.write(`${path}.toml`, policy)]),
    )
    return path
  }
  const attribute = async () =>
    (await mac.shell(join(root, 'installer/fleet/jamf-attribute.sh'))).stdout
  const turn = () =>
    mac.shell(`cd /Users/li && as li ${process.execPath} ${dshScript} --profile headless Hi`)
  const owners = (path) => execFileSync('find', [mac.file(path), '-printf', '%U\n']).toString()

  test('an invalid policy fails the install before anything is placed', async () => {
    const { code, stderr } = await mac.install(
      await makePkg("registy = 'https://registry.example'"),
    )
    assert.equal(code, 2)
    assert.match(stderr, /`registy`/)
    assert.ok(!mac.has('/opt') && !mac.has('/Library') && !mac.has('/etc/dsh-codex-setup'))
    assert.match(await attribute(), /not installed/)
  })

  test('it starts the install only for the real user who is logged in, and DSH may be missing', async () => {
    succeeded(await mac.install(pkg))
    assert.equal(mac.read('/tmp/bootstrapped'), 'gui/501\n')
    assert.match(mac.read(`${store}/logs/logon.log`), /App, which was not found/)
    assert.equal(await attribute(), `<result>${version}</result>\n`)
    assert.equal((await mac.shell(`${program} logon`)).code, 2)
    assert.deepEqual(
      [...fs.readdirSync(mac.file('/var/root')), ...fs.readdirSync(mac.file('/Users/sam'))],
      [],
    )
  })

  test('installed again with DSH there, it gives that user a turn through the machine-wide sidecar', async () => {
    createApp(mac.file('/Applications/DeepSeek Harness.app'))
    succeeded(await mac.install(pkg))
    const status = await mac.shell(`as li ${program} status --json`)
    assert.equal(status.code, 0, mac.read(`${store}/logs/logon.log`))
    assert.deepEqual(
      JSON.parse(status.stdout).profiles.map((it) => it.sidecar),
      [program, program],
    )
    assert.match(owners('/Users/li'), /^(501\n)+$/)

    mac.write('/Users/li/.codex/config.toml', codexConfig(world.model))
    mac.write('/Users/li/.dsh/cordis.patch.yml', JSON.stringify([defaultModel()]))
    succeeded(await mac.shell('chown -R li /Users/li'))
    assert.match(succeeded(await turn()).stdout, /Hello from the fleet/)
  })

  test('a user can neither replace the executable nor the policy', async () => {
    const placed = await mac.shell(`as li ${program} place-policy update.mode=auto`)
    assert.match(placed.stderr, /Permission denied[^]*as an administrator/)
    assert.notEqual((await mac.shell(`as li touch ${program}`)).code, 0)
  })

  test('DSH boots after an uninstall, and `--users` also cleans up after each user', async () => {
    const uninstall = '/opt/dsh-codex-setup/dsh-codex-uninstall'
    succeeded(await mac.shell(uninstall))
    assert.ok(!mac.has(program) && fs.readdirSync(mac.file('/Library/LaunchAgents')).length === 0)
    assert.match((await turn()).stderr, /Codex is unavailable/)

    succeeded(await mac.install(pkg))
    succeeded(await mac.shell(`${uninstall} --users`))
    assert.doesNotMatch(mac.read('/Users/li/.dsh/profiles/desktop/package.json'), /dsh-codex-setup/)
    assert.ok(!mac.has(store) && !mac.has(program))
  })

  test('the example policy is valid', async () => {
    const example = join(root, 'installer/fleet/policy.toml')
    succeeded(await world.setup(['place-policy', '--dry-run', '--from', example]))
  })
})
