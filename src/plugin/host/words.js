// The host half's sentences, from locales/.
import dictionaries from '../built/host-words.json' with { type: 'json' }

/** @typedef {keyof typeof dictionaries} Language */
/** @typedef {keyof typeof dictionaries.en} Word */
/** @typedef {Record<string, string | number>} Holes */

/**
 * @param {Language} language Only Codex mode's lines exist in more than English and Chinese.
 * @param {Word} word
 * @param {Holes} [holes]
 */
export function say(language, word, holes = {}) {
  /** @type {Partial<Record<Word, string>>} */
  const own = dictionaries[language]
  return (own[word] ?? dictionaries.en[word]).replace(/\{(\w+)\}/g, (_, name) => `${holes[name]}`)
}
