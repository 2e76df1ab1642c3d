// Faulty servers, proxies and npm settings. `pack` downloads as an install does, and needs no DSH.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { hash, randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { readFileSync, readdirSync, rmSync, statSync } from 'node:fs'
import { createServer } from 'node:https'
import { join } from 'node:path'
import { afterEach, beforeEach, test } from 'node:test'
import { executable } from '../support/fixtures.mjs'
import { serve } from '../support/loopback.mjs'
import { startOnSmallDisk, withoutMounts } from '../support/mounts.mjs'
import { succeeded, until } from '../support/processes.mjs'
import { startProxy } from '../support/proxy.mjs'
import { createWorld } from '../support/world.mjs'

const tarball = randomBytes(1_500_000)
const path = '@openai/codex/-/codex-9.0.0-darwin-arm64.tgz'
const pack = (output = 'kit.zip') => [
  ...['pack', '--target', 'darwin-arm64', '-o', output],
  ...['--codex-version', '9.0.0', '--codex-sha512', hash('sha512', tarball)],
]

let world, registry
beforeEach(async () => {
  world = await createWorld()
  registry = world.registry
  answerWith()
})
afterEach(() => world.close())

/** Sends the tarball from where `Range` asks, or only `length` bytes of that and then nothing. */
function send(request, response, length = Infinity, then = () => {}) {
  const start = Number(request.headers.range?.match(/\d+/)[0] ?? 0)
  const range = { 'content-range': `bytes ${start}-${tarball.length - 1}/${tarball.length}` }
  response.writeHead(start ? 206 : 200, { 'content-length': tarball.length - start, ...range })
  if (start + length >= tarball.length) response.end(tarball.subarray(start))
  else response.write(tarball.subarray(start, start + length), then)
}
const breakAfter = (length) => (request, response) =>
  send(request, response, length, () => response.socket.end())
const stallAfter = (length) => (request, response) => send(request, response, length)
const status = (code, headers) => (_, response) => response.writeHead(code, headers).end()

/** Uses each answer once; later requests get the tarball. */
function answerWith(...answers) {
  registry.intercept = (request, response) => {
    const answer = answers.shift() ?? send
    answer(request, response)
    return true
  }
}

const ranges = () => registry.requests.map(({ headers }) => headers.range)
const npmrc = (text) => world.write(join(world.home, '.npmrc'), text)
const inWorkspace = (name) => join(world.workspace, name)

async function assertPacks(args = [], env = {}) {
  const result = succeeded(await world.setup([...pack(), ...args], { env }))
  assert.ok(readFileSync(inWorkspace('kit.zip')).includes(tarball))
  assert.deepEqual(readdirSync(world.workspace), ['kit.zip'])
  rmSync(inWorkspace('kit.zip'))
  return result
}

async function assertFails(code, pattern, args = [], env = {}) {
  const result = await world.setup([...pack(), ...args], { env })
  assert.match(result.stderr, pattern)
  assert.equal(result.code, code)
  assert.deepEqual(readdirSync(world.workspace), [])
  return result
}

async function proxyTo(port) {
  const proxy = await startProxy(port)
  world.onClose(proxy.close)
  return proxy
}

test('a connection that keeps breaking is resumed for as long as it brings new bytes', async () => {
  answerWith(...Array(5).fill(breakAfter(1000)))
  await assertPacks()
  assert.deepEqual(ranges(), [undefined, ...[1, 2, 3, 4, 5].map((n) => `bytes=${n}000-`)])
})

test('a server that ignores Range still gives the right file', async () => {
  answerWith(breakAfter(300_001), (_, response) => response.end(tarball))
  await assertPacks()
  assert.equal(registry.requests.length, 2)
})

test('busy answers and stalls are tried again', async () => {
  answerWith(status(503), status(429, { 'retry-after': '0' }), stallAfter(500))
  await assertPacks([], { DSH_CODEX_NETWORK_TIMEOUT: '2' })
  assert.ok(ranges().includes('bytes=500-'))
})

test('a silent server ends in exit 4', async () => {
  registry.intercept = () => true
  await assertFails(4, /no data came[^]*hint:/, [], { DSH_CODEX_NETWORK_TIMEOUT: '0.1' })
})

test('a missing version is not asked for twice', async () => {
  answerWith(status(404))
  await assertFails(4, /codex-9\.0\.0-darwin-arm64\.tgz answered 404/)
  assert.equal(registry.requests.length, 1)
})

test('a sign-in page or an endless file in place of Codex is refused with exit 5', async () => {
  answerWith(
    (_, response) => response.end('<html>Please sign in</html>'),
    (_, response) => response.writeHead(200, { 'content-length': 2 ** 40 }).write('x'),
  )
  await assertFails(5, /does not match: expected sha512-/)
  await assertFails(5, /larger than/)
})

