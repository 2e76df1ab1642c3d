// A generated picture as a tool's result, on either route.

/** @import { Attachment, Context } from './types.js' */
/** @typedef {{image: Attachment, prompt: string, note: string}} Picture */

export const PICTURE_OUTPUT = {
  schema: { type: 'object', additionalProperties: true },
  /** @type {(args: unknown, result: Picture) => object[]} */
  render: (_, { image, note }) => [
    { type: 'text', text: note },
    { type: 'image', attachment: image },
  ],
  /** @type {(args: unknown, result: Picture) => object} The page draws a result with this mark. */
  presentationMeta: (_, { prompt }) => ({ codexImage: { prompt } }),
}

/**
 * @param {Context} ctx
 * @param {Buffer} data
 * @returns {Promise<Attachment>}
 */
export function keepPicture(ctx, data, name = 'generated.png') {
  return ctx.get('attachments').saveImage({ data, mediaType: 'image/png', name })
}
