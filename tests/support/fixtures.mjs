// Where `scripts/prepare` puts the real software that the tests drive.
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const root = fileURLToPath(new URL('../..', import.meta.url))
export const cache = join(root, '.cache')

/** Only the debug build can be made to wait between its steps. */
export const stoppable = join(root, 'target', 'debug', 'dsh-codex-setup')

/** `scripts/test` names the release executable; a single test file runs the debug build. */
export const executable = process.env.DSH_CODEX_TEST_EXE ?? stoppable

/** `bin` holds `dsh` and `pnpm`. */
function host(generation) {
  const modules = join(cache, `dsh-${generation}`, 'node_modules')
  const script = join(modules, '@deepseek-ai', 'dsh', 'lib', 'bin.js')
  return { generation, modules, script, bin: join(modules, '.bin') }
}

/** The DSH that users have, and the older one that is still supported. */
export const currentHost = host('0.2')
export const oldHost = host('0.1')
export const { bin: hostBin, script: dshScript } = currentHost
export const pnpmScript = join(cache, 'pnpm', 'node_modules', 'pnpm', 'bin', 'pnpm.mjs')
export const dshVersion = '0.2.1-rc.2'

/** How long a test waits for anything. Lower it to see a failure sooner while you work. */
export const patienceMs = Number(process.env.DSH_CODEX_TEST_PATIENCE_MS ?? 90_000)

/** Sandboxes hide `/tmp` or leave it writable, which they do with no user's home. */
export const scratchRoot = '/var/tmp'

/** Where `scripts/prepare` puts bubblewrap if the system has none. */
export const bubblewrapBin = join(cache, 'bubblewrap', 'bin')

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
