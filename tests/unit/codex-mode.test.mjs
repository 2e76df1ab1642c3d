// Codex mode's decisions.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { userLanguage } from '../../src/plugin/host/language.js'
import { presetToLog } from '../../src/plugin/host/mode/permission.js'
import { withProgress } from '../../src/plugin/host/mode/progress.js'
import { MAX_STEERS, nextSteer } from '../../src/plugin/host/mode/steering.js'
import { progressLine } from '../../src/plugin/host/mode/wording.js'

const FULL = { sandbox: 'danger-full-access', approval: 'never' }
const WRITE = { sandbox: 'workspace-write', approval: 'ask' }
const TABLE = {
  'workspace-write': WRITE,
  'danger-full-access': FULL,
  auto: { ...FULL, approval: 'ask' },
}

const human = (text) => ({
  role: 'user',
  source: { kind: 'user' },
  content: [{ type: 'text', text }],
})
const finish = (kind, replayState) => ({ type: 'finish', reason: { kind }, replayState })
const calling = (index) => ({
  type: 'tool-call-delta',
  index,
  id: 'c',
  name: 'x',
  argumentsDelta: '{}',
})
const saying = (index, text) => ({ type: 'text-delta', index, text })
const through = (chunks) =>
  Array.fromAsync(withProgress(chunks, { line: () => 'Line.', finished() {} }))

test("the user's own presets are left alone", () => {
  const current = 'workspace-write'
  const name = (table, logged = current) =>
    presetToLog({ enabled: true, logged, current, table: new Map(Object.entries(table)) })
  assert.equal(name(TABLE), 'codex-workspace-write')
  assert.equal(name({ mine: WRITE, ...TABLE }), undefined)
  assert.equal(name({ ...TABLE, 'codex-workspace-write': FULL }), undefined)
  assert.equal(name(TABLE, 'auto'), undefined)
})

test("DeepSeek's replay state gains an entry where the line goes", async () => {
  const response = { kind: 'deepseek-messages', version: 1, model: 'm' }
  const blocks = [{ type: 'reasoning', signature: 's' }, { type: 'tool-call' }]
  const thought = { type: 'block-end', index: 4, block: { type: 'reasoning', text: 't' } }
  const opening = { type: 'reasoning-delta', index: 4, text: 't' }
  const chunks = await through([
    opening,
    calling(2),
    thought,
    finish('tool-calls', { response, blocks }),
  ])
  assert.deepEqual(
    chunks.map(({ index }) => index),
    [4, 5, 5, 5, 6, 4, undefined],
  )
  assert.deepEqual(chunks.at(-1).replayState.blocks, [blocks[0], { type: 'text' }, blocks[1]])
})

test('a stream that gets no line is passed on unchanged', async () => {
  for (const chunks of [
    [calling(0), saying(1, 'Late words.'), finish('tool-calls')],
    [calling(0), finish('max-tokens')],
    [calling(0), finish('error')],
    [calling(0)],
    [calling(0), finish('tool-calls', { response: { kind: 'other' }, blocks: [{}] })],
  ]) {
    assert.deepEqual(await through(chunks), chunks)
  }
  assert.equal((await through([saying(0, '\n'), calling(1), finish('stop')]))[2].text, 'Line.')
})

test('a line is short, and its subjects stay text', () => {
  const line = (language, ...calls) =>
    progressLine(
      calls.map(([name, args]) => ({ name, arguments: JSON.stringify(args) ?? '{' })),
      language,
    )
  const reads = ['a', 'b', 'c', 'd'].map((name) => ['read', { file_path: `C:\\src\\${name}.js` }])
  assert.equal(
    line('en', ...reads, ['todo_write', {}]),
    'Reading `a.js`, `b.js` and 2 more, updating the plan.',
  )
  assert.equal(
    line('zh', ['web_search', { queries: ['$& `x`\n# y'] }]),
    '正在上网搜索 `$& x # y`。',
  )
  assert.equal(line('en', ['bash'], ['mcp__db__query', null]), 'Using `bash`, `mcp__db__query`.')
  assert.ok(line('ja', ['bash', { command: 'x'.repeat(9999) }]).length < 70)
})

test("the language is that of the user's own words", () => {
  for (const [language, ...texts] of [
    ['zh', '请修复 TypeError: Cannot read properties of undefined (reading map)'],
    ['zh', 'Error: no such file or directory\n  at open\n怎么办'],
    ['zh', '继续修改', 'ok'],
    ['en', '继续修改', 'now do it in English'],
    ['en', 'What does 你好 mean in this file?'],
    ['en', 'Fix this:\n```\n// 注释\n```'],
    ['ja', '日本語で説明して'],
    ['ko', '이 파일을 고쳐 줘'],
  ]) {
    const notice = { ...human('Injected text in English'), source: { kind: 'runtime-context' } }
    assert.equal(userLanguage([...texts.map(human), notice]), language, texts.join())
  }
})

test('steering is bounded even when the plan grows as it advances', () => {
  const reply = { text: 'More to do.', calls: [], finish: 'stop' }
  const todos = [{ status: 'pending' }]
  let steers
  for (let next; (next = nextSteer({ reply, todos, planning: false, steers })); steers = next) {
    todos.push({ status: 'completed' })
  }
  assert.equal(steers.count, MAX_STEERS)
})

test('only a plain stop outside plan mode is steered', () => {
  const steered = (reply, planning = false) =>
    Boolean(
      nextSteer({
        reply: { text: '', calls: [], finish: 'stop', ...reply },
        todos: [{ status: 'pending' }],
        planning,
      }),
    )
  for (const text of [
    'Why did it fail? A typo.\n\nFixed.',
    'See `a?.b` and /x?y=1',
    '```\nok?\n```',
  ]) {
    assert.ok(steered({ text }), text)
  }
  for (const text of ['**Shall I go on?**', '要继续吗？', 'Which?\n- a\n- b', 'Go on? Tell me.']) {
    assert.ok(!steered({ text }), text)
  }
  assert.ok(!steered({ finish: 'max-tokens' }) && !steered({ calls: [{}] }) && !steered({}, true))
})
