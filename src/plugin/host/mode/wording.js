// What Codex mode says in the transcript.

/** @typedef {import('../language.js').Language} Language */
/** @typedef {keyof typeof EN} Action */
/** @typedef {{name: string, arguments: string}} Call */

const EN = {
  read: 'reading {}',
  edit: 'editing {}',
  write: 'writing {}',
  run: 'running {}',
  search: 'searching for {}',
  web: 'searching the web for {}',
  fetch: 'fetching {}',
  plan: 'updating the plan',
  ask: 'asking you a question',
  use: 'using {}',
}

/**
 * @type {Record<Language, {actions: Record<Action, string>, comma: string, list: string,
 *   more: string, sentence: string, steer: string}>}
 */
const WORDS = {
  en: {
    actions: EN,
    comma: ', ',
    list: ', ',
    more: ' and {} more',
    sentence: '{}.',
    steer: 'Codex mode: continuing the plan ({} left)',
  },
  zh: {
    actions: {
      read: '读取 {}',
      edit: '修改 {}',
      write: '写入 {}',
      run: '运行 {}',
      search: '查找 {}',
      web: '上网搜索 {}',
      fetch: '获取 {}',
      plan: '更新计划',
      ask: '向你提问',
      use: '调用 {}',
    },
    comma: '，',
    list: '、',
    more: ' 及另外 {} 项',
    sentence: '正在{}。',
    steer: 'Codex 模式：继续执行计划（还剩 {} 项）',
  },
  ja: {
    actions: {
      read: '{} を読み込み中',
      edit: '{} を編集中',
      write: '{} に書き込み中',
      run: '{} を実行中',
      search: '{} を検索中',
      web: '{} をウェブで検索中',
      fetch: '{} を取得中',
      plan: '計画を更新中',
      ask: '質問を準備中',
      use: '{} を使用中',
    },
    comma: '、',
    list: '、',
    more: ' ほか {} 件',
    sentence: '{}です。',
    steer: 'Codex モード：計画を続行します（残り {} 件）',
  },
  ko: {
    actions: {
      read: '{} 읽는 중',
      edit: '{} 수정 중',
      write: '{} 작성 중',
      run: '{} 실행 중',
      search: '{} 검색 중',
      web: '웹에서 {} 검색 중',
      fetch: '{} 가져오는 중',
      plan: '계획 갱신 중',
      ask: '질문 준비 중',
      use: '{} 사용 중',
    },
    comma: ', ',
    list: ', ',
    more: ' 외 {}개',
    sentence: '{}입니다.',
    steer: 'Codex 모드: 계획을 계속 진행합니다({}개 남음)',
  },
}

/**
 * DSH's tools, each with the arguments that may name its subject.
 * @type {Map<string, [Action, ...string[]]>}
 */
const TOOLS = new Map([
  ['read', ['read', 'file_path', 'path']],
  ['read_image', ['read', 'file_path', 'path']],
  ['edit', ['edit', 'file_path', 'path']],
  ['write', ['write', 'file_path', 'path']],
  ['bash', ['run', 'command']],
  ['pwsh', ['run', 'command']],
  ['grep', ['search', 'pattern']],
  ['glob', ['search', 'pattern']],
  ['web_search', ['web', 'query', 'queries']],
  ['web_fetch', ['fetch', 'url']],
  ['todo_write', ['plan']],
  ['ask_user_question', ['ask']],
])

const SUBJECTS_SHOWN = 2
const SUBJECT_LENGTH = 48

/**
 * One sentence about `calls`, such as "Reading `a.js`, running `npm test`."
 * @param {Call[]} calls
 * @param {Language} language
 */
export function progressLine(calls, language) {
  const words = WORDS[language]
  /** @type {Map<Action, Set<string>>} */
  const groups = new Map()
  for (const { action, subject } of calls.map(describe)) {
    groups.set(action, (groups.get(action) ?? new Set()).add(subject))
  }
  const phrases = [...groups].map(([action, subjects]) => {
    const shown = [...subjects].slice(0, SUBJECTS_SHOWN).map(asCode).join(words.list)
    const hidden = subjects.size - SUBJECTS_SHOWN
    return fill(words.actions[action], shown + (hidden > 0 ? fill(words.more, hidden) : ''))
  })
  const line = fill(words.sentence, phrases.join(words.comma))
  return line[0].toUpperCase() + line.slice(1)
}

/**
 * The row that stands for a steer in the transcript.
 * @param {number} unfinished
 * @param {Language} language
 */
export function steerSummary(unfinished, language) {
  return fill(WORDS[language].steer, unfinished)
}

/**
 * @param {Call} call
 * @returns {{action: Action, subject: string}}
 */
function describe(call) {
  const [action, ...keys] = TOOLS.get(call.name) ?? ['use']
  const values = parseArguments(call.arguments)
  const subject = keys.flatMap((key) => values[key]).find((value) => typeof value === 'string')
  if (subject?.trim()) {
    const isFile = keys.includes('path')
    return { action, subject: isFile ? (subject.split(/[\\/]/).at(-1) ?? '') || subject : subject }
  }
  return { action: keys.length > 0 ? 'use' : action, subject: call.name }
}

/**
 * @param {string} text
 * @returns {Record<string, unknown>}
 */
function parseArguments(text) {
  try {
    return JSON.parse(text) ?? {}
  } catch {
    return {}
  }
}

/**
 * One short code span, so that nothing in `text` is read as Markdown.
 * @param {string} text
 */
function asCode(text) {
  const characters = [
    ...text
      .trim()
      .slice(0, 8 * SUBJECT_LENGTH)
      .replace(/[\s`]+/g, ' '),
  ]
  const cut = characters.length > SUBJECT_LENGTH ? '…' : ''
  return `\`${characters.slice(0, SUBJECT_LENGTH).join('')}${cut}\``
}

/**
 * @param {string} template
 * @param {string | number} value
 */
function fill(template, value) {
  return template.replace('{}', () => String(value))
}
