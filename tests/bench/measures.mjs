// The turn measures, the same for every contender. For the plugins they run inside DSH.
import { setTimeout as sleep } from 'node:timers/promises'
import { descendants } from '../support/processes.mjs'
import { median, privateMegabytes, sum, timed } from './figures.mjs'
import { dshConversation } from './workload.mjs'

/** People do not start conversations back to back; the burst measures that case. */
const PAUSE_MS = 250

export async function measureTurns(newConversation, processes) {
  const conversations = []
  const firstTokens = []
  while (conversations.length < 8) {
    const start = performance.now()
    let firstToken
    conversations.push(newConversation())
    await conversations.at(-1).turn('Hello', { onText: () => (firstToken ??= performance.now()) })
    firstTokens.push(firstToken - start)
    await sleep(PAUSE_MS)
  }
  const memory = sum(processes().map(privateMegabytes))
  const warm = []
  while (warm.length < 11) warm.push(await timed(() => conversations.at(-1).turn('Now use a tool')))
  const burst = await timed(() =>
    Promise.all(Array.from({ length: 16 }, () => newConversation().turn('Hello'))),
  )
  return {
    first: firstTokens[0],
    further: median(firstTokens.slice(1)),
    warm: median(warm),
    burst,
    memory,
  }
}

export function turnsInDsh(ctx) {
  const children = () =>
    descendants(process.pid).filter(({ command }) => !command.startsWith('ps '))
  return measureTurns(() => dshConversation(ctx), children)
}
