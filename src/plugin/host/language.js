// The user's language. DSH's locale lives in the browser, so the page has to tell us of it.
import { EventEmitter } from 'node:events'
import { join } from 'node:path'
import { stateFile } from './state-file.js'

/** @import { Message } from './types.js' */
/** @import { Language } from './words.js' */

const EAST_ASIAN = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/gu
const STARTS_EAST_ASIAN = /^\P{L}*[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/u
/** Enough of a line to tell its language; a pasted file can be one very long line. */
const SAMPLE_LENGTH = 400

/** The language of what we show. Emits `change` when a page has another one. */
export class Locale extends EventEmitter {
  #file
  /** @type {Language | undefined} */
  #ofPage

  /** @param {string} store It keeps the page's language for the next start, and for `headless`. */
  constructor(store) {
    super()
    this.#file = stateFile(join(store, 'language.json'))
    const { language } = this.#file.read()
    this.#ofPage = language && fromTag(language)
  }

  /**
   * The page's. Without one, Chinese if the system has it or the user writes it.
   * @param {readonly Message[]} [messages]
   * @returns {Language}
   */
  language(messages = []) {
    if (this.#ofPage) return this.#ofPage
    // Not `Intl`, whose first use would add to DSH's boot.
    const system = process.env.LC_ALL || process.env.LC_MESSAGES || process.env.LANG || ''
    return fromTag(system) === 'zh' ? 'zh' : fromTag(userLanguage(messages))
  }

  /** @param {string} tag */
  followPage(tag) {
    const language = fromTag(tag)
    if (language === this.#ofPage) return
    this.#ofPage = language
    this.emit('change')
    try {
      this.#file.write({ language })
    } catch {
      // The page says it again with its next request.
    }
  }
}

/**
 * @param {string} tag
 * @returns {Language}
 */
function fromTag(tag) {
  return /^zh(?![a-z])/i.test(tag) ? 'zh' : 'en'
}

/**
 * The language of the latest human message that shows one.
 * @param {readonly Message[]} messages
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
