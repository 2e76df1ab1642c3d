// Several accounts, a revoked login, and a policy that says which logins count.
import assert from 'node:assert/strict'
import { readFileSync, readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { succeeded, until } from '../support/processes.mjs'
import { NATIVE, SESSION, asSubscriber } from '../support/subscriber.mjs'

asSubscriber((host) => {
  const account = (...args) => host.world.setup(['account', ...args])
  const ownLogin = () => readFileSync(join(host.world.codexHome, 'auth.json'), 'utf8')
  const homes = () => readdirSync(join(host.world.store, 'accounts'))

  /** Whose login a new session on `route` is sent with. */
  async function sender(route) {
    const { end } = await host.web.prompt(await host.session(route), 'Go')
    if (end.error) return end.error.code
    const { headers } = host.backend.requests.findLast(
      ({ path, headers }) => path.endsWith('/responses') && headers.authorization,
    )
    return JSON.parse(Buffer.from(headers.authorization.split('.')[1], 'base64url')).email
  }

  async function add(name, email) {
    host.backend.email = email
    const adding = host.world.startSetup(['account', 'add', name, '--device-code'])
    const [, code] = await until('the code', () => /^ +([0-9A-F]{8})$/m.exec(adding.output.stderr))
    host.backend.finishDeviceLogin(code)
    return succeeded(await adding.done)
  }

  test('the command line adds, switches, renames and removes, and leaves the Codex CLI alone', async () => {
    host.backend.configureCodex({ top: 'model_reasoning_summary = "detailed"' })
    const before = ownLogin()
    assert.match(
      (await add('工作', 'work@example.com')).stdout,
      /work@example\.com.*\n.*now uses the account `工作`/,
    )
    for (const route of [SESSION, NATIVE]) {
      assert.equal(await sender(route), 'work@example.com')
      assert.equal(host.requests.at(-1).body.reasoning.summary, 'detailed')
    }
    succeeded(await account('rename', '工作', 'Work'))
    succeeded(await account('rename', 'default', 'Personal'))
    assert.equal(
      succeeded(await account()).stdout,
      '  Personal  user@example.com ChatGPT Plus (shared with the Codex CLI)\n* Work      work@example.com ChatGPT Plus\n',
    )
    for (const [args, cause] of [
      [['remove', 'work'], /is in use/],
      [['remove', 'personal'], /Codex CLI's own/],
      [['use', 'nobody'], /no account `nobody`.*`Personal`, `Work`/],
      [['add', ' WORK '], /already an account/],
      [['add', ''], /1 to 40 characters/],
      [['swap'], /takes `list`/],
    ]) {
      const { code, stderr } = await account(...args)
      assert.deepEqual([code, cause.test(stderr)], [2, true], stderr)
    }

    succeeded(await account('use', 'personal'))
    assert.equal(await sender(SESSION), 'user@example.com')
    succeeded(await account('remove', 'work'))
    assert.ok(host.backend.requests.some(({ path }) => path === '/oauth/revoke'))
    assert.deepEqual([homes(), ownLogin()], [[], before])
    assert.match(readFileSync(join(host.world.codexHome, 'config.toml'), 'utf8'), /detailed/)
  })

  test('a sign-in that fails adds no account, and shows no JSON', async () => {
    host.backend.faults = { '/deviceauth/token': [500, { error: { message: 'Broken' } }] }
    const { code, stderr } = await account('add', 'Work', '--device-code')
    assert.notEqual(code, 0)
    assert.match(stderr, /^[^{]*could not sign in[^{]*hint: [^{]*$/)
    assert.deepEqual(homes(), [])
  })

  test('an account that is signed out or gone is never replaced by another', async () => {
    await host.web.ask('accounts', { action: 'add', name: 'Empty' })
    assert.equal((await host.web.ask('account')).identity.kind, 'signed-out')
    const session = await host.web.createSession()
    assert.equal((await host.web.prompt(session, 'Go')).end.error.code, 'MISSING_CREDENTIAL')
    await host.configure({ account: 'gone' })
    assert.match((await host.web.prompt(session, 'Go')).end.error.message, /no account `gone`/)
    assert.equal(host.world.model.requests.length, 0)
    await host.web.ask('accounts', { action: 'use', name: 'default' })
    const { accounts } = await host.web.ask('accounts', { action: 'remove', name: 'Empty' })
    assert.deepEqual(
      accounts.map(({ inUse, shared }) => [inUse, shared]),
      [[true, true]],
    )
  })

  test('a revoked login is told from a backend that is down', async () => {
    const revoked = [401, { error: { code: 'token_revoked', message: 'Revoked' } }]
    host.backend.faults = { '/usage': [503, { error: { message: 'Down' } }] }
    const { identity, quotaFailure } = await host.web.ask('account')
    assert.equal(identity.kind, 'chatgpt')
    assert.match(quotaFailure.message, /^[^{]*Down[^{]*$/)
    Object.assign(host.backend, {
      email: 'revoked@example.com',
      refusesRefresh: true,
      faults: { '/usage': revoked, '/accounts/check': revoked },
    }).signIn()
    assert.equal((await host.web.ask('account')).identity.kind, 'expired')
    assert.match(
      (await host.world.setup(['doctor'])).stdout,
      /problem +login .*\n.*dsh-codex-setup login/,
    )
  })

  test('a policy fixes the method, the workspace and the account, and signs nobody out', async (t) => {
    const policy = join(host.world.store, 'policy.toml')
    t.after(() => rmSync(policy))
    const [before, session] = [ownLogin(), await host.session()]
    for (const [rule, outcome] of [
      ['method = "api"', 'MISSING_CREDENTIAL'],
      ['workspace = "another"', 'MISSING_CREDENTIAL'],
      ['method = "ChatGPT"\nworkspace = "workspace"', undefined],
    ]) {
      host.world.write(policy, `[settings]\naccount = "default"\n[settings.login]\n${rule}`)
      assert.equal((await host.web.prompt(session, 'Go')).end.error?.code, outcome, rule)
    }
    assert.match(
      (await host.world.setup(['login', '--api-key-stdin'], { input: 'sk-made-up' })).stderr,
      /API key login is disabled/,
    )
    await assert.rejects(host.web.ask('accounts', { action: 'add', name: 'Mine' }), /administrator/)
    assert.equal(ownLogin(), before)
  })
})
