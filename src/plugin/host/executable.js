// The executable of an install by name, which comes in a package for this platform.
import { createRequire } from 'node:module'

/** Windows on ARM runs the x64 build. */
const PLATFORM = process.platform === 'win32' ? 'win32-x64' : `${process.platform}-${process.arch}`

export const PLATFORM_PACKAGE = `dsh-codex-setup-${PLATFORM}`

/** Gives nothing if the package manager has left that package out. */
export function packagedExecutable() {
  const file = process.platform === 'win32' ? 'dsh-codex-setup.exe' : 'dsh-codex-setup'
  try {
    return createRequire(import.meta.url).resolve(`${PLATFORM_PACKAGE}/${file}`)
  } catch {
    return undefined
  }
}
