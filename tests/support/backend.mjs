// An imitation of OpenAI's servers on loopback: login, usage, the catalog and the scripted model.
import { execFileSync } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { readFileSync, rmSync } from 'node:fs'
import { createServer } from 'node:https'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { zstdDecompressSync } from 'node:zlib'
import { codexBinary, codexVersions, dshScript } from './fixtures.mjs'
import { noisePng } from './png.mjs'
import { serve } from './loopback.mjs'

const { WebSocketServer } = createRequire(dshScript)('ws')

/**
 * Moves `world` to Codex's built-in provider, served from here by `world.model`. Call it before
 * starting anything, since it adds to `world.env`. Release builds of Codex fix the login server's
 * name, so that is answered by `backend.proxy`, which ends every tunnel here.
 */
export async function startBackend(world, { signedIn = false } = {}) {
  const backend = {
    email: 'user@example.com',
    plan: 'plus',
    /** Up to two of `{usedPercent, minutes, resetsAt}`. */
    windows: [],
    /** More of the usage report, in the backend's own names. */
    limits: {},
    /** `[status, body]` by the end of a path, in place of its usual answer. */
    faults: {},
    /** The pages that a query finds. */
    find: (query) => [
      {
        url: `https://found.example/${encodeURIComponent(query)}`,
        title: `About ${query}`,
        snippet: randomUUID(),
      },
    ],
    /** The bodies of the requests for searches and for pictures; each of those has its `png`. */
    searches: [],
    pictures: [],
    /** Awaited before a picture is served. */
    beforePicture() {},
    /** Edits Codex's bundled list of models into the one that the backend serves. */
    editCatalog: (models) => models,
    /** Awaited before the list of models is served. */
    beforeCatalog() {},
    /** `serve`, `refuse` (426), `stall` (never answers), or `cut` (accepts, then drops each request). */
    websocket: 'serve',
    refusesRefresh: false,
    /** Each is `{method, path, headers}`. An upgrade has the method `WS`. */
    requests: [],
    /** The hosts that were asked of the proxy. */
    tunnels: [],
  }
  const { ca, ...tls } = certificates(world.dir)
  const server = createServer({ ...tls, noDelay: true }).listen(0, '127.0.0.1')
  await once(server, 'listening')
  const url = `https://127.0.0.1:${server.address().port}`
  const sockets = new Set()
  server.on('connection', (socket) => sockets.add(socket))
  const proxy = await serve((_, response) => response.writeHead(502).end())
  proxy.server.on('connect', (request, socket) => {
    backend.tunnels.push(request.url)
    socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n')
    server.emit('connection', socket)
  })
  world.onClose(() => {
    for (const socket of sockets) socket.destroy()
    server.close()
    proxy.close()
  })

  const approvedCodes = new Set()
  async function draw(body) {
    const png = noisePng(96)
    backend.pictures.push({ ...JSON.parse(body), png })
    await backend.beforePicture()
    return [200, { created: 1, data: [{ b64_json: png.toString('base64') }] }]
  }
  const routes = {
    '/oauth/token': (body) =>
      backend.refusesRefresh && body.includes('refresh_token')
        ? [401, { error: { code: 'refresh_token_expired' } }]
        : [200, tokens(backend)],
    '/oauth/revoke': () => [200, {}],
    '/api/accounts/deviceauth/usercode': () => {
      const code = randomUUID().slice(0, 8).toUpperCase()
      return [200, { device_auth_id: 'device', user_code: code, interval: '1' }]
    },
    '/api/accounts/deviceauth/token': (body) =>
      approvedCodes.has(JSON.parse(body).user_code)
        ? [200, { authorization_code: 'code', code_challenge: 'a', code_verifier: 'b' }]
        : [403, {}],
    '/backend-api/wham/accounts/check': () => {
      const routing = { workspace_backend_origin: url, account_routing_override: 'NO_CONSTRAINT' }
      return [200, { accounts: [{ id: 'workspace', plan_type: backend.plan, ...routing }] }]
    },
    '/backend-api/wham/settings/user': () => [200, {}],
    '/backend-api/wham/usage': () => [200, usage(backend)],
    '/backend-api/codex/alpha/search'(body) {
      const search = JSON.parse(body)
      const pages = search.commands.search_query.flatMap(({ q }) => backend.find(q))
      const results = pages.map((page, index) => ({
        type: 'text_result',
        ref_id: `turn0search${index}`,
        ...page,
      }))
      backend.searches.push({ ...search, results })
      const output =
        pages.map(({ url, snippet }) => `${url}\n${snippet}`).join('\n') || 'Nothing was found.'
      return [200, { encrypted_output: 'opaque', output, results }]
    },
    '/backend-api/codex/images/generations': draw,
    '/backend-api/codex/images/edits': draw,
    '/backend-api/codex/models': (_, query) => {
      const version = codexVersions.find((it) => it === query.get('client_version'))
      return [200, { models: backend.editCatalog(bundledModels(world, version)) }]
    },
  }
  const record = ({ method, url: target, headers }) => {
    const address = new URL(target, url)
    backend.requests.push({ method, path: address.pathname, headers })
    return address
  }
  server.on('request', async (request, response) => {
    const { pathname, searchParams } = record(request)
    try {
      let body = await buffer(request)
      if (request.headers['content-encoding'] === 'zstd') body = zstdDecompressSync(body)
      if (pathname.endsWith('/responses') && request.method === 'POST')
        return await relay(backend, world.model, body, response)
      if (pathname.endsWith('/models')) await backend.beforeCatalog()
      const [, fault] = Object.entries(backend.faults).find(([end]) => pathname.endsWith(end)) ?? []
      const [status, reply] = fault ??
        (await routes[pathname]?.(String(body), searchParams)) ?? [404, {}]
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(reply))
    } catch {
      response.destroy()
    }
  })
  const websockets = new WebSocketServer({ noServer: true })
  server.on('upgrade', (request, socket, head) => {
    record({ method: 'WS', url: request.url, headers: request.headers })
    if (backend.websocket === 'stall') return void socket.on('error', () => {})
    if (backend.websocket === 'refuse') return socket.end('HTTP/1.1 426 Upgrade Required\r\n\r\n')
    websockets.handleUpgrade(request, socket, head, (peer) => converse(backend, world.model, peer))
  })

  const authFile = join(world.codexHome, 'auth.json')
  Object.assign(world.env, {
    CODEX_CA_CERTIFICATE: ca,
    CODEX_REFRESH_TOKEN_URL_OVERRIDE: `${url}/oauth/token`,
    CODEX_REVOKE_TOKEN_URL_OVERRIDE: `${url}/oauth/revoke`,
    HTTPS_PROXY: proxy.url,
    NO_PROXY: '127.0.0.1,localhost',
  })
  Object.assign(backend, {
    url,
    proxy: proxy.url,
    /** The file of the authority that signed its certificate. */
    ca,
    accessToken: () => tokens(backend).access_token,

    /** Writes `config.toml`, with the same extras as `world.configureCodex`. */
    configureCodex: ({ modelServer = url, top = '', features = '', tables = '' } = {}) =>
      world.write(
        join(world.codexHome, 'config.toml'),
        `chatgpt_base_url = "${url}/backend-api/"\nopenai_base_url = "${modelServer}/backend-api/codex"\n` +
          `${top}\n[features]\n${features}\n[analytics]\nenabled = false\n${tables}`,
      ),

    /** Leaves the home as after `codex login` or `codex logout` in another window. */
    signIn() {
      const saved = { ...tokens(backend), account_id: 'workspace' }
      const auth = { auth_mode: 'chatgpt', tokens: saved, last_refresh: new Date() }
      world.write(authFile, JSON.stringify(auth))
    },
    signOut: () => rmSync(authFile, { force: true }),

    /** Does what the browser does after the user has agreed, or with `{error}` has refused. */
    async finishBrowserLogin(authUrl, outcome = { code: 'code' }) {
      const asked = new URL(authUrl).searchParams
      const callback = new URL(asked.get('redirect_uri'))
      callback.hostname = '127.0.0.1'
      callback.search = new URLSearchParams({ ...outcome, state: asked.get('state') })
      const { headers } = await fetch(callback, { redirect: 'manual' })
      if (!headers.has('location')) return
      const { pathname, search } = new URL(headers.get('location'))
      await fetch(callback.origin + pathname + search, { redirect: 'manual' })
    },
    finishDeviceLogin: (userCode) => void approvedCodes.add(userCode),
  })
  backend.configureCodex()
  if (signedIn) backend.signIn()
  return backend
}

