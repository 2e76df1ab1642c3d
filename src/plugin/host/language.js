// The language that the user writes in. DSH's locale lives in the browser, out of the host's reach.

/** @typedef {'en' | 'zh' | 'ja' | 'ko'} Language */

const EAST_ASIAN = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/gu
const STARTS_EAST_ASIAN = /^\P{L}*[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/u
/** Enough of a line to tell its language; a pasted file can be one very long line. */
const SAMPLE_LENGTH = 400

/**
 * The language of the latest human message that shows one.
 * @param {readonly import('./types.js').Message[]} messages
 * @returns {Language}
 */
export function userLanguage(messages) {
  for (const message of messages.toReversed()) {
    if (message.source?.kind !== 'user') continue
    const texts = message.content.map((block) => (block.type === 'text' ? block.text : ''))
    const language = languageOf(texts.join('\n'))
    if (language) return language
  }
  return 'en'
}

/**
 * People put their own words before or after what they paste, so the first and last lines decide.
 * A lone "ok" or file name decides nothing.
 * @param {string} text
 * @returns {Language | undefined}
 */
function languageOf(text) {
  const prose = text.split('```').filter((_, part) => part % 2 === 0)
  const lines = prose.flatMap((part) => part.split('\n')).filter((line) => /\p{L}/u.test(line))
  const ends = [lines[0] ?? '', lines.at(-1) ?? ''].map((line) =>
    line.slice(0, SAMPLE_LENGTH).replace(/`[^`]*`/g, ' '),
  )
  const own = ends.find(isEastAsian)
  if (!own) return ends.some((line) => otherWords(line) > 1) ? 'en' : undefined
  if (/[\p{sc=Hiragana}\p{sc=Katakana}]/u.test(own)) return 'ja'
  return /\p{sc=Hangul}/u.test(own) ? 'ko' : 'zh'
}

/** @param {string} line */
function isEastAsian(line) {
  const characters = line.match(EAST_ASIAN)?.length ?? 0
  return STARTS_EAST_ASIAN.test(line) || (characters > 0 && characters >= otherWords(line))
}

/** @param {string} line */
function otherWords(line) {
  const words = line.replace(EAST_ASIAN, ' ').split(/\s+/)
  return words.filter((word) => /\p{L}/u.test(word)).length
}
