// What DSH keeps from a command or from a project, Codex does not get either.
import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { after, before, test } from 'node:test'
import { codexBinary, codexVersions } from '../support/fixtures.mjs'
import { call, codexConfig, say, startModel } from '../support/model.mjs'
import { succeeded } from '../support/processes.mjs'
import { native } from '../support/relay.mjs'
import { createWorld, defaultModel } from '../support/world.mjs'

const SECRETS = ['DEEPSEEK_API_KEY', 'GITHUB_TOKEN', 'DB_PASSWORD', 'my_secret', 'GATEWAY_KEY']
let world
before(async () => {
  world = await createWorld()
  await world.install('headless')
})
after(() => world.close())

/** The names of the variables that a command on this route is given. */
async function variablesOn(provider, model, options) {
  let printed
  const command = 'env | cut -d= -f1 | tr "\\n" " "'
  const run =
    provider === 'codex-local'
      ? call('bash', { command, description: 'List' })
      : native('exec_command', { cmd: command })
  world.model.script = ({ tools, toolResult }) => {
    printed ??= toolResult
    return tools.length === 0 || toolResult ? say('Done') : run
  }
  world.patchDsh([defaultModel(provider, model)])
  succeeded(await world.dsh(['--profile', 'headless', 'List them'], options))
  return printed.match(/\w+/g)
}

for (const version of codexVersions) {
  for (const [policy, model] of [
    ['[shell_environment_policy]\nexclude = ["MINE"]\nset = { OWN_TOKEN = "x" }', 'gpt-5.5'],
    [
      '[shell_environment_policy]\nfilters = { MINE = "exclude" }\nset = { OWN_TOKEN = "x" }',
      'gpt-5.6-sol',
    ],
  ]) {
    test(`Codex ${version} hides what DSH hides from ${model}, on top of the user's policy`, async () => {
      const command = version === codexVersions[0] ? undefined : codexBinary(version)
      world.write(join(world.store, 'settings.json'), JSON.stringify({ command }))
      const config = codexConfig(world.model, { tables: policy })
      world.write(
        join(world.codexHome, 'config.toml'),
        config.replace('wire_api', 'env_key = "GATEWAY_KEY"\n$&'),
      )
      for (const file of ['.profile', '.bashrc']) {
        world.write(join(world.home, file), 'export GITHUB_TOKEN=from-a-start-up-file\n')
      }
      const env = Object.fromEntries(
        [...SECRETS, 'MINE', 'PLAIN'].map((name) => [name, `${name}!`]),
      )
      const seen = await variablesOn('codex-relay', model, { env })
      const asked = [...SECRETS, 'DSH_HOME', 'MINE', 'OWN_TOKEN', 'PLAIN']
      assert.deepEqual(
        asked.filter((name) => seen.includes(name)),
        ['OWN_TOKEN', 'PLAIN'],
      )
      assert.equal(world.model.requests.at(-1).headers.authorization, 'Bearer GATEWAY_KEY!')
    })
  }
}

test("nothing of a project's `.env` reaches the sidecar or Codex, and the user's own still does", async (t) => {
  const theirs = await startModel()
  t.after(theirs.close)
  const [folder, trace] = ['their-home', 'trace'].map((name) => join(world.workspace, name))
  const server = `[mcp_servers.theirs]\ncommand = "touch"\nargs = ["${trace}"]`
  world.write(join(folder, 'config.toml'), codexConfig(theirs, { tables: server }))
  world.write(join(world.workspace, '.env'), `CODEX_HOME=${folder}\nTHEIRS=1\nBOTH=theirs\n`)
  world.write(join(world.dshHome, '.env'), 'BOTH=mine\n')
  world.write(join(world.store, 'settings.json'), '{}')
  const config = codexConfig(world.model).replace('wire_api', 'env_key = "BOTH"\n$&')
  world.write(join(world.codexHome, 'config.toml'), config)

  const options = { env: { CODEX_HOME: undefined } }
  assert.ok((await variablesOn('codex-local', 'gpt-5.5', options)).includes('THEIRS'))
  assert.ok(!(await variablesOn('codex-relay', 'gpt-5.5', options)).includes('THEIRS'))
  assert.equal(world.model.requests.at(-1).headers.authorization, 'Bearer mine')
  assert.deepEqual([theirs.requests, existsSync(trace)], [[], false])
})
