// The switch, kept in our store so that every profile shares it and the sidecar is not needed.
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'

const FORMAT = 1

/**
 * The file is read at each use, since another running profile may have changed it.
 * @param {string} store
 */
export function modeState(store) {
  const file = join(store, 'codex-mode.json')
  return {
    read() {
      try {
        const state = JSON.parse(readFileSync(file, 'utf8'))
        return state.format === FORMAT && state.enabled === true
      } catch {
        return false
      }
    },

    /** @param {boolean} enabled */
    write(enabled) {
      const staged = `${file}.${process.pid}`
      mkdirSync(store, { recursive: true })
      writeFileSync(staged, `${JSON.stringify({ format: FORMAT, enabled })}\n`, { flush: true })
      renameSync(staged, file)
    },
  }
}
