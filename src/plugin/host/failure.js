// Failures carry their words in each language, until they reach DSH or the page.
import { say } from './words.js'

/** @import { Failure } from './types.js' */
/** @import { Holes, Language, Word } from './words.js' */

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
 * @param {string} code
 * @param {Word} word
 * @param {Holes} [holes]
 * @returns {Failure}
 */
export function ownFailure(code, word, holes) {
  return { code, message: say('en', word, holes), translations: { zh: say('zh', word, holes) } }
}

/**
 * The error for something that the user asked for and cannot have.
 * @param {Word} word
 */
export function refusal(word) {
  return new FailureError(ownFailure('CODEX_ERROR', word))
}

/**
 * As DSH takes it: in one language, and with nothing else of ours.
 * @param {unknown} error
 * @param {Language} language
 * @returns {Failure}
 */
export function failureOf(error, language) {
  if (!(error instanceof FailureError)) {
    return { code: 'CODEX_ERROR', message: error instanceof Error ? error.message : String(error) }
  }
  const { code, message, translations, status, providerRetryAfterMs } = error.failure
  return {
    code,
    message: translations?.[language] ?? message,
    ...(status && { status }),
    ...(providerRetryAfterMs && { providerRetryAfterMs }),
  }
}