/** Codex refuses a certificate that is its own authority, hence two. */
function certificates(dir) {
  const make = (name, ...more) => {
    const [key, cert] = ['key', 'pem'].map((ending) => join(dir, `${name}.${ending}`))
    const fixed = 'req -x509 -nodes -days 2 -newkey ec -pkeyopt ec_paramgen_curve:P-256'.split(' ')
    const own = ['-subj', `/CN=${name}`, '-keyout', key, '-out', cert]
    execFileSync('openssl', [...fixed, ...own, ...more], { stdio: 'pipe' })
    return { key, cert }
  }
  const authority = make('authority')
  const { key, cert } = make(
    'backend',
    ...['-CA', authority.cert, '-CAkey', authority.key],
    ...['-addext', 'basicConstraints=CA:FALSE'],
    ...['-addext', 'subjectAltName=IP:127.0.0.1,DNS:auth.openai.com'],
  )
  return { ca: authority.cert, key: readFileSync(key), cert: readFileSync(cert) }
}

function tokens({ email, plan }) {
  const claims = {
    email,
    jti: randomUUID(),
    exp: Math.floor(Date.now() / 1000) + 86_400,
    'https://api.openai.com/auth': {
      chatgpt_plan_type: plan,
      chatgpt_account_id: 'workspace',
      chatgpt_user_id: 'user',
    },
  }
  const parts = [{ alg: 'none' }, claims, 'unsigned']
  const token = parts.map((it) => Buffer.from(JSON.stringify(it)).toString('base64url')).join('.')
  return { id_token: token, access_token: token, refresh_token: `refresh-${randomUUID()}` }
}

