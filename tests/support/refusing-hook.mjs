// A DSH plugin that stands for a user's hook: it refuses the tool calls that ask to be refused.
export function apply(ctx) {
  ctx.on('tools/pre-execute', async (call, next) =>
    JSON.stringify(call.arguments).includes('refuse this')
      ? { kind: 'deny', reason: 'No.' }
      : next(),
  )
}
