// Failures of the network and of the backend, as a user of each route meets them.
import assert from 'node:assert/strict'
import { rmSync, utimesSync } from 'node:fs'
import { join } from 'node:path'
import { beforeEach, test } from 'node:test'
import { codexVersions } from '../support/fixtures.mjs'
import { failed, pause, say } from '../support/model.mjs'
import { NATIVE, SESSION, asSubscriber } from '../support/subscriber.mjs'

const refusal = (status, body) => ({ status, body })
const CASES = [
  [
    'a model that the account lacks',
    refusal(400, {
      detail: "The 'x' model is not supported when using Codex with a ChatGPT account.",
    }),
    'MODEL_NOT_FOUND',
    /^The 'x' model .* Choose another model/,
  ],
  ['an outage', refusal(404), 'SERVER', /404.*Try again later/],
  [
    'a passing error',
    failed('server_error', 'An error occurred while processing your request.'),
    'SERVER',
    /An error occurred.*Try again later/,
  ],
  [
    'no capacity',
    failed('policy_capacity_unavailable', 'No capacity'),
    'SERVER',
    /capacity.*Try again later/,
  ],
  ['a lasting 429', refusal(429, { detail: 'Slow down' }), 'RATE_LIMIT', /429.*Try again later/],
  ['a lasting 500', refusal(500, { error: { message: 'Broken' } }), 'SERVER', /Try again later/],
]

// DSH's five retries, without the half minute that they wait.
const retryPolicy = { backoff: { initialDelayMs: 1, maxDelayMs: 2 } }

asSubscriber(
  (host) => {
    const memory = () => join(host.world.store, 'cache', 'last-websocket-failure')
    const upgrades = () =>
      host.backend.requests.filter(
        ({ method, headers }) => method === 'WS' && headers.authorization,
      ).length
    beforeEach(() => rmSync(memory(), { force: true }))

    async function turn(session) {
      const { events, end, text } = await host.web.prompt(session, 'Go')
      const retries = events
        .filter(({ type }) => type === 'llm/retry')
        .map(({ data }) => data.failure)
      assert.doesNotMatch(end.error?.message ?? '', /[{}]/)
      return { events, text, retries, ...end.error }
    }

    for (const route of [SESSION, NATIVE]) {
      for (const [cause, reply, code, words] of CASES) {
        test(`${route.provider}: ${cause} gets its code, retries and advice`, async () => {
          host.script(() => reply)
          const met = await turn(await host.session(route))
          const retries = code === 'MODEL_NOT_FOUND' ? 0 : 5
          assert.deepEqual(
            [met.code, met.retries.length, host.requests.length <= 2 * (1 + retries)],
            [code, retries, true],
          )
          assert.match(met.message, words)
          assert.ok(
            host.backend.requests.every(
              ({ method, path }) => method === 'WS' || !path.endsWith('/responses'),
            ),
          )
        })
      }

      test(`${route.provider}: a failed account check is retried, and blames the connection`, async () => {
        Object.assign(host.backend, {
          email: `${route.provider}@example.com`,
          faults: { '/accounts/check': [503, {}] },
        })
        await host.change(host.backend.signIn)
        const { code, retries, message } = await turn(await host.session(route))
        assert.deepEqual([code, retries.length], ['TRANSPORT', 5])
        assert.match(message, /could not check the account.*Check the connection/)
      })

      test(`${route.provider}: a provider with no /responses is not called a missing model`, async () => {
        await host.change(() => host.world.configureCodex({ name: 'gateway' }))
        host.script(() => refusal(404, { error: 'Not found' }))
        const { code, retries, message } = await turn(await host.session(route))
        assert.deepEqual([code, retries], ['NO_ENDPOINT', []])
        assert.match(message, /does not serve the Responses API.*base_url/)
      })

      test(`${route.provider}: a stalled WebSocket gives way to HTTP, for a while`, async () => {
        host.backend.websocket = 'stall'
        const { text, retries } = await turn(await host.session(route))
        assert.equal(text, 'ok')
        assert.deepEqual(
          retries.map(({ code, message }) => [code, /WebSocket.*not answered/.test(message)]),
          [['TRANSPORT', true]],
        )
        const before = upgrades()
        assert.deepEqual((await turn(await host.session(route))).retries, [])
        assert.equal(upgrades(), before)

        host.backend.websocket = 'serve'
        const earlier = new Date(Date.now() - 31 * 60_000)
        utimesSync(memory(), earlier, earlier)
        // A model that thinks for longer than the way is tried must not be taken for a stall.
        host.script(() => [pause(6000), say('ok')])
        assert.deepEqual((await turn(await host.session(route))).retries, [])
        assert.ok(upgrades() > before)
      })
    }

    test("on a native thread with a past, Codex's own retries are shown and DSH adds none", async () => {
      const session = await host.session(NATIVE)
      await turn(session)
      let failures = 3
      host.script(() => (failures-- > 0 ? failed('server_error', 'Hiccup') : say('ok')))
      const { events, text, retries } = await turn(session)
      assert.deepEqual(
        [text, retries, host.requests.at(-1).thread],
        ['ok', [], host.requests[0].thread],
      )
      assert.match(JSON.stringify(events), /Codex is trying again \(retry 1\): [^"]*Hiccup/)

      failures = Infinity
      const lasting = await turn(session)
      assert.deepEqual([lasting.code, lasting.retries], ['SERVER', []])
    })

    test('`doctor` sees a stalled WebSocket, and a provider whose key is not set', async () => {
      const check = async (name) => {
        const { stdout } = await host.world.setup(['doctor', '--json'])
        return JSON.parse(stdout).profiles[0].checks.find(({ link }) => link === name)
      }
      host.backend.websocket = 'stall'
      const network = await check('network')
      assert.deepEqual(
        [network.state, /WebSocket hanging/.test(network.summary)],
        ['warning', true],
      )

      host.world.configureCodex({ name: 'gateway', provider: 'env_key = "GATEWAY_KEY"' })
      const login = await check('login')
      assert.deepEqual(
        [login.state, /`GATEWAY_KEY`, which is not set/.test(login.summary)],
        ['problem', true],
      )
      const saved = host.world.write(
        join(host.world.codexHome, '.env'),
        'GATEWAY_KEY="made-up"\r\n',
      )
      assert.equal((await check('login')).state, 'ok')
      rmSync(saved)
    })
  },
  { versions: [codexVersions[0]], rows: [{ id: 'dsh-codex', config: { retryPolicy } }] },
)
