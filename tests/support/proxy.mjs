// An HTTP proxy on loopback that sends every request to one loopback server, whatever its host.
import { request as forward } from 'node:http'
import { connect } from 'node:net'
import { serve } from './loopback.mjs'

export async function startProxy(port) {
  const requests = []
  const listening = await serve((request, response) => {
    const { url, headers } = request
    requests.push({ url, headers })
    const upstream = { host: '127.0.0.1', port, path: new URL(url).pathname, headers }
    forward(upstream, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    )
      .on('error', () => response.destroy())
      .end()
  })
  listening.server.on('connect', ({ url, headers }, client) => {
    requests.push({ url, headers })
    const tunnel = connect(port, '127.0.0.1', () => {
      client.write('HTTP/1.1 200 OK\r\n\r\n')
      client.pipe(tunnel).pipe(client)
    })
    tunnel.on('error', () => client.destroy())
    client.on('error', () => tunnel.destroy())
  })
  return { ...listening, requests }
}
