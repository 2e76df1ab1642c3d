// Whole turns through DSH's own loop, against DSH's built-in provider, with an instant model.
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { say } from '../support/model.mjs'
import { descendants } from '../support/processes.mjs'
import { startWeb } from '../support/web.mjs'
import { createContender, PROVIDERS, runTurn } from './contenders.mjs'
import { readAll } from './day-plan.mjs'
import { cpuMs, median, printTable, round, sum } from './figures.mjs'

const SESSIONS = Number(process.env.ROUNDS ?? 5) * 4
const FILES = ['a', 'b', 'c', 'd', 'e']
const TURNS = {
  'First turn': 'Hello',
  'Follow-up': 'Hello again',
  'Turn with a tool': 'Read 1',
  'Turn that reads five files': 'Read 5',
}

function script({ tools, userTexts, toolResult }) {
  const [, count] = /Read (\d)/.exec(userTexts.findLast((it) => /^(Hello|Read)/.test(it))) ?? []
  const reads = count && tools.length > 0 && toolResult === undefined
  return reads ? [readAll(FILES.slice(0, count), tools)] : say('Done.')
}

const contenders = []
try {
  for (const provider of Object.values(PROVIDERS)) {
    const world = await createContender(provider, script)
    contenders.push({ world, times: Object.values(TURNS).map(() => []) })
    for (const name of FILES) world.write(join(world.workspace, name), name)
    contenders.at(-1).web = await startWeb(world)
  }
  // They take turns, so that noise hits all alike.
  for (let made = 0; made < SESSIONS; made++) {
    for (const contender of contenders) {
      const { world, web, times } = contender
      const session = await web.createSession()
      for (const [index, text] of Object.values(TURNS).entries()) {
        await sleep(300)
        world.model.requests.length = 0
        const processes = [/ app-server/, / bridge$/].map((name) =>
          descendants(web.pid).filter(({ command }) => name.test(command)),
        )
        const worked = () => processes.map((some) => sum(some.map(cpuMs)))
        const before = worked()
        const { ms } = await runTurn(web, session, text)
        const [codex, sidecar] = worked().map((now, which) => now - before[which])
        times[index].push({ ms, codex, sidecar })
      }
      contender.readingRequests = world.model.requests.length - 1
    }
  }
  const timeRow = (label, index) => {
    const usual = (key) => contenders.map(({ times }) => median(times[index].map((it) => it[key])))
    const [[builtIn, ...ours], codex, sidecar] = ['ms', 'codex', 'sidecar'].map(usual)
    const shown = (ms, which) =>
      `${round(ms)} ms, ${(ms / builtIn).toFixed(2)}x (Codex ${round(codex[which + 1])}, sidecar ${round(sidecar[which + 1])})`
    return [label, `${round(builtIn)} ms`, ...ours.map(shown)]
  }
  printTable(
    ['Measure', ...Object.keys(PROVIDERS)],
    [
      ...Object.keys(TURNS).map(timeRow),
      ['Model requests that ask for the five files', ...contenders.map((it) => it.readingRequests)],
    ],
  )
} finally {
  for (const { world } of contenders) await world.close()
}
