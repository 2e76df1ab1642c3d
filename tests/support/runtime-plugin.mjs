// Runs inside DSH, and lets a test call DSH's own services from outside.
import { json } from 'node:stream/consumers'
import { serve } from './loopback.mjs'

export const inject = ['llm']

export async function apply(ctx) {
  const listening = await serve(async (request, response) => {
    const cancelled = new AbortController()
    response.on('close', () => response.writableEnded || cancelled.abort())
    const send = (value) => response.write(`${JSON.stringify(value ?? null)}\n`)
    try {
      const { module, name, args } = await json(request)
      const result = await (await import(module))[name](ctx, args, cancelled.signal)
      if (!result?.[Symbol.asyncIterator]) send({ value: result })
      else for await (const value of result) send({ value })
    } catch (error) {
      send({ error: { message: error.message, code: error.code } })
    }
    response.end()
  })
  ctx.effect(() => listening.close)
  console.log(`runtime on port ${listening.server.address().port}`)
}

export const stream = (ctx, request, signal) => ctx.llm.stream({ ...request, signal })
export const llm = (ctx, [method, ...args]) => ctx.llm[method](...args)
export const saveImage = (ctx, data) =>
  ctx.get('attachments').saveImage({ data: Buffer.from(data, 'base64'), mediaType: 'image/png' })

/** Sessions whose life a test decides, as an ACP client or a parent agent does. */
const owned = new Map()
export async function createAgent(ctx, { sessionId, cwd, ...agentOptions }) {
  owned.set(sessionId, await ctx.get('agents').create({ sessionId, meta: { cwd }, agentOptions }))
}
export const disposeAgent = (_ctx, sessionId) => owned.get(sessionId).dispose()
