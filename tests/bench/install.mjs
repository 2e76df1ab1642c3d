// Installing from cold, with the same registry and the same Codex version; and the second run.
import { oldHost } from '../support/fixtures.mjs'
import { succeeded } from '../support/processes.mjs'
import { createWorld } from '../support/world.mjs'
import { median, printTable, round, timed } from './figures.mjs'
import { installPeer, peerCodex, useRealRegistry } from './peer.mjs'

const ROUNDS = Number(process.env.ROUNDS ?? 5)
const runs = { peer: [], ours: [], again: [], version: [] }

async function inNewHome(measure) {
  // The peer does not load on DSH 0.2.
  const world = await createWorld({ host: oldHost })
  useRealRegistry(world)
  await measure(world).finally(world.close)
}

for (let round = 0; round < ROUNDS; round++) {
  await inNewHome(async (world) => runs.peer.push(await installPeer(world)))
  await inNewHome(async (world) => {
    const install = () =>
      world.setup(['--profile', 'web', '--codex-version', peerCodex]).then(succeeded)
    runs.ours.push(await timed(install))
    runs.again.push(await timed(install))
    runs.version.push(await timed(() => world.dsh(['--version']).then(succeeded)))
  })
}

function row(label, name, baseline, baselineName, target) {
  const [ours, theirs] = [median(runs[name]), median(runs[baseline])]
  return [
    label,
    `${round(theirs)} ms (${baselineName})`,
    `${round(ours)} ms (${(theirs / ours).toFixed(1)}x)`,
    target,
  ]
}
printTable(
  ['Measure', 'Baseline', 'Ours', 'Target'],
  [
    row('Install from cold', 'ours', 'peer', 'the peer', '2x'),
    row('Second run of the installer', 'again', 'version', '`dsh --version`', '2x'),
  ],
)
