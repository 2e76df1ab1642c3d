// Our own share: of a chunk, of a step, of memory and of DSH's boot.
import { setTimeout as sleep } from 'node:timers/promises'
import { startRuntime } from '../support/runtime.mjs'
import { createWorld } from '../support/world.mjs'
import { median, printTable, quantile, residentMegabytes, round } from './figures.mjs'
import { script } from './workload.mjs'

const BOOTS = Number(process.env.ROUNDS ?? 5) * 4 + 1
const module = new URL('costs.mjs', import.meta.url).href
const world = await createWorld({ script })
world.model.keepsRequests = false

/** Milliseconds until DSH's web host prints its address, which it does once every plugin is up. */
async function boot(rows) {
  const patch = world.write(`${world.dir}/boot.yml`, JSON.stringify(rows))
  const start = performance.now()
  const dsh = world.startDsh(['--profile', 'web', '--patch', patch, '--no-open', '--port', '0'])
  await new Promise((resolve) =>
    dsh.child.stdout.on('data', (text) => text.includes('http://') && resolve()),
  )
  const took = performance.now() - start
  dsh.child.kill()
  await dsh.done
  return took
}

try {
  await world.install('web')
  const runtime = await startRuntime(world)
  const measure = async (name, args) => (await runtime.inside(name, args, { module }))[0]
  await sleep(1000)
  const idle = residentMegabytes(runtime.sidecars()[0])
  const share = ({ sidecar, dsh }) =>
    `${round(sidecar + dsh)} ms (sidecar ${round(sidecar)}, DSH ${round(dsh)})`
  const chunk = await measure('chunk')
  await measure('step', 20)
  const [shorts, longs] = [[], []]
  while (shorts.length < 5) {
    shorts.push(await measure('step', 200))
    longs.push(await measure('step', 2000))
  }
  const [short, long] = [shorts, longs].map((runs) => ({
    sidecar: median(runs.map(({ sidecar }) => sidecar)),
    dsh: median(runs.map(({ dsh }) => dsh)),
  }))
  await runtime.stop()

  const [slowdowns, without] = [[], []]
  while (slowdowns.length < BOOTS) {
    without.push(await boot([{ id: 'dsh-codex', disabled: true }]))
    slowdowns.push((await boot([])) - without.at(-1))
  }
  const growth = (long.sidecar + long.dsh) / (short.sidecar + short.dsh)
  printTable(
    ['Measure', 'Ours', 'Target'],
    [
      ['Processor time of a chunk', share(chunk), 'under 1 ms'],
      ['Processor time of a warm step at 200 messages', share(short), 'under 5 ms'],
      ['The same at 2,000 messages', `${share(long)}, ${growth.toFixed(1)}x`, 'at most 2x'],
      ['Resident memory of the idle sidecar', `${round(idle)} MB`, 'under 10 MB'],
      [
        "Added to DSH's boot",
        `${round(median(slowdowns))} ms of ${round(median(without))} (quartiles ${[0.25, 0.75].map((share) => round(quantile(slowdowns, share))).join(' to ')})`,
        'at most 15 ms',
      ],
    ],
  )
} finally {
  await world.close()
}
