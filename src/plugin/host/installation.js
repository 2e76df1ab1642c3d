// What the plugin runs, and where its store is.
import { execFile } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { packagedExecutable, PLATFORM_PACKAGE } from './executable.js'
import { ownFailure } from './failure.js'

/** @import { Installation } from './types.js' */

const ADOPTION_PATIENCE_MS = 30_000

/**
 * The installer writes it into the bundle. After an install by name, the executable is asked.
 * @param {() => NodeJS.ProcessEnv} environment
 * @returns {Promise<Installation>}
 */
export async function findInstallation(environment) {
  const bundle = fileURLToPath(new URL('..', import.meta.url))
  if (!existsSync(join(bundle, 'run.js'))) {
    return { ...JSON.parse(readFileSync(join(bundle, 'installation.json'), 'utf8')), bundle }
  }
  const sidecar = packagedExecutable()
  /**
   * The plugin still loads, so that the user is told the cause.
   * @param {import('./types.js').Failure} fault
   */
  const broken = (fault) => ({
    bundle,
    store: join(bundle, 'state'),
    sidecar: '',
    codex: '',
    fault,
  })
  if (!sidecar) {
    return broken(
      ownFailure('CODEX_UNAVAILABLE', 'no-platform-package', { name: PLATFORM_PACKAGE }),
    )
  }
  const host = process.versions.electron ? process.execPath : process.argv[1]
  const args = ['adopt', '--json', `--bundle=${bundle}`, `--host=${host}`]
  const options = { env: environment(), timeout: ADOPTION_PATIENCE_MS, windowsHide: true }
  return promisify(execFile)(sidecar, args, options).then(
    ({ stdout }) => ({ ...JSON.parse(stdout), bundle, byName: true }),
    (error) =>
      broken(
        ownFailure('CODEX_UNAVAILABLE', 'sidecar-not-started', {
          sidecar,
          said: error.stderr?.trim() || error.code,
        }),
      ),
  )
}
