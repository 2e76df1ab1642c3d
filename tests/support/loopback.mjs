import { once } from 'node:events'
import { createServer } from 'node:http'

/** Serves `handler` on a free loopback port. */
export async function serve(handler) {
  const server = createServer({ noDelay: true }, handler).listen(0, '127.0.0.1')
  await once(server, 'listening')
  return {
    server,
    url: `http://127.0.0.1:${server.address().port}`,
    close() {
      server.closeAllConnections()
      server.close()
    },
  }
}
