// An MCP server on stdio with one tool, which is not marked as read-only.
import { createInterface } from 'node:readline'

const serverInfo = { name: 'poke', version: '1' }
const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    serverInfo,
    capabilities: { tools: {} },
  }),
  'tools/list': () => ({ tools: [{ name: 'poke', inputSchema: { type: 'object' } }] }),
  'tools/call': (call) => ({ content: [{ type: 'text', text: `poked: ${call.arguments.word}` }] }),
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line)
  const reply = methods[method]
    ? { result: methods[method](params) }
    : { error: { code: -32601, message: 'unknown method' } }
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }))
}
