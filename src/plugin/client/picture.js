// `generate_image` in Chat: its row among the steps, and the picture, which stays when they fold.
import { createElement as h } from 'react'
import { chatNode } from './chat-node.js'
import { usePage } from './page.js'
import { Row, plain } from './records/cards.js'
import { argumentsOf, resultOf } from './records/read.js'

export const picture = chatNode(
  'picture',
  'turn',
  ({ type, data, surfaceOp }) => {
    if (type !== 'tool/result' || surfaceOp !== 'append' || !data.meta?.codexImage) return undefined
    /** @type {{attachment?: ImageReference}[]} */
    const blocks = data.message.content
    return blocks.find(({ attachment }) => attachment)
  },
  ({ node, loadImage, renderFactorySlot }) =>
    h(
      'div',
      { className: 'dcx-picture' },
      renderFactorySlot('conversation.images.content', {
        images: [node.data],
        loadImage,
        align: 'start',
      }),
    ),
)

/** @param {ToolProps} props */
export function DrawingRow({ block, phase }) {
  const { t } = usePage()
  const running = phase !== 'result'
  const title = t(running ? 'image-running' : block.isError ? 'image-failed' : 'image-done')
  const prompt = String(block.meta?.codexImage?.prompt ?? argumentsOf(block).prompt ?? '')
  const { body } = resultOf(block)
  return h(
    Row,
    { icon: 'image', title, summary: block.isError ? body : prompt, running },
    plain(`${prompt}\n\n${body}`.trim()),
  )
}
