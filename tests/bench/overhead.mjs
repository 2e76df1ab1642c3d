// Our own share: of a chunk, of a step, of memory and of DSH's boot.
import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { startRuntime } from '../support/runtime.mjs'
import { createWorld } from '../support/world.mjs'
import { median, printTable, quantile, residentMegabytes, round, sum } from './figures.mjs'
import { script } from './workload.mjs'

const BOOTS = Number(process.env.ROUNDS ?? 5) * 4 + 1
const module = new URL('costs.mjs', import.meta.url).href
const world = await createWorld({ script })
world.model.keepsRequests = false

/** Milliseconds until DSH's web host prints its address, which it does once every plugin is up. */
async function boot(rows, env) {
  const patch = world.write(`${world.dir}/boot.yml`, JSON.stringify(rows))
  const start = performance.now()
  const dsh = world.startDsh(['--profile', 'web', '--patch', patch, '--no-open', '--port', '0'], {
    env,
  })
  await new Promise((resolve) =>
    dsh.child.stdout.on('data', (text) => text.includes('http://') && resolve()),
  )
  const took = performance.now() - start
  dsh.child.kill()
  await dsh.done
  return took
}

/** Milliseconds of a boot that Node's profiler finds in the plugin, and in starting the sidecar. */
async function profiledBoot() {
  await boot([], {
    NODE_OPTIONS: `--cpu-prof --cpu-prof-dir=${world.dir} --cpu-prof-name=boot --cpu-prof-interval=200`,
  })
  const { nodes, samples, timeDeltas } = JSON.parse(readFileSync(`${world.dir}/boot`, 'utf8'))
  const byId = new Map(nodes.map((node) => [node.id, node]))
  function timeUnder(isWanted) {
    const under = new Set(nodes.filter(({ callFrame }) => isWanted(callFrame)).map(({ id }) => id))
    for (const id of under) byId.get(id).children?.forEach((child) => under.add(child))
    return sum(timeDeltas.filter((_, at) => under.has(samples[at]))) / 1000
  }
  const isOurs = ({ url }) => url.includes('/dsh-codex-setup/')
  return [timeUnder(isOurs), timeUnder((frame) => isOurs(frame) && frame.functionName === '#start')]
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
  const profiles = []
  while (profiles.length < 5) profiles.push(await profiledBoot())
  const [inPlugin, forking] = [0, 1].map((at) => round(median(profiles.map((it) => it[at]))))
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
      [
        "The plugin's part of a boot, by Node's profiler",
        `${inPlugin} ms (starting the sidecar ${forking})`,
        'at most 15 ms',
      ],
    ],
  )
} finally {
  await world.close()
}
