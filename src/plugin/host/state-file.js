// A small JSON file in our store, which the host half reads and writes without the sidecar.
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'

const FORMAT = 1

/** @param {string} file */
export function stateFile(file) {
  return {
    /** @returns {Record<string, any>} Empty if the file is missing, damaged or of another format. */
    read() {
      try {
        const { format, ...state } = JSON.parse(readFileSync(file, 'utf8'))
        return format === FORMAT ? state : {}
      } catch {
        return {}
      }
    },

    /** @param {object} state */
    write(state) {
      const staged = `${file}.${process.pid}`
      mkdirSync(dirname(file), { recursive: true })
      writeFileSync(staged, `${JSON.stringify({ format: FORMAT, ...state })}\n`, { flush: true })
      renameSync(staged, file)
    },
  }
}
