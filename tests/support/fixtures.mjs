// Where `scripts/prepare` puts the real software that the tests drive.
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const root = fileURLToPath(new URL('../..', import.meta.url))
export const cache = join(root, '.cache')

/** `scripts/test` names the release executable; a single test file runs the debug build. */
export const executable =
  process.env.DSH_CODEX_TEST_EXE ?? join(root, 'target', 'debug', 'dsh-codex-setup')

/** Holds `dsh` and `pnpm`. */
export const hostBin = join(cache, 'host', 'node_modules', '.bin')
export const dshScript = join(cache, 'host', 'node_modules', '@deepseek-ai', 'dsh', 'lib', 'bin.js')

/** The pinned versions, default first. */
export const codexVersions = ['0.177.4', '0.147.0']
export const platform = `${process.platform}-${process.arch}`

const cpu = process.arch === 'arm64' ? 'aarch64' : 'x86_64'
const system = { linux: 'unknown-linux-musl', darwin: 'apple-darwin', win32: 'pc-windows-msvc' }

export function codexTarball(version) {
  return join(cache, 'codex', `codex-${version}-${platform}.tgz`)
}

export function codexBinary(version = codexVersions[0]) {
  const triple = `${cpu}-${system[process.platform]}`
  return join(cache, 'codex', version, 'package', 'vendor', triple, 'bin', 'codex')
}
