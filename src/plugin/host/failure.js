/** @import { Failure } from './types.js' */

/** DSH keeps the code of a thrown error only if it has both `code` and `failure`. */
export class FailureError extends Error {
  /** @param {Failure} failure */
  constructor(failure) {
    super(failure.message)
    this.code = failure.code
    this.failure = failure
  }
}

/**
 * @param {unknown} error
 * @returns {Failure}
 */
export function failureOf(error) {
  if (error instanceof FailureError) return error.failure
  return { code: 'CODEX_ERROR', message: error instanceof Error ? error.message : String(error) }
}
