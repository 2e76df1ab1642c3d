// A working day drawn from a seed: the project, what the user does, and how the model answers.
import { call, isCompaction, say, think } from '../support/model.mjs'
import { custom } from '../support/relay.mjs'

const TURNS = 100

/** What happens before a turn, and how often in a day. Each switch goes on, then off. */
const EVENTS = { restart: 3, idle: 1, cancel: 5, plan: 2, mode: 2 }

export function drawDay(seed) {
  let state = seed * 7919
  const below = (limit) => (state = (state * 48_271) % 2_147_483_647) % limit
  const words = (bytes) => {
    const word = (_, index) =>
      below(1e6).toString(36).padEnd(4, 'x') + (index % 12 === 11 ? '\n' : ' ')
    return Array.from({ length: bytes / 5 }, word).join('')
  }
  const files = Object.fromEntries(
    Array.from({ length: 60 }, (_, number) => [`file${number}.txt`, words(1000 + below(14_000))]),
  )
  const turns = Array.from({ length: TURNS }, () => ({
    reads: Array.from({ length: below(6) }, () => `file${below(60)}.txt`),
    answer: words(200 + below(1200)),
    reasoning: words(800),
    events: [],
  }))
  for (const [event, count] of Object.entries(EVENTS)) {
    for (let made = 0; made < count; made++) {
      const at = 1 + below(TURNS - 10)
      if (!['plan', 'mode'].includes(event)) turns[at].events.push(event)
      else ['on', 'off'].forEach((way, step) => turns[at + step * 4].events.push(`${event} ${way}`))
    }
  }
  return { files, turns, summary: words(6000) }
}

/** Reads all of a turn's files at once, as far as the request's shape lets it. */
export function scriptOf({ turns, summary }) {
  return (request) => {
    const { tools, userTexts, toolResult } = request
    if (isCompaction(request)) return say(summary)
    if (tools.length === 0) return say('A working day')
    const [, number, kind] = [...userTexts.join().matchAll(/Task (\d+)( to stop)?\./g)].at(-1) ?? []
    if (kind) return [say('Beginning')[0], say('Beginning')[1], new Promise(() => {})]
    const { reads, answer, reasoning } = turns[number ?? 0]
    const thought = think('Looking.', reasoning)
    if (toolResult !== undefined || !number || reads.length === 0) return [thought, say(answer)]
    return [thought, readAll(reads, tools)]
  }
}

export function readAll(files, tools) {
  if (!tools.some(({ name }) => name === 'exec'))
    return files.flatMap((file_path) => call('read', { file_path }))
  const read = (file) =>
    `text((await tools.exec_command({cmd: "cat -n ${file}", login: false})).output)`
  return custom('exec', files.map(read).join('\n'))
}
