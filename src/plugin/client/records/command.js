// A command of Codex's among a turn's steps.
import { createElement as h, useEffect, useState } from 'react'
import { usePage } from '../page.js'
import { Row, Terminal } from './cards.js'
import { argumentsOf, resultOf } from './read.js'

const POLL_MS = 300

/** @param {ToolProps} props */
export function CommandRow({ block, phase, callId }) {
  const { t } = usePage()
  const args = argumentsOf(block)
  const command = String(args.command ?? args.cmd ?? '')
  const { body, exitCode, status } = resultOf(block)
  const running = phase !== 'result'
  const said = status && t(status)
  const card = {
    command,
    cwd: args.cwd ?? undefined,
    output: body,
    exitCode,
    status: said,
    running,
  }
  return h(
    Row,
    {
      icon: 'command',
      title: t('row-command'),
      summary: command.trim().replace(/\s*\n\s*/g, ' ⏎ '),
      status: exitCode ? t('status-exit', { code: exitCode }) : said,
      isBad: Boolean(exitCode || block.isError),
      running,
    },
    running ? h(LiveTerminal, { callId, card }) : h(Terminal, card),
  )
}

/**
 * DSH pushes no output of a running tool, so an open card asks for it.
 * @param {{callId: string, card: Parameters<typeof Terminal>[0]}} props
 */
function LiveTerminal({ callId, card }) {
  const { data } = usePage()
  const [output, setOutput] = useState('')
  useEffect(() => {
    let isShown = true
    async function follow() {
      while (isShown) {
        await data.call('output', { callId }).then(
          (text) => text && setOutput(text),
          () => {},
        )
        await new Promise((resolve) => setTimeout(resolve, POLL_MS))
      }
    }
    void follow()
    return () => void (isShown = false)
  }, [callId])
  return h(Terminal, { ...card, output })
}
