// The user's own Codex settings, long context, Fast and the quota, on both routes.
import assert from 'node:assert/strict'
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { call, completed, say } from '../support/model.mjs'
import { until } from '../support/processes.mjs'
import { NATIVE, SESSION, asSubscriber } from '../support/subscriber.mjs'

const OWN = `model_reasoning_effort = "xhigh"
model_reasoning_summary = "none"
service_tier = "fast"
model_context_window = 800000`

asSubscriber((host) => {
  /** What the model is asked for in the session's next turn. */
  async function asked(session) {
    assert.equal((await host.web.prompt(session, 'Go')).end.kind, 'completed')
    const { reasoning, service_tier: tier } = host.requests.at(-1).body
    return { effort: reasoning.effort, summary: reasoning.summary, tier }
  }
  const windowOf = async ({ provider, model }) =>
    (await host.web.llm('resolveModelInfo', provider, model)).context.contextWindow

  for (const route of [SESSION, NATIVE]) {
    test(`${route.provider} obeys config.toml, until DSH says otherwise`, async () => {
      assert.deepEqual(await asked(await host.session(route)), {
        effort: 'low',
        summary: 'auto',
        tier: undefined,
      })
      await host.change(() => host.backend.configureCodex({ top: OWN }))
      const session = await host.session(route)
      assert.deepEqual(await asked(session), {
        effort: 'xhigh',
        summary: undefined,
        tier: 'priority',
      })
      assert.equal(await windowOf(route), (host.version === '0.147.0' ? 272_000 : 800_000) * 0.95)

      await host.web.selectModel(session, { ...route, reasoningEffort: 'medium' })
      await host.configure({ fast: false })
      assert.deepEqual(await asked(session), {
        effort: 'medium',
        summary: undefined,
        tier: undefined,
      })
    })

    test(`${route.provider}: Fast belongs to one conversation, unless a policy fixes it`, async (t) => {
      const [quick, usual] = [await host.session(route), await host.session(route)]
      assert.deepEqual(await host.web.ask('fast', { sessionId: quick, on: true }), {
        own: true,
        usual: false,
      })
      assert.deepEqual(
        [(await asked(quick)).tier, (await asked(usual)).tier],
        ['priority', undefined],
      )
      await host.configure({ fast: true })
      await host.web.ask('fast', { sessionId: quick, on: false })
      assert.deepEqual(
        [(await asked(quick)).tier, (await asked(usual)).tier],
        [undefined, 'priority'],
      )

      const policy = host.world.write(
        join(host.world.store, 'policy.toml'),
        '[settings]\nfast = false',
      )
      t.after(() => rmSync(policy))
      await host.web.ask('fast', { sessionId: quick, on: true })
      assert.equal((await asked(quick)).tier, undefined)
    })

    test(`${route.provider} can use a model that refuses summaries`, async () => {
      const error = {
        message: "Unsupported parameter: 'reasoning.summary' is not supported with this model.",
      }
      host.script(({ body }) =>
        body.reasoning.summary ? { status: 400, body: { error } } : say('ok'),
      )
      const session = await host.session({
        ...route,
        model: route === NATIVE ? 'gpt-5.6-luna' : 'gpt-5.6-terra',
      })
      await asked(session)
      await asked(session)
      assert.deepEqual(
        host.requests.map(({ body }) => body.reasoning.summary),
        ['auto', undefined, undefined],
      )
    })

    test(`${route.provider} logs a model that the backend substitutes`, async () => {
      host.script(() => [
        { type: 'response.created', response: { id: 'r', headers: { 'openai-model': 'gpt-5.5' } } },
        say('ok'),
      ])
      const session = await host.session(route)
      const { events } = await host.web.prompt(session, 'Go')
      const { source } = events.find(({ type }) => type === 'assistant/message').data.message
      assert.deepEqual(source.replayState.response.substitute, {
        asked: route.model,
        used: 'gpt-5.5',
      })
      host.script(() => say('ok'))
      await asked(session)
      assert.equal(host.requests[0].thread, host.requests[1].thread)
    })
  }

  test('`contextWindow` outranks config.toml, and the catalog caps it', async () => {
    host.backend.editCatalog = (models) =>
      models.map((it) => ({ ...it, context_window: 200_000, max_context_window: 500_000 }))
    host.backend.configureCodex({ top: 'model_context_window = 300000' })
    await host.web.ask('models.refresh')
    for (const [contextWindow, tokens] of [
      ['default', 300_000],
      [' MAX', 500_000],
      [400_000, 400_000],
      ['900000', 500_000],
    ]) {
      await host.configure({ contextWindow })
      assert.deepEqual(
        [await windowOf(SESSION), await windowOf(NATIVE)],
        [tokens * 0.95, tokens * 0.95],
      )
    }
    await assert.rejects(
      host.web.ask('settings.set', { key: 'contextWindow', value: 800 }),
      /number of tokens from 16000/,
    )
  })

  test('Codex (native) itself compacts by that window', async () => {
    const requestsInTwoTurns = async () => {
      const [session, before] = [await host.session(NATIVE), host.world.model.requests.length]
      host.script(() => [say('ok'), completed({ input: 60_000 })])
      await host.web.prompt(session, 'One')
      await host.web.prompt(session, 'Two')
      return JSON.stringify(
        host.world.model.requests
          .slice(before)
          .map(({ body, headers }) => [body.client_metadata, headers]),
      )
    }
    await host.web.llm('listModels', NATIVE.provider)
    assert.doesNotMatch(await requestsInTwoTurns(), /compaction\\"/)
    await host.configure({ contextWindow: 65_000 })
    assert.match(await requestsInTwoTurns(), /compaction\\"/)
  })

  test('the quota has every bucket, and a turn keeps it fresh with no further request', async () => {
    const reset = { reset_after_seconds: 60, reset_at: 2_000_000_000 }
    const primary_window = { used_percent: 40, limit_window_seconds: 3600, ...reset }
    host.backend.plan = 'prolite'
    host.backend.email = 'lite@example.com'
    host.backend.windows = [{ usedPercent: 10, minutes: 300 }]
    host.backend.limits = {
      credits: { has_credits: true, unlimited: false, balance: '12.5' },
      spend_control: {
        reached: false,
        individual_limit: {
          limit: '100',
          used: '25',
          remaining: '75',
          used_percent: 25,
          remaining_percent: 75,
          ...reset,
        },
      },
      additional_rate_limits: [
        {
          limit_name: 'GPT-Spark',
          metered_feature: 'codex_spark',
          rate_limit: { allowed: true, limit_reached: false, primary_window },
        },
      ],
    }
    host.backend.signIn()
    const used = ({ quota }) => quota.map(({ bucket, usedPercent }) => [bucket, usedPercent])
    const first = await host.web.ask('account')
    assert.deepEqual(used(first), [
      [undefined, 10],
      ['GPT-Spark', 40],
    ])
    assert.deepEqual(
      [first.identity.planName, first.credits.balance, first.spendLimit.used, first.stop],
      ['Pro Lite', '12.5', '25', null],
    )

    const looks = () => host.backend.requests.filter(({ path }) => path.endsWith('/usage')).length
    const before = looks()
    for (const [route, usedPercent] of [
      [SESSION, 20],
      [NATIVE, 30],
    ]) {
      host.backend.windows = [{ usedPercent, minutes: 300 }]
      await asked(await host.session(route))
      const now = await until('the new figure', async () => {
        const view = await host.web.ask('account', { recent: true })
        return view.quota[0].usedPercent === usedPercent && view
      })
      assert.deepEqual(
        [used(now)[1], now.credits, now.spendLimit],
        [['GPT-Spark', 40], first.credits, first.spendLimit],
      )
    }
    assert.equal(looks(), before)

    host.backend.limits.spend_control.reached = true
    assert.equal((await host.web.ask('account')).stop, 'spend-limit')
  })

  test('a gateway that drops namespaces gets plain functions, and keeps its thread', async () => {
    await host.change(() => host.world.configureCodex({ name: 'gateway' }))
    host.script(({ body, toolResult }) => {
      if (!body.tools.some(({ type, name }) => type === 'function' && name === 'bash'))
        return say('I have no tools')
      return toolResult
        ? say(toolResult)
        : call('bash', { command: 'echo $((6 * 7))', description: 'Multiply' })
    })
    const session = await host.session()
    assert.match((await host.web.prompt(session, 'Go')).text, /42/)
    assert.equal(host.requests[0].thread, host.requests[1].thread)
    const { sessionId: fork } = await host.web.session('fork', { sessionId: session })
    assert.match((await host.web.prompt(fork, 'Again')).text, /42/)
    for (const { body } of host.requests)
      assert.doesNotMatch(JSON.stringify([body.tools, body.input]), /"namespace"|additional_tools/)
  })
})
