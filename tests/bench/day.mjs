// A working day through DSH's own loop: what each provider spends of the user's quota.
import { join } from 'node:path'
import { descendants, until } from '../support/processes.mjs'
import { kill } from '../support/session.mjs'
import { createMeter } from '../support/tokens.mjs'
import { startWeb } from '../support/web.mjs'
import { createContender, PROVIDERS, runTurn } from './contenders.mjs'
import { drawDay, scriptOf } from './day-plan.mjs'
import { printTable } from './figures.mjs'

const SEEDS = (process.env.SEEDS ?? '1,2,3').split(',').map(Number)
const uncached = ({ input, cached }) => input - cached

async function liveThrough(day, provider) {
  const world = await createContender(provider, scriptOf(day))
  const spent = { requests: 0, uncached: 0, least: 0, keys: new Set(), rewrites: 0 }
  // The built-in provider sends DSH's history as it is, so its requests, with one cache for all
  // keys, give the least that this history allows.
  const keyless = createMeter()
  function count() {
    for (const { body, usage, cacheKey, tools } of world.model.requests.splice(0)) {
      spent.requests++
      spent.uncached += uncached(usage)
      spent.least += uncached(keyless({ ...body, prompt_cache_key: null }))
      if (tools.length > 0) spent.keys.add(cacheKey)
    }
  }
  try {
    for (const [name, text] of Object.entries(day.files))
      world.write(join(world.workspace, name), text)
    let web = await startWeb(world)
    const session = await web.createSession()
    const actions = {
      async restart() {
        await web.stop()
        web = await startWeb(world)
        await web.follow(session)
      },
      // What an idle hour leaves: no thread, and no Codex.
      idle: () =>
        kill(descendants(web.pid).filter(({ command }) => command.includes(' app-server'))),
      async cancel(number) {
        const turn = web.prompt(session, `Task ${number} to stop.`)
        await until('the request', () =>
          world.model.requests.some((it) =>
            it.userTexts.some((text) => text.includes(`Task ${number} to stop.`)),
          ),
        )
        await web.cancel(session)
        await turn
      },
      'plan on': () => web.command(session, '/plan'),
      'plan off': () => web.command(session, '/plan off'),
      'mode on': () => web.command(session, '/codex-mode on'),
      'mode off': () => web.command(session, '/codex-mode off'),
    }
    for (const [number, { events }] of day.turns.entries()) {
      for (const event of events) await actions[event](number)
      const turn = await runTurn(web, session, `Task ${number}.`)
      count()
      const rewrites = new Set(
        turn.events
          .map(({ type }) => type)
          .filter((type) => /^compaction.(prune|summary)/.test(type)),
      )
      spent.rewrites += rewrites.size
    }
    return spent
  } finally {
    await world.close()
  }
}

const rows = []
for (const seed of SEEDS) {
  let builtIn
  for (const [name, provider] of Object.entries(PROVIDERS)) {
    const spent = await liveThrough(drawDay(seed), provider)
    builtIn ??= spent
    const share = (whole) => `${((100 * spent.uncached) / whole).toFixed(0)}%`
    const tokens = spent.uncached.toLocaleString('en')
    rows.push([
      seed,
      name,
      spent.keys.size,
      spent.requests,
      spent.rewrites,
      tokens,
      share(builtIn.uncached),
      share(builtIn.least),
    ])
  }
}
printTable(
  [
    'Seed',
    'Provider',
    'Cache keys',
    'Requests',
    'Prunes and compactions',
    'Uncached tokens',
    'Of the built-in',
    'Of the least',
  ],
  rows,
)
