// Large inputs, each at two sizes and with a new sidecar, to show how time and memory grow.
import { startRuntime } from '../support/runtime.mjs'
import { createWorld } from '../support/world.mjs'
import { printTable, round } from './figures.mjs'
import { script } from './workload.mjs'

const module = new URL('costs.mjs', import.meta.url).href
const world = await createWorld({ script })
try {
  await world.install('web')
  const rows = []
  for (const [label, name, megabytes] of [
    ['Tool result', 'toolResult', 5],
    ['Tool result', 'toolResult', 10],
    ['Image prompt', 'imagePrompt', 10],
    ['Image prompt', 'imagePrompt', 20],
  ]) {
    const runtime = await startRuntime(world)
    const [{ wall, sidecar, peak }] = await runtime.inside(name, megabytes, { module })
    await runtime.stop()
    const { content } = world.model.requests.at(-1).last
    const images = content?.filter(({ type }) => type === 'input_image').length ?? 0
    if (name === 'imagePrompt' && images !== megabytes / 2.5) throw new Error('an image was lost')
    rows.push([
      `${label}, ${megabytes} MB`,
      `${round(wall)} ms`,
      `${round(sidecar)} ms`,
      `${round(peak)} MB`,
    ])
  }
  printTable(['Input', 'Whole turn', "Sidecar's processor time", "Sidecar's peak memory"], rows)
} finally {
  await world.close()
}
