// The tool `generate_image`, which a session has for as long as Codex may draw for it.
import { basename } from 'node:path'
import { readPicture, savePicture } from './image-files.js'
import { keepPicture, PICTURE_OUTPUT } from './picture.js'
import { reach, toolError } from './reach.js'
import { RELAY_PROVIDER } from './relay/index.js'

/** @import { Agent, Context, Host, ToolCall } from './types.js' */
/** @typedef {{prompt: string, images?: string[], save_to?: string, transparent?: boolean}} Arguments */

/** Codex's own limit. */
const MOST_IMAGES = 5

const DEFINITION = {
  name: 'generate_image',
  description:
    'Generate a picture from a description, or edit given pictures. The user sees the result, and so do you. It takes up to a few minutes.',
  parameters: {
    type: 'object',
    properties: {
      prompt: {
        type: 'string',
        description: 'The picture to make, or the change to make, in full.',
      },
      images: {
        type: 'array',
        items: { type: 'string' },
        description: `Paths of up to ${MOST_IMAGES} pictures to edit or draw on, such as a read-only copy named in this conversation.`,
      },
      save_to: {
        type: 'string',
        description: 'A new .png file to save it as, only if the user or the project needs one.',
      },
      transparent: { type: 'boolean', description: 'Whether the background is transparent.' },
    },
    required: ['prompt'],
  },
  output: PICTURE_OUTPUT,
}

/**
 * @param {Context} ctx
 * @param {Host} host
 */
export function imageTool(ctx, host) {
  /** @type {Map<Agent, () => void>} What withdraws it from each agent that has it. */
  const offered = new Map()

  /** @param {Agent} agent */
  function withdraw(agent) {
    offered.get(agent)?.()
    offered.delete(agent)
  }

  /**
   * @param {Arguments} args
   * @param {ToolCall} call
   * @returns {Promise<import('./picture.js').Picture>}
   */
  async function execute(args, call) {
    const { prompt, paths, saveTo } = checked(args)
    const images = await Promise.all(paths.map((path) => readPicture(ctx, call, path)))
    const route = call.agent.session.requestHeader()?.config
    const params = {
      ...(await reach(host, 'images', route)),
      prompt,
      images,
      transparent: args.transparent === true,
    }
    const png = await host.sidecar.call('draw', params, { signal: call.signal }).catch((error) => {
      throw toolError(host, error)
    })
    const data = Buffer.from(png, 'base64')
    const image = await keepPicture(ctx, data, basename(saveTo) || undefined)
    // The picture is paid for, so it is kept even if the file is refused.
    const saved =
      saveTo &&
      (await savePicture(ctx, call, saveTo, data).then(
        (path) => ` It is saved as ${JSON.stringify(path)}.`,
        (error) =>
          ` It was NOT saved: ${error.message}. Do not generate it again; copy it instead.`,
      ))
    return { image, prompt, note: `The picture is shown to the user.${saved}` }
  }

  // A step's route is known only once its prompt has been put together, with the tools so far.
  ctx.on(
    'system-prompt/assemble',
    async (_assembly, /** @type {{agent?: Agent}} */ context, next) => {
      const [assembly, { agent }] = [await next(), context]
      const tools = agent?.ctx.get('tools')
      if (!agent || !tools || !ctx.get('attachments')?.imageHostPath) return assembly
      // The native route has Codex's own tool, and an agent that may not write gets no way to.
      const isFit = assembly.variables.provider !== RELAY_PROVIDER && tools.get('write', agent)
      const isWanted = Boolean(isFit && (await reach(host, 'images', assembly.variables)))
      if (isWanted === offered.has(agent)) return assembly
      if (isWanted) offered.set(agent, tools.register({ ...DEFINITION, execute }))
      else withdraw(agent)
      return ctx.get('systemPrompt').assemble(context)
    },
    { prepend: true },
  )
  ctx.on('agent/disposed', (/** @type {{agent: Agent}} */ { agent }) => offered.delete(agent))
  // The tool belongs to the agents, which outlive the plugin.
  ctx.effect(() => () => [...offered.keys()].forEach(withdraw))
}

/**
 * GPT models fill in optional arguments with empty values.
 * @param {Arguments} args
 */
function checked({ prompt, images, save_to }) {
  const [paths, saveTo] = [images ?? [], save_to ?? '']
  if (typeof prompt !== 'string' || !prompt.trim())
    throw new Error('`prompt` must describe the picture')
  if (
    !Array.isArray(paths) ||
    paths.length > MOST_IMAGES ||
    paths.some((it) => typeof it !== 'string')
  ) {
    throw new Error(`\`images\` must be a list of at most ${MOST_IMAGES} paths`)
  }
  if (typeof saveTo !== 'string' || !/^$|\.png$/i.test(saveTo))
    throw new Error('`save_to` must end in .png')
  return { prompt, paths: paths.filter(Boolean), saveTo }
}
