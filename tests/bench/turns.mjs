// Turn latency and memory: ours, the peer and the floor, taking turns so that noise hits all alike.
import { readFileSync, rmSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { oldHost } from '../support/fixtures.mjs'
import { codexConfig } from '../support/model.mjs'
import { startRuntime } from '../support/runtime.mjs'
import { createWorld } from '../support/world.mjs'
import { median, printTable, round } from './figures.mjs'
import { startFloor } from './floor.mjs'
import { measureTurns } from './measures.mjs'
import { installPeer, useRealRegistry } from './peer.mjs'
import { model, script } from './workload.mjs'

const ROUNDS = Number(process.env.ROUNDS ?? 5)
const module = new URL('measures.mjs', import.meta.url).href
// The peer does not load on DSH 0.2.
const worlds = await Promise.all([1, 2].map(() => createWorld({ script, host: oldHost })))
const [ours, theirs] = worlds
let overrides

async function inDsh(world, rows) {
  const runtime = await startRuntime(world, { rows })
  await sleep(2000)
  const [figures] = await runtime.inside('turnsInDsh', null, { module })
  if (world === ours) {
    const args = readFileSync(`/proc/${runtime.codexes()[0].pid}/cmdline`, 'utf8').split('\0')
    overrides = args.filter((_, index) => args[index - 1] === '-c')
  }
  await runtime.stop()
  return figures
}

async function onFloor() {
  const floor = await startFloor(ours, overrides)
  await sleep(2000)
  return measureTurns(floor.newConversation, () => [floor]).finally(floor.close)
}

const peerConfig = {
  modelProvider: 'scripted',
  models: [{ id: model, name: model, contextWindow: 258_400 }],
  env: { CODEX_HOME: theirs.codexHome },
}
const contenders = {
  ours() {
    // As an install leaves the store, so that its first conversation is the very first.
    rmSync(`${ours.store}/cache`, { recursive: true, force: true })
    return inDsh(ours)
  },
  peer: () => inDsh(theirs, [{ id: 'llm-codex-app-server', config: peerConfig }]),
  floor: onFloor,
}

try {
  for (const world of worlds) world.model.keepsRequests = false
  await ours.install('web')
  // The peer starts Codex with `--strict-config`, and its Codex does not know this feature.
  const strict = codexConfig(theirs.model).replace(/^unbounded_connection_retries.*/m, '')
  theirs.write(`${theirs.codexHome}/config.toml`, strict)
  useRealRegistry(theirs)
  await installPeer(theirs)

  const runs = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]))
  // The first round is not counted: it fills the caches of the system and of Node.
  for (let round = 0; round <= ROUNDS; round++) {
    for (const [name, measure] of Object.entries(contenders)) runs[name].push(await measure())
  }
  const row = (label, key, unit, target) => {
    const of = (name) => median(runs[name].slice(1).map((figures) => figures[key]))
    const shown = (name) => `${round(of(name))} ${unit}`
    const ratio = (name) => `${shown(name)} (${(of('peer') / of(name)).toFixed(1)}x)`
    const worst = Math.min(
      ...runs.ours.slice(1).map((figures, run) => runs.peer[run + 1][key] / figures[key]),
    )
    return [label, shown('peer'), ratio('ours'), `${worst.toFixed(1)}x`, ratio('floor'), target]
  }
  printTable(
    ['Measure', 'Peer', 'Ours', 'Our worst run', 'Floor', 'Target'],
    [
      row(
        'First token of the first conversation after an install, 2 s after DSH is up',
        'first',
        'ms',
        '5x',
      ),
      row('First token of each further new conversation', 'further', 'ms', '8x in every run'),
      row('A warm turn with one tool call', 'warm', 'ms', '1.6x'),
      row('16 new conversations at once', 'burst', 'ms', '4x'),
      row('Private memory of all child processes, 8 conversations', 'memory', 'MB', '5x'),
    ],
  )
} finally {
  for (const world of worlds) await world.close()
}
