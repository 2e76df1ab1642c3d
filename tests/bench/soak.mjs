// 100 conversations at once. First 5,000 steps while Codex and the sidecar are killed at random,
// then 3,000 undisturbed ones, in which a leak would show.
import assert from 'node:assert/strict'
import { setTimeout as sleep } from 'node:timers/promises'
import { descendants, survivors, until } from '../support/processes.mjs'
import { startRuntime } from '../support/runtime.mjs'
import { kill } from '../support/session.mjs'
import { createWorld } from '../support/world.mjs'
import { descriptors, printTable, privateMegabytes, round, sum } from './figures.mjs'
import { script } from './workload.mjs'

const CONVERSATIONS = 100
const module = new URL('crowd.mjs', import.meta.url).href
const world = await createWorld({ script })
world.model.keepsRequests = false
let seed = 8
const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit

try {
  await world.install('web')
  const runtime = await startRuntime(world)
  const everSeen = []
  const rows = []
  let steps = 0

  async function killAtRandom(signal) {
    let kills = 0
    while (await sleep(2000 + below(10_000), true, { signal }).catch(() => false)) {
      everSeen.push(...descendants(runtime.pid))
      await kill(below(2) ? runtime.codexes() : runtime.sidecars())
      kills++
    }
    return kills
  }

  for (const disturbed of [true, true, true, true, true, false, false, false]) {
    const done = new AbortController()
    const killing = disturbed ? killAtRandom(done.signal) : 0
    const talking = runtime.inside('talk', { count: CONVERSATIONS, turns: 5 }, { module })
    const [repeats] = await talking.finally(() => done.abort())
    const kills = await killing
    const held = (processes) =>
      `${round(sum(processes.map(privateMegabytes)))} MB, ${sum(processes.map(descriptors))}`
    steps += CONVERSATIONS * 10
    rows.push([
      steps,
      kills,
      repeats,
      held([runtime]),
      held(runtime.sidecars()),
      held(runtime.codexes()),
    ])
  }
  everSeen.push(...descendants(runtime.pid))
  await runtime.stop()
  await until('every process to end', () => survivors(everSeen).length === 0, 10_000)
  assert.ok(rows.some(([, kills]) => kills > 0))
  printTable(
    ['Steps', 'Kills', 'Repeated steps', 'DSH: memory, descriptors', 'Sidecar', 'Codex'],
    rows,
  )
  console.log('\nEvery answer was right, and no process is left.')
} finally {
  await world.close()
}
