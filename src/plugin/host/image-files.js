// Reading pictures and saving one, through DSH's file service and so under its sandbox.
import { constants } from 'node:fs'
import { writeFile } from 'node:fs/promises'
import { workingDirectory } from './generations.js'

/** @import { Context, ToolCall } from './types.js' */

/** DSH's copy of an attached image has no file ending. */
const SIGNATURES = { png: /^\x89PNG/, jpeg: /^\xff\xd8\xff/, gif: /^GIF8/, webp: /^RIFF.{4}WEBP/s }

/**
 * @param {Context} ctx
 * @param {ToolCall} call
 * @param {string} path
 */
function locate(ctx, { agent: { session }, signal }, path) {
  return ctx
    .get('fs')
    .resolve(path, { cwd: workingDirectory(ctx, session) ?? session.header.cwd, signal })
}

/**
 * Gives a `data:` address.
 * @param {Context} ctx
 * @param {ToolCall} call
 * @param {string} path
 */
export async function readPicture(ctx, call, path) {
  const limit = ctx.get('attachments').imageLimits.maxImageBytes
  const bytes = Buffer.from(
    await ctx.get('fs').readBytes(await locate(ctx, call, path), call.signal, limit),
  )
  const head = bytes.toString('latin1', 0, 12)
  const [kind] = Object.entries(SIGNATURES).find(([, signature]) => signature.test(head)) ?? []
  if (!kind) throw new Error(`${JSON.stringify(path)} is not a PNG, JPEG, WebP or GIF image`)
  return `data:image/${kind};base64,${bytes.toString('base64')}`
}

/**
 * Makes a new file, and gives its full path. The file service writes only text, so it creates the
 * file, which is where the sandbox decides, and the bytes follow.
 * @param {Context} ctx
 * @param {ToolCall} call
 * @param {string} path
 * @param {Buffer} bytes
 * @returns {Promise<string>}
 */
export async function savePicture(ctx, call, path, bytes) {
  const fs = ctx.get('fs')
  const target = await locate(ctx, call, path)
  const place = fs.processPath(target)
  if (fs.processPathFromHostPath(place) !== place)
    throw new Error('the workspace is on another machine')
  if (await fs.stat(target, call.signal)) throw new Error('that file exists already')
  await ctx.waterfall('fs/write-intent', target, call, () => undefined)
  const policy = ctx.get('sandboxPolicy')?.resolve({ session: call.agent.session })
  await fs.writeText(target, '', { kind: 'createIfAbsent' }, call.signal, policy)
  await writeFile(place, bytes, { flag: constants.O_WRONLY | constants.O_NOFOLLOW })
  return place
}