async function interrupt(signal) {
  answerWith(stallAfter(200_000))
  const { child, done } = world.startSetup(pack())
  const partial = await until('the partial file', () =>
    readdirSync(world.workspace)
      .map(inWorkspace)
      .find((file) => statSync(file).size === 200_000),
  )
  child.kill(signal)
  return { partial, ...(await done) }
}

test('the run after Ctrl-C fetches only the rest', async () => {
  assert.match((await interrupt('SIGINT')).stderr, /cancelled/)
  await assertPacks()
  assert.deepEqual(ranges(), [undefined, 'bytes=200000-'])
})

test('a damaged leftover of a killed run is thrown away', async () => {
  world.write((await interrupt('SIGKILL')).partial, 'damaged')
  await assertPacks()
  assert.deepEqual(ranges(), [undefined, 'bytes=7-', undefined])
})

test('a full disk is named as the cause', { skip: withoutMounts }, async () => {
  const disk = join(world.dir, 'small')
  const command = [executable, ...pack(join(disk, 'kit.zip'))]
  const { code, stderr } = await startOnSmallDisk(world, disk, 1, command).done
  assert.match(stderr, /hint: the disk is full/)
  assert.equal(code, 1)
  assert.equal(registry.requests.length, 1)
})

test('the flag outranks a scoped registry, which outranks the general one', async () => {
  npmrc(`\ufeffregistry=${registry.url}/file\r\n`)
  await assertPacks()
  await assertPacks([], { NPM_CONFIG_REGISTRY: `${registry.url}/variable` })
  npmrc(`registry=${registry.url}/file\n@openai:registry=${registry.url}/scope/\n`)
  await assertPacks()
  await assertPacks(['--registry', `${registry.url}/flag`])
  assert.deepEqual(
    registry.requests.map(({ url }) => url),
    ['file', 'variable', 'scope', 'flag'].map((folder) => `/${folder}/${path}`),
  )
})

test('a token goes to its registry, not along a redirect and not into any output', async () => {
  const seen = []
  const storage = await serve((request, response) => {
    seen.push(request.headers.authorization)
    send(request, response)
  })
  world.onClose(storage.close)
  const address = registry.url.replace('http:', '')
  npmrc(`registry=${registry.url}/\n${address}/:_authToken=\${TOKEN}\n`)
  answerWith(status(302, { location: `${storage.url}/blob` }), status(401), status(401))
  const env = { TOKEN: 's3cret' }
  const withPassword = ['--registry', registry.url.replace('//', '//li:s3cret@')]
  const results = [
    await assertPacks(['--verbose'], env),
    await assertFails(4, /401/, ['--verbose', '--json'], env),
    await assertFails(4, /401/, ['--verbose', ...withPassword]),
  ]
  assert.deepEqual(
    registry.requests.map(({ headers }) => headers.authorization),
    ['Bearer s3cret', 'Bearer s3cret', `Basic ${btoa('li:s3cret')}`],
  )
  assert.deepEqual(seen, [undefined])
  assert.doesNotMatch(JSON.stringify(results), /s3cret/)
})

test('a proxy comes from the flag, the variables or npm, and NO_PROXY is obeyed', async () => {
  const proxy = await proxyTo(registry.server.address().port)
  await assertPacks(['--proxy', proxy.url.replace('//', '//li:p%40ss@')])
  await assertPacks([], { http_proxy: proxy.url })
  await assertPacks(['--proxy', proxy.url], { NO_PROXY: '127.0.0.1' })
  npmrc(`registry=${registry.url}\nproxy=${proxy.url.replace('http://', '')}\n`)
  await assertPacks()
  assert.deepEqual(
    proxy.requests.map(({ headers }) => headers['proxy-authorization']),
    [`Basic ${btoa('li:p@ss')}`, undefined, undefined],
  )
})

// Only Linux lets a variable move the trust store.
const onLinux = { skip: process.platform !== 'linux' }

test("HTTPS needs a certificate that the system or npm's cafile trusts", onLinux, async () => {
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(world.dir, name))
  const options =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test ' +
    '-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE'
  execFileSync('openssl', [...options.split(' '), '-keyout', key, '-out', cert], { stdio: 'pipe' })
  const server = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, send)
  await once(server.listen(0, '127.0.0.1'), 'listening')
  world.onClose(() => server.close())
  const { port } = server.address()
  const proxy = await proxyTo(port)

  npmrc(`registry=https://127.0.0.1:${port}\n`)
  await assertFails(4, /certificate[^]*hint: .*trust store/)
  await assertPacks([], { SSL_CERT_FILE: cert, HTTPS_PROXY: proxy.url })
  assert.equal(proxy.requests[0].url, `127.0.0.1:${port}`)
  npmrc(`registry=https://127.0.0.1:${port}\ncafile=${cert}\n`)
  await assertPacks()
})
