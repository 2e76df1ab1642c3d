// Where the native route lets Codex work.
import assert from 'node:assert/strict'
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { after, test } from 'node:test'
import { surroundings } from '../../src/plugin/host/relay/surroundings.js'

const outside = mkdtempSync(join(tmpdir(), 'dsh-codex-'))
const [root, below, extra] = ['project', 'project/src', 'extra'].map((name) => join(outside, name))
for (const folder of [below, extra]) mkdirSync(folder, { recursive: true })
after(() => rmSync(outside, { recursive: true }))

const given = (services) =>
  surroundings({ get: (name) => services[name] }, { header: { cwd: root } })

test("Codex follows the session's directory, but not beyond DSH's sandbox", () => {
  const policy = { workspaceRoot: root, additionalWritableRoots: [extra] }
  const at = (cwd) =>
    given({ sandboxPolicy: { resolve: () => policy }, workingDirectory: { get: () => cwd } })
  assert.deepEqual(
    [below, extra, outside].map((cwd) => at(cwd).cwd),
    [below, extra, root],
  )
  assert.deepEqual(at(below).level.writableRoots, [root, extra])
})

test('without its services a session is read-only and cannot ask', () => {
  const { level } = given({})
  assert.deepEqual([level.sandbox, level.asks], ['read-only', false])
})
