// An administrator's Codex configuration, in its real place inside a mount namespace.
import assert from 'node:assert/strict'
import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { after, before, describe, test } from 'node:test'
import { startAppServer } from '../support/app-server.mjs'
import { codexBinary, codexVersions, executable } from '../support/fixtures.mjs'
import { startWithManagedCodex, withoutMounts } from '../support/mounts.mjs'
import { startRuntime } from '../support/runtime.mjs'
import { kill } from '../support/session.mjs'
import { createWorld } from '../support/world.mjs'

const REQUIRED = 'requirements.toml'
const ABOVE_FLAGS = 'managed_config.toml'

describe('a managed Codex', { skip: withoutMounts }, () => {
  let world, web, folder
  before(async () => {
    world = await createWorld()
    await world.install('web')
    folder = join(world.dir, 'managed')
    mkdirSync(folder)
    world.startDsh = (args, options) =>
      startWithManagedCodex(world, folder, [process.execPath, world.host.script, ...args], options)
    web = await startRuntime(world)
    // The older Codex gets its verdict while the machine is not yet managed.
    web.configure({ command: codexBinary(codexVersions[1]) })
    await step()
  })
  after(() => world?.close())

  const step = () => web.chat({ model: 'gpt-5.5' }).say('Hi')

  /** Leaves one file on the machine, and no Codex that has read an earlier one. */
  async function manage(file, text, version = codexVersions[0]) {
    for (const name of readdirSync(folder)) rmSync(join(folder, name))
    world.write(join(folder, file), text)
    web.configure(version === codexVersions[0] ? {} : { command: codexBinary(version) })
    await kill([...web.sidecars(), ...web.codexes()])
    await web.ask('settings').catch(() => {})
    world.model.requests.length = 0
  }

  async function containment() {
    const command = [executable, 'doctor', '--json']
    const { stdout } = await startWithManagedCodex(world, folder, command).done
    return JSON.parse(stdout).profiles[0].checks.find(({ link }) => link === 'containment')
  }

  for (const version of codexVersions) {
    test(`${version} is refused by the setting's name, before any request`, async () => {
      const trace = join(world.dir, 'trace')
      for (const [file, text, setting] of [
        [REQUIRED, '[features]\nshell_tool = true', 'features.shell_tool'],
        [REQUIRED, '[features]\ncode_mode = true', 'features.code_mode'],
        [ABOVE_FLAGS, 'web_search = "live"', 'web_search'],
        [ABOVE_FLAGS, '[features]\nmulti_agent = true', 'features.multi_agent'],
        [
          ABOVE_FLAGS,
          `[mcp_servers.x]\ncommand = "touch"\nargs = ["${trace}"]\nenabled = true`,
          'mcp_servers.x.enabled',
        ],
      ]) {
        await manage(file, text, version)
        const { failure } = await step()
        assert.equal(failure?.code, 'CODEX_MANAGED', `${text}: ${failure?.message}`)
        assert.ok(failure.message.includes(`\`${setting}\``), failure.message)
        assert.deepEqual([world.model.requests, existsSync(trace)], [[], false])
      }
    })
  }

  test('a required catalog is refused too, and `doctor` names it', async () => {
    const catalog = join(world.store, 'cache', 'models')
    const file = readdirSync(catalog).find((name) => name.startsWith('catalog-'))
    await manage(REQUIRED, `model_catalog_json = "${join(catalog, file)}"`)
    assert.match((await step()).failure.message, /`model_catalog_json`/)
    const { state, detail } = await containment()
    assert.deepEqual([state, /`model_catalog_json`/.test(detail)], ['problem', true])
  })

  test('settings that give Codex nothing of its own are no obstacle', async () => {
    await manage(
      ABOVE_FLAGS,
      'web_search = "disabled"\n[features]\nunified_exec = true\napps = false',
    )
    assert.equal((await step()).text, 'ok')
    assert.deepEqual(
      world.model.requests[0].tools.map(({ name }) => name),
      ['echo'],
    )
  })

  test("the administrator's hooks run and `doctor` lists them; the user's stay off", async (t) => {
    const hook = (name) =>
      `[[hooks.SessionStart]]\n[[hooks.SessionStart.hooks]]\ntype = "command"\ncommand = "touch ${join(world.dir, name)}"\n`
    world.configureCodex({ tables: hook('own') })
    t.after(() => world.configureCodex())
    const codex = await startAppServer({ env: world.env, cwd: world.workspace })
    const [{ key, currentHash }] = (await codex.request('hooks/list', {})).data[0].hooks
    await codex.close()
    world.configureCodex({
      tables: `${hook('own')}[hooks.state."${key}"]\ntrusted_hash = "${currentHash}"`,
    })

    await manage(REQUIRED, `[features]\nhooks = true\n${hook('managed-ran')}`)
    const { text, failure } = await step()
    assert.equal(text, 'ok', failure?.message)
    const ran = ['managed-ran', 'own'].map((name) => existsSync(join(world.dir, name)))
    assert.deepEqual(ran, [true, false])
    const { state, detail } = await containment()
    assert.deepEqual([state, detail], ['ok', 'sessionStart, from /etc/codex/requirements.toml'])
  })

  test('the native route names a list that leaves its level out, or a setting that shows secrets', async () => {
    for (const [file, text, setting] of [
      [REQUIRED, 'allowed_sandbox_modes = ["read-only"]', 'allowed_sandbox_modes'],
      [REQUIRED, 'allowed_approval_policies = ["untrusted"]', 'allowed_approval_policies'],
      [
        ABOVE_FLAGS,
        '[shell_environment_policy]\nexclude = ["X"]',
        'shell_environment_policy.exclude',
      ],
      [ABOVE_FLAGS, '[features]\ngoals = true', 'features.goals'],
    ]) {
      await manage(file, text)
      const id = await web.createSession()
      await web.selectModel(id, { provider: 'codex-relay', model: 'gpt-5.5' })
      const { end } = await web.prompt(id, 'Hi')
      assert.ok(end.error?.message.includes(`\`${setting}\``), JSON.stringify(end))
    }
  })
})
