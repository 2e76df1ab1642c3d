// Plugins, ours and other people's, served to the real pnpm by the loopback registry.
import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  renameSync,
  rmSync,
} from 'node:fs'
import { extname, join } from 'node:path'
import { cache, platform, root } from './fixtures.mjs'

/** Packs a plugin that does nothing, and gives the tarball's path. */
export function packPlugin(world, name, { manifest, rows = [] } = {}) {
  const folder = mkdtempSync(join(world.dir, 'plugin-'))
  const dsh = { bundle: { patch: './cordis.patch.yml' } }
  const files = {
    'package.json': { name, version: '1.0.0', dsh, ...manifest },
    'cordis.patch.yml': rows,
  }
  for (const [file, value] of Object.entries(files)) {
    world.write(join(folder, 'package', file), JSON.stringify(value))
  }
  execFileSync('tar', ['czf', 'plugin.tgz', 'package'], { cwd: folder })
  return join(folder, 'plugin.tgz')
}

/** Gives the npm tarballs of a release that has one executable, the plugin's first. */
export function packRelease({ dir }, executable, version, builtFor = platform) {
  const [out, name] = [mkdtempSync(join(dir, 'out-')), 'dsh-codex-setup']
  copyFileSync(executable, join(out, `${name}-${version}-${builtFor}${extname(executable)}`))
  execFileSync(join(root, 'dist', 'make-npm'), [out, version], { timeout: 120_000 })
  return [name, `${name}-${builtFor}`].map((it) => join(out, 'npm', `${it}-${version}.tgz`))
}

/** A published package's tarball, fetched once with the developer's own npm settings. */
export function fetchPackage(name, version) {
  const folder = join(cache, 'packages')
  const file = `${name.replace('@', '').replace('/', '-')}-${version}.tgz`
  if (!existsSync(join(folder, file))) {
    mkdirSync(folder, { recursive: true })
    const scratch = mkdtempSync(join(folder, 'fetching-'))
    execFileSync('npm', ['pack', '--silent', `${name}@${version}`], {
      cwd: scratch,
      timeout: 300_000,
    })
    renameSync(join(scratch, file), join(folder, file))
    rmSync(scratch, { recursive: true })
  }
  return join(folder, file)
}

/** Adds a tarball to what `world.registry` serves. */
export function publish(world, tarball, { time = '2020-01-01T00:00:00.000Z' } = {}) {
  const { registry } = world
  const manifest = JSON.parse(execFileSync('tar', ['xzOf', tarball, 'package/package.json']))
  const { name, version } = manifest
  const bytes = readFileSync(tarball)
  const path = `/${name}/-/${name.split('/').pop()}-${version}.tgz`
  const integrity = `sha512-${createHash('sha512').update(bytes).digest('base64')}`

  registry.packuments ??= {}
  const packument = (registry.packuments[name] ??= { name, versions: {}, time: {} })
  packument['dist-tags'] ??= { latest: version }
  packument.versions[version] = { ...manifest, dist: { tarball: registry.url + path, integrity } }
  Object.assign(packument.time, { modified: time, [version]: time })
  const others = registry.intercept
  registry.intercept = (request, response) => {
    const asked = decodeURIComponent(request.url)
    if (asked === path) return response.end(bytes)
    if (asked !== `/${name}`) return others(request, response)
    return response.setHeader('content-type', 'application/json').end(JSON.stringify(packument))
  }
}
