// A release server on loopback, and an older build of this source that trusts its throwaway key.
import { execFileSync, spawnSync } from 'node:child_process'
import { hash } from 'node:crypto'
import fs from 'node:fs'
import { basename, dirname, join, relative } from 'node:path'
import { codexBinary, executable, platform, root } from './fixtures.mjs'
import { serve } from './loopback.mjs'

const target = join(root, 'target')
const folder = join(target, 'older')

export const olderVersion = '0.0.1'
export const currentVersion = execFileSync(executable, ['--version'])
  .toString()
  .trim()
  .split(' ')[1]

function manifestTool(args, key) {
  const env = { DSH_CODEX_UPDATE_PRIVATE_KEY: key && fs.readFileSync(key, 'utf8') }
  const tool = join(root, 'dist', 'manifest')
  return execFileSync(process.execPath, [tool, ...args], { env, encoding: 'utf8' }).trim()
}

/** Keys are kept between runs, because a new one means a new build. */
export function testKey(name = 'trusted') {
  const file = join(folder, `${name}.pem`)
  fs.mkdirSync(folder, { recursive: true })
  if (!fs.existsSync(file)) manifestTool(['keygen', '--test', file])
  return { file, name: manifestTool(['public'], file) }
}

/** Other builds share the debug build's dependencies. An odd profile keeps each apart in its cache. */
const ownProfile = (units) => `profile.dev.package.dsh-codex-setup.codegen-units=${units}`

export function buildOlder() {
  execFileSync('cargo', ['build', '--quiet', '--target-dir', folder, '--config', ownProfile(64)], {
    cwd: root,
    timeout: 900_000,
    env: {
      ...process.env,
      CARGO_BUILD_BUILD_DIR: target,
      DSH_CODEX_BUILD_VERSION: olderVersion,
      DSH_CODEX_UPDATE_KEYS: testKey().name,
    },
  })
  return join(folder, 'debug', 'dsh-codex-setup')
}

/** The commit whose stored formats every later release must open. */
const RELEASED = '686a6d8'

/** Why that commit cannot be built here, if it cannot. */
export const withoutHistory =
  spawnSync('git', ['cat-file', '-e', RELEASED], { cwd: root }).status !== 0 &&
  `this checkout lacks commit ${RELEASED}`

export function buildReleased() {
  const source = join(target, `released-${RELEASED}`)
  const built = join(source, 'target', 'debug', 'dsh-codex-setup')
  if (fs.existsSync(built)) return built
  fs.mkdirSync(source, { recursive: true })
  const archive = execFileSync('git', ['archive', RELEASED], { cwd: root, maxBuffer: 2 ** 28 })
  execFileSync('tar', ['-x', '-C', source], { input: archive })
  const env = { ...process.env, CARGO_BUILD_BUILD_DIR: target }
  const args = ['build', '--quiet', '--locked', '--config', ownProfile(32)]
  execFileSync('cargo', args, { cwd: source, env, timeout: 900_000 })
  return built
}

/** `releases.publish()` replaces what is served; by default with the executable under test. */
export async function startReleases(world) {
  const served = join(world.dir, 'releases')
  const requests = []
  const { url, close } = await serve((request, response) => {
    requests.push(basename(request.url))
    fs.createReadStream(join(served, basename(request.url)))
      .on('error', () => response.writeHead(404).end())
      .pipe(response)
  })
  world.onClose(close)
  world.env.DSH_CODEX_UPDATE_URL = `${url}/releases`
  let sequence = 100

  function publish({ version = currentVersion, file = executable, ...options } = {}) {
    const { key = testKey(), builtFor = platform, args = [] } = options
    const asset = join(served, `dsh-codex-setup-${version}-${builtFor}`)
    fs.rmSync(served, { recursive: true, force: true })
    fs.mkdirSync(served)
    fs.copyFileSync(file, asset)
    const numbered = ['--version', version, '--sequence', `${++sequence}`]
    manifestTool(['sign', served, ...numbered, ...args], key.file)
    return { asset, manifest: join(served, 'update.json') }
  }
  return { publish, requests }
}

/**
 * Has the world's registry serve a made-up Codex `version`: a shell script that runs `body`.
 * Returns its hash and a pins file that makes it the default.
 */
export function publishCodex(world, version, body = `exec '${codexBinary()}' "$@"`) {
  const source = join(world.dir, `codex-${version}`)
  const inner = relative(join(dirname(codexBinary()), '../../../..'), codexBinary())
  const script = `#!/bin/sh\n[ "$1" != --version ] || exec echo codex-cli ${version}\n${body}\n`
  fs.chmodSync(world.write(join(source, inner), script), 0o755)
  const tarball = execFileSync('tar', ['-czf', '-', '-C', source, 'package'])
  const others = world.registry.intercept
  world.registry.intercept = (request, response) =>
    request.url.endsWith(`/codex-${version}-${platform}.tgz`)
      ? Boolean(response.end(tarball))
      : others(request, response)
  const sha512 = `sha512-${hash('sha512', tarball, 'base64')}`
  const pins = { format: 1, default: version, versions: { [version]: { [platform]: sha512 } } }
  return { sha512, pins: world.write(`${source}.json`, JSON.stringify(pins)) }
}
