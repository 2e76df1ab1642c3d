// Each feature through the interface that users call, on a small input and on a large one.
import { call, passOn, say } from '../support/model.mjs'
import { succeeded } from '../support/processes.mjs'
import { custom } from '../support/relay.mjs'
import { startWeb } from '../support/web.mjs'
import { createContender, MODEL, runTurn } from './contenders.mjs'
import { median, printTable, round, timed } from './figures.mjs'

const ROUNDS = Number(process.env.ROUNDS ?? 5)
const SIZES = [
  { profiles: 1, models: 15, queries: 1, rows: 10 },
  { profiles: 8, models: 300, queries: 4, rows: 1000 },
]

function scriptFor({ queries, rows }) {
  return (request) => {
    const { tools, toolResult } = request
    if (passOn(request)) return passOn(request)
    if (tools.length === 0 || toolResult !== undefined) return say('Done.')
    if (tools.some(({ name }) => name === 'bash')) {
      return call('web_search', {
        queries: Array.from({ length: queries }, (_, it) => `query ${it}`),
      })
    }
    const plan = `tools.update_plan({plan: [{step: "Step " + row, status: "pending"}]})`
    return custom(
      'exec',
      `// @exec: {"yield_time_ms": 600000}\nfor (let row = 0; row < ${rows}; row++) await ${plan}`,
    )
  }
}

async function measure(size) {
  const world = await createContender('codex-local', scriptFor(size))
  const usually = async (action, rounds = ROUNDS) => {
    const times = []
    while (times.length < rounds) times.push(await timed(action))
    return median(times)
  }
  const command =
    (...args) =>
    () =>
      world.setup(args).then(succeeded)
  try {
    world.backend.editCatalog = (models) =>
      Array.from(
        { length: size.models },
        (_, it) => models[it] ?? { ...models[0], slug: `more-${it}` },
      )
    for (let made = 1; made < size.profiles; made++) {
      succeeded(
        await world.setup(['--profile', 'web'], { env: { DSH_HOME: `${world.dshHome}-${made}` } }),
      )
    }
    const times = {
      '`install`, with nothing to change': await usually(command('--profile', 'web')),
      '`status`': await usually(command('status')),
      '`doctor`': await usually(command('doctor'), 1),
    }
    const web = await startWeb(world)
    const turnOn = (provider) => async () => {
      const session = await web.createSession()
      await web.selectModel(session, { provider, model: MODEL })
      const { events } = await runTurn(web, session, 'Go')
      const calls = events.filter(({ type }) => type === 'tool/call').length
      if (calls !== (provider === 'codex-relay' ? size.rows : 1)) throw new Error(`${calls} rows`)
    }
    return {
      ...times,
      "DSH's model menu": await usually(() => web.call('session/modelCatalog', {})),
      'The data of the settings page': await usually(() =>
        Promise.all(['settings', 'account', 'health'].map((method) => web.ask(method))),
      ),
      'A new session with a search': await usually(turnOn('codex-local')),
      'A native turn, by its rows': await usually(turnOn('codex-relay'), 3),
    }
  } finally {
    await world.close()
  }
}

const [small, large] = [await measure(SIZES[0]), await measure(SIZES[1])]
printTable(
  ['Feature', 'Small', 'Large'],
  Object.keys(small).map((name) => [name, `${round(small[name])} ms`, `${round(large[name])} ms`]),
)
