// The release scripts, over executables that are already built.
import fs from 'node:fs'
import { basename, join } from 'node:path'
import { root } from '../support/fixtures.mjs'
import { serve } from '../support/loopback.mjs'
import { run, succeeded } from '../support/processes.mjs'

export const version = /^version = "(.+)"/m.exec(
  fs.readFileSync(join(root, 'Cargo.toml'), 'utf8'),
)[1]

export function dist(script, args, env = {}) {
  const base = { PATH: process.env.PATH, HOME: process.env.HOME }
  return run(join(root, 'dist', script), args, { env: { ...base, ...env } })
}

/** Test-signs `executables`, given by platform, into `out`. */
export async function release(out, executables, env) {
  const parts = { linux: 'linux', win32: 'windows', darwin: 'macos' }
  const args = Object.entries(executables).flatMap(([platform, file]) => [
    parts[platform.split('-')[0]],
    ...['--with', `${platform}=${file}`],
  ])
  succeeded(await dist('release', ['--test-keys', '--out', out, 'npm', 'index', ...args], env))
}

/** Serves a folder as any mirror would. */
export function mirror(folder) {
  return serve((request, response) => {
    fs.createReadStream(join(folder, basename(request.url)))
      .on('error', () => response.writeHead(404).end())
      .pipe(response)
  })
}

/** Runs `check` while one byte in the middle of `file` is changed. */
export async function whileDamaged(file, check) {
  const bytes = fs.readFileSync(file)
  const damaged = Buffer.from(bytes)
  damaged[bytes.length >> 1] ^= 1
  fs.writeFileSync(file, damaged)
  try {
    await check()
  } finally {
    fs.writeFileSync(file, bytes)
  }
}
