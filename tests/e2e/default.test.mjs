// Codex as the default of every kind of session, for a user with no DeepSeek key.
import assert from 'node:assert/strict'
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { after, test } from 'node:test'
import { promptByAcp } from '../support/acp.mjs'
import { startBackend } from '../support/backend.mjs'
import { executable } from '../support/fixtures.mjs'
import { say } from '../support/model.mjs'
import { start, succeeded, until } from '../support/processes.mjs'
import { startWeb } from '../support/web.mjs'
import { OTHER, createWorld, otherProvider } from '../support/world.mjs'

const world = await createWorld({ script: () => say('From Codex') })
after(() => world.close())
const backend = await startBackend(world)
await world.seedCodex()

const json = async (...args) => JSON.parse(succeeded(await world.setup([...args, '--json'])).stdout)
const installed = async () => (await json('status')).profiles.map(({ profile }) => profile)
const headless = () => world.dsh(['headless', 'Hello'])
const defaultOf = async (web) => (await web.call('session/modelCatalog')).default
const CODEX = { provider: 'codex-local', model: 'gpt-6.3-astra' }

async function defaultCheck(options) {
  const { stdout } = await world.setup(['doctor', '--profile', 'web', '--json'], options)
  return JSON.parse(stdout).profiles[0].checks.find(({ link }) => link === 'default')
}

test('in a terminal, a first install offers the default and then the sign-in that is needed', async () => {
  const args = ['--quiet', '--return', '--command', `'${executable}' --profile web`, '/dev/null']
  const terminal = start('script', args, { env: world.env, cwd: world.workspace, input: null })
  for (const question of [/Start new DSH sessions on Codex/, /Sign in with ChatGPT now/]) {
    await until(`${question}`, () => question.test(terminal.output.stdout))
    terminal.child.stdin.write('n\n')
  }
  assert.match(succeeded(await terminal.done).stdout, /Sign in: run/)
  assert.deepEqual(await installed(), ['web'])
  backend.signIn()
})

test("`doctor` warns while DSH's default lacks its key, wherever that might be kept", async () => {
  const { state, summary, fix } = await defaultCheck()
  assert.equal(state, 'warning')
  assert.match(`${summary} ${fix}`, /deepseek-official.*DEEPSEEK_API_KEY.*--default/)
  const saved = world.write(
    join(world.dshHome, '.credentials.yaml'),
    'version: 1\nrefs:\n  DEEPSEEK_API_KEY: sk-made-up\n',
  )
  assert.equal((await defaultCheck()).state, 'ok')
  rmSync(saved)
})

test("the page's switch reaches web, headless and ACP, and off brings back the earlier default", async () => {
  const web = await startWeb(world, { rows: [otherProvider(world)] })
  await web.selectModel(await web.createSession(), OTHER)
  await until(
    'the default to be saved',
    async () => (await defaultOf(web)).provider === OTHER.provider,
  )

  await web.ask('settings.set', { key: 'default', value: true })
  await until('Codex to be the default', async () => (await defaultOf(web)).model === CODEX.model)
  const session = await web.createSession()
  const { events } = await web.prompt(session, 'Hello')
  assert.equal(
    events.find(({ type }) => type === 'assistant/message').data.message.source.provider,
    CODEX.provider,
  )
  assert.equal(succeeded(await headless()).stdout.trim(), 'From Codex')
  assert.deepEqual(await promptByAcp(world, 'Hello'), {
    model: Object.values(CODEX),
    text: 'From Codex',
    error: undefined,
  })

  await web.selectModel(session, { ...CODEX, model: 'gpt-5.5' })
  await until(
    'the menu to choose within Codex',
    async () => (await defaultOf(web)).model === 'gpt-5.5',
  )
  await web.ask('settings.set', { key: 'default', value: false })
  await until('the earlier default', async () => (await defaultOf(web)).provider === OTHER.provider)
  assert.match((await headless()).stderr, /DEEPSEEK_API_KEY/)

  await json('--default', '--profile', 'web')
  await until(
    'Codex to be the default',
    async () => (await defaultOf(web)).provider === CODEX.provider,
  )
  await web.call('pluginManager/setBundleEnabled', { name: 'dsh-codex-setup', enabled: false })
  await until('the earlier default', async () => (await defaultOf(web)).provider === OTHER.provider)
  await web.stop()
})

test('`remove` takes along the profiles that only the default needed', async () => {
  assert.deepEqual(await installed(), ['acp', 'headless', 'web'])
  await json('remove', '--profile', 'web')
  assert.equal((await promptByAcp(world, 'Hello')).model[0], 'deepseek-official')
  assert.match((await headless()).stderr, /DEEPSEEK_API_KEY/)
  await json('remove', '--all', '--purge')
})

test('`install --default` makes `dsh headless` answer, and `--no-default` undoes it', async () => {
  const { stdout } = await world.install('web', '--default')
  assert.match(stdout, /New sessions now start on Codex/)
  assert.doesNotMatch(stdout, /Sign in/)
  assert.equal(succeeded(await headless()).stdout.trim(), 'From Codex')
  assert.equal((await defaultCheck()).summary, 'new sessions start on Codex')
  await json('--no-default', '--profile', 'web')
  assert.match((await headless()).stderr, /DEEPSEEK_API_KEY/)
})

test('a policy fixes the default, until it is lifted', async () => {
  const policy = world.write(join(world.dir, 'policy.toml'), '[settings]\ndefault = true')
  await json('--profile', 'web', '--policy', policy)
  assert.equal(succeeded(await headless()).stdout.trim(), 'From Codex')
  const refused = await world.setup(['--no-default', '--profile', 'web'])
  assert.deepEqual([refused.code, /fixed by your administrator/.test(refused.stderr)], [2, true])
  await json('--profile', 'web', '--policy', world.write(policy, ''))
  assert.match((await headless()).stderr, /DEEPSEEK_API_KEY/)
})
