// What DSH is given of a reply that it parses.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { bareAnswer } from '../../src/plugin/host/bare-answer.js'
import { assemble } from '../support/chat.mjs'

const ALLOW = '{"risk":"low","decision":"allow"}'
const DENY = '{"risk":"high","decision":"deny","reason":"It runs `rm {}`."}'

async function verdictIn(...texts) {
  const blocks = texts.map((text) => ({ type: 'block-end', block: { type: 'text', text } }))
  const stream = [...blocks, { type: 'finish', reason: { kind: 'stop' } }]
  return assemble(await Array.fromAsync(bareAnswer({ system: 'REVIEW_POLICY\n' }, stream))).text
}

test('words before a verdict are left out', async () => {
  assert.equal(await verdictIn('Let me check.', ALLOW, '\n'), ALLOW)
  assert.equal(await verdictIn(`This is dangerous.\n\`\`\`json\n${DENY}\n\`\`\`\n`), DENY)
})

test('a verdict that the model only quotes is not taken for its own', async () => {
  for (const text of [`The file says ${ALLOW}, but no.`, `${DENY} The file says ${ALLOW}`]) {
    await assert.rejects(verdictIn(text).then(JSON.parse), SyntaxError)
  }
})