function usage({ plan, windows, limits }) {
  const now = Math.floor(Date.now() / 1000)
  const [primary_window, secondary_window] = windows.map(
    ({ usedPercent, minutes, resetsAt = now + 3600 }) => ({
      used_percent: usedPercent,
      limit_window_seconds: minutes * 60,
      reset_after_seconds: resetsAt - now,
      reset_at: resetsAt,
    }),
  )
  const reached = windows.some(({ usedPercent }) => usedPercent >= 100)
  const rate_limit = { allowed: !reached, limit_reached: reached, primary_window, secondary_window }
  return { plan_type: plan, rate_limit, ...limits }
}

/** Each response tells of the plan's windows: in an event on a WebSocket, else in headers. */
function windowsOf(backend) {
  const { primary_window: primary, secondary_window: secondary } = usage(backend).rate_limit
  const named = Object.entries({ primary, secondary }).filter(([, window]) => window)
  return named.map(([name, { used_percent, limit_window_seconds, reset_at }]) => [
    name,
    { used_percent, window_minutes: limit_window_seconds / 60, reset_at },
  ])
}

const catalogs = new Map()

function bundledModels(world, version) {
  if (!catalogs.has(version)) {
    const options = { env: world.env, stdio: 'pipe', maxBuffer: 1 << 26, timeout: 60_000 }
    catalogs.set(
      version,
      execFileSync(codexBinary(version), ['debug', 'models', '--bundled'], options),
    )
  }
  return JSON.parse(catalogs.get(version)).models
}

function ask(model, body, closing) {
  const closed = new AbortController()
  closing.once('close', () => closed.abort())
  return fetch(`${model.url}/v1/responses`, { method: 'POST', body, signal: closed.signal })
}

async function relay(backend, model, body, response) {
  const reply = await ask(model, body, response)
  const headers = [...reply.headers].filter(([name]) => !/^(connection|keep-alive)$/.test(name))
  for (const [name, window] of windowsOf(backend)) {
    for (const [key, value] of Object.entries(window))
      headers.push([`x-codex-${name}-${key.replace('_', '-')}`, value])
  }
  response.writeHead(reply.status, Object.fromEntries(headers))
  for await (const chunk of reply.body) response.write(chunk)
  response.end()
}

/** On a WebSocket, Codex sends only what is new since `previous_response_id`. */
function converse(backend, model, peer) {
  let history = []
  const send = (event) => peer.send(JSON.stringify(event))
  async function answer(request) {
    history = [...(request.previous_response_id ? history : []), ...request.input]
    if (request.generate === false) {
      return send({ type: 'response.completed', response: { id: `resp_${randomUUID()}` } })
    }
    if (backend.websocket === 'cut') return peer.terminate()
    const reply = await ask(model, JSON.stringify({ ...request, input: history }), peer)
    if (!reply.ok) {
      const headers = Object.fromEntries(reply.headers)
      return send({ type: 'error', status: reply.status, headers, ...(await reply.json()) })
    }
    send({ type: 'codex.rate_limits', rate_limits: Object.fromEntries(windowsOf(backend)) })
    let [rest, last] = ['', undefined]
    for await (const text of reply.body.pipeThrough(new TextDecoderStream())) {
      const blocks = (rest + text).split('\n\n')
      rest = blocks.pop()
      for (const block of blocks) {
        last = JSON.parse(block.slice('data: '.length))
        if (last.type === 'response.output_item.done') history.push(last.item)
        send(last)
      }
    }
    if (!['response.completed', 'response.failed'].includes(last?.type)) peer.terminate()
  }
  peer.setMaxListeners(0).on('error', () => {})
  peer.on('message', (data) => answer(JSON.parse(data)).catch(() => peer.terminate()))
}
