// `generate_image` in Chat: its row among the steps, and the picture, which stays when they fold.
import { createElement as h } from 'react'
import { chatNode } from './chat-node.js'
import { Icon } from './controls.js'
import { usePage } from './page.js'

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
  const title = t(
    phase !== 'result' ? 'image-running' : block.isError ? 'image-failed' : 'image-done',
  )
  const said = block.content?.map(({ text }) => text).join('')
  return h(
    'details',
    { className: 'dcx dcx-tool' },
    h(
      'summary',
      { 'aria-busy': phase !== 'result' },
      h(Icon, { name: 'image' }),
      h('span', null, title),
      h(
        'span',
        { className: block.isError ? 'dcx-problem' : undefined },
        block.isError ? said : promptOf(block),
      ),
    ),
    h('p', null, promptOf(block)),
    said && h('p', null, said),
  )
}

/** @param {ToolProps['block']} block */
function promptOf({ call, argsRaw }) {
  try {
    return String(JSON.parse(call?.argsRaw ?? argsRaw ?? '').prompt ?? '')
  } catch {
    return ''
  }
}
