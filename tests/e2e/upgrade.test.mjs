// What the first release stored opens whole: it installs and is used, and this build takes over.
import assert from 'node:assert/strict'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { openPage, skipWelcome, startBrowser, unfold } from '../support/browser.mjs'
import { call, say, think } from '../support/model.mjs'
import { exec } from '../support/relay.mjs'
import { buildReleased, withoutHistory } from '../support/releases.mjs'
import { report } from '../support/setup.mjs'
import { startWeb } from '../support/web.mjs'
import { createWorld, defaultModel } from '../support/world.mjs'

const ROUTES = {
  'codex-local': call('bash', { command: 'echo by-dsh', description: 'Print' }),
  'codex-relay': exec('echo by-codex'),
}

test(
  'an upgrade keeps receipts, settings, the policy, Codex mode and sessions',
  { skip: withoutHistory },
  async (t) => {
    const world = await createWorld()
    t.after(() => world.close())
    const stored = (...path) => readFileSync(join(world.store, ...path), 'utf8')
    const receipt = () =>
      JSON.parse(stored('receipts', readdirSync(join(world.store, 'receipts'))[0]))
    const released = { program: buildReleased() }
    const policy = world.write(join(world.dir, 'team.toml'), '[settings]\ntimeoutMs = 123000')
    await world.seedCodex()
    const choices = ['--codex-version', '0.177.4', '--registry', world.registry.url]
    await report(world, [...choices, '--policy', policy], released)
    world.patchDsh([defaultModel(), skipWelcome])

    let web = await startWeb(world)
    await web.ask('mode.set', { on: true })
    await web.ask('settings.set', { key: 'transport', value: 'http' })
    const sessions = []
    for (const [provider, work] of Object.entries(ROUTES)) {
      world.model.script = ({ tools, toolResult }) =>
        tools.length === 0 || toolResult ? say('It printed.') : [think('Run it.', 'sealed'), work]
      const id = await web.createSession()
      await web.selectModel(id, { provider, model: 'gpt-5.5' })
      assert.equal((await web.prompt(id, 'print something')).text, 'It printed.')
      sessions.push({ id, provider, log: await web.history(id) })
    }
    await web.stop()
    const files = () => ['settings.json', 'codex-mode.json', 'policy.toml'].map((it) => stored(it))
    const [filesBefore, receiptBefore] = [files(), receipt()]

    assert.equal((await report(world, ['status'])).profiles[0].state, 'installed')
    assert.equal((await report(world, ['doctor'])).healthy, true)
    assert.equal((await report(world, [])).profiles[0].action, 'upgrade')
    assert.equal((await report(world, ['doctor'])).healthy, true)
    assert.deepEqual(files(), filesBefore)
    const { codexChoice, registry, codex, retired } = receipt()
    assert.deepEqual(
      [codexChoice, registry, codex, retired[0].copy],
      [receiptBefore.codexChoice, world.registry.url, receiptBefore.codex, receiptBefore.copy],
    )

    web = await startWeb(world)
    assert.equal((await web.ask('state')).mode, true)
    const { values, locked } = await web.ask('settings')
    assert.deepEqual([values.transport, values.timeoutMs, locked], ['http', 123_000, ['timeoutMs']])
    world.model.script = () => say('Still here.')
    for (const { id, provider, log } of sessions) {
      assert.deepEqual((await web.history(id)).slice(0, log.length), log)
      assert.equal((await web.prompt(id, 'and now?')).text, 'Still here.')
      const { history } = world.model.requests.findLast(({ tools }) => tools.length > 0)
      const result = history.find(({ type }) => type === 'function_call_output')
      assert.match(JSON.stringify(result), provider === 'codex-local' ? /by-dsh/ : /by-codex/)
      const hasReasoning = history.some((item) => item.encrypted_content === 'sealed')
      assert.equal(hasReasoning, provider === 'codex-local')
    }

    await web.session('rename', { sessionId: sessions[1].id, title: 'By the first release' })
    const page = await openPage(await startBrowser(world), web, world)
    await page.getByText('Ungrouped').click()
    await page.getByText('By the first release').click()
    await unfold(page, page.locator('[data-terminal]').getByText('by-codex', { exact: true }))
    assert.doesNotMatch(await page.locator('body').innerText(), /codex_command/)
  },
)
