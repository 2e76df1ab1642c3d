// What DSH's sources show for releases after the one that the end-to-end tests run.
import assert from 'node:assert/strict'
import { EventEmitter } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { test } from 'node:test'
import { setImmediate as nextTask } from 'node:timers/promises'
import { createAdapter } from '../../src/plugin/host/adapter.js'
import { selectRoute } from '../../src/plugin/host/generations.js'
import { codexMode } from '../../src/plugin/host/mode/index.js'

test('the adapter has no credential for DSH, under either name', () => {
  const adapter = createAdapter({}, { kind: 'session', name: 'Codex' })
  assert.equal(adapter.providerCredential('codex-local'), undefined)
  assert.equal(adapter.routeCredential('codex-local'), undefined)
})

test('an agent that selects its own model is asked to', async () => {
  const [route, selected] = [{ provider: 'codex-local', model: 'gpt' }, []]
  await selectRoute({ get() {} }, { model: { select: (it) => selected.push(it) } }, route)
  assert.deepEqual(selected, [route])
})

test('where the log cannot be read back, Codex mode still writes to it only once', async (t) => {
  const store = mkdtempSync(join(tmpdir(), 'dsh-codex-'))
  t.after(() => rmSync(store, { recursive: true }))
  const [events, logged] = [new EventEmitter(), []]
  const session = {
    header: { version: 4 },
    append(type, data) {
      if (logged.push(data.preset) < 10) events.emit('session/event', session, { type, data })
    },
  }
  const values = { permissions: { currentValue: 'read-only' } }
  const services = {
    agents: { roots: () => [{ session }] },
    permissionPresets: { names: ['read-only'], resolve: () => ({ sandbox: 'read-only' }) },
    sessionProjections: { snapshot: () => ({ values }) },
  }
  const host = { installation: { store } }
  codexMode({ get: (name) => services[name], inject() {}, on: events.on.bind(events) }, host)
  host.mode.set(true)
  session.append('sandbox/mode', { preset: 'another change' })
  for (let turn = 0; turn < 20; turn++) await nextTask()
  const ours = 'codex-read-only'
  assert.deepEqual(logged, [ours, 'another change', ours])
})
