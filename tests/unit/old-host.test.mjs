// What is hard to bring about on a real DSH 0.1.
import assert from 'node:assert/strict'
import { EventEmitter } from 'node:events'
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { test } from 'node:test'
import { selectRoute } from '../../src/plugin/host/generations.js'
import { writePresetFolder } from '../../src/plugin/host/preset-folder.js'

const DEFAULT = { provider: 'deepseek', model: 'chat' }
const CODEX = { provider: 'codex-local', model: 'gpt' }

test('a default that the user changes during the selection stays', async () => {
  const mine = { provider: 'deepseek', model: 'mine' }
  for (const [writes, expected] of [
    [[CODEX], DEFAULT],
    [[mine, CODEX], mine],
    [[CODEX, mine], mine],
  ]) {
    const events = new EventEmitter()
    const section = { ns: 'agent-default-model', user: DEFAULT, revision: 0 }
    async function replace(ns, user) {
      Object.assign(section, { user, revision: section.revision + 1 })
      events.emit('settings/document-updated', ns)
    }
    async function selectModel() {
      for (const route of writes) await replace(section.ns, route)
      return { result: { ok: true, value: { selected: CODEX } } }
    }
    const services = {
      settings: { describe: () => [{ ...section }], replace },
      apiProxy: { sessions: { selectModel } },
    }
    const on = (event, listener) =>
      events.on(event, listener) && (() => events.off(event, listener))
    await selectRoute({ get: (name) => services[name], on }, { id: 's' }, CODEX)
    assert.deepEqual(section.user, expected)
  }
})

test("a user's own preset folder is never overwritten", async (t) => {
  const root = mkdtempSync(join(tmpdir(), 'dsh-codex-'))
  t.after(() => rmSync(root, { recursive: true }))
  const path = join(root, 'codex', 'agent.cordis.yml')
  mkdirSync(join(root, 'codex'))
  writeFileSync(path, '- name: mine\n')
  const presets = { roots: [{ path: root, trust: 'user' }], list: () => [{ id: 'codex', path }] }
  await assert.rejects(writePresetFolder(presets, 'standard', { id: 'codex' }), /already a preset/)
  await assert.rejects(writePresetFolder(presets, 'standard', { id: '../x' }), /not a preset id/)
  assert.equal(readFileSync(path, 'utf8'), '- name: mine\n')
})
