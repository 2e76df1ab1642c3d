// Runs inside DSH: what one piece of work costs DSH's process and the sidecar, Codex left out.
import { assistantMessage, text, userMessage } from '../support/chat.mjs'
import { noisePng } from '../support/png.mjs'
import { descendants } from '../support/processes.mjs'
import { cpuMs, peakMegabytes, timed } from './figures.mjs'
import { dshConversation } from './workload.mjs'

/** Processor time per repetition. DSH's figure includes its own runtime and this driver. */
async function cost(repetitions, work) {
  const sidecar = descendants(process.pid).find(({ command }) => command.endsWith(' bridge'))
  const [sidecarBefore, dshBefore] = [cpuMs(sidecar), process.cpuUsage()]
  const wall = await timed(work)
  const { user, system } = process.cpuUsage(dshBefore)
  return {
    wall,
    sidecar: (cpuMs(sidecar) - sidecarBefore) / repetitions,
    dsh: (user + system) / 1000 / repetitions,
    peak: peakMegabytes(sidecar),
  }
}

async function warmConversation(ctx, history) {
  const conversation = dshConversation(ctx, history)
  for (let turn = 0; turn < 5; turn++) await conversation.turn('Now use a tool')
  return conversation
}

export async function chunk(ctx) {
  const conversation = await warmConversation(ctx)
  return cost(5000, () => conversation.turn('Please stream 5000'))
}

export async function step(ctx, messages) {
  const words = (number) => [text(`Message ${number}. ${'Some words. '.repeat(40)}`)]
  const history = Array.from({ length: messages }, (_, number) =>
    (number % 2 ? assistantMessage : userMessage)(words(number)),
  )
  const conversation = await warmConversation(ctx, history)
  return cost(40, async () => {
    for (let turn = 0; turn < 20; turn++) await conversation.turn('Now use a tool')
  })
}

export async function toolResult(ctx, megabytes) {
  const conversation = await warmConversation(ctx)
  const result = 'A line of a very long tool result.\n'
    .padStart(100, '.')
    .repeat(megabytes * 10_000)
  return cost(1, async () => {
    const reply = await conversation.turn('Now use a tool', { result })
    if (parseInt(reply.text) !== result.length) throw new Error('the result did not arrive whole')
  })
}

/** DSH takes images of up to 3.5 MB, so the prompt has several of 2.5 MB. */
export async function imagePrompt(ctx, megabytes) {
  const conversation = await warmConversation(ctx)
  const content = [text('Look at these')]
  while (content.length <= megabytes / 2.5) {
    const attachment = await ctx
      .get('attachments')
      .saveImage({ data: noisePng(913), mediaType: 'image/png' })
    content.push({ type: 'image', attachment })
  }
  return cost(1, () => conversation.turn(content))
}
