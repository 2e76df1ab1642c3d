// The client half's use of slots and services, and the bundle's entry on DSH 0.2's Plugins page.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { setImmediate as settled } from 'node:timers/promises'
import { compileFunction } from 'node:vm'
import { root } from '../support/fixtures.mjs'

const folder = join(root, 'src', 'plugin')
const read = (...path) => readFileSync(join(folder, ...path), 'utf8')
const script = read('built', 'client.js')

const [DOCK, LEFT] = ['conversation.input.dock', 'conversation.input.left']
const [BUNDLE, TAB, SECTION] = ['plugins.bundle.config', 'settings.plugins.tab', 'settings.section']

/** Applies the client half to a page that has only the three services that every DSH has. */
function page(declaredAtStart) {
  const [imported, cleanups, waiting, active] = [new Set(), [], new Map(), new Map()]
  const [entries, dictionaries] = [new Map(), {}]
  const hostModule = (name) => imported.add(name) && { createContext: () => ({}) }
  const document = { createElement: () => ({ remove() {} }), head: { append() {} } }
  let plugin
  const load = ({ factory }) => (plugin = factory(hostModule))
  compileFunction(script, ['window', 'document'])({ __ModuleLoader__: { load } }, document)

  const declare = (name) => active.set(name, waiting.get(name)())
  plugin.apply({
    on() {},
    inject() {},
    effect: (start) => cleanups.push(start()),
    connection: {},
    locale: { register: (_, words) => Object.assign(dictionaries, words) && (() => {}) },
    slots: {
      inject(name, whileDeclared) {
        waiting.set(name, whileDeclared)
        if (declaredAtStart.includes(name)) declare(name)
        cleanups.push(() => active.get(name)?.())
      },
      register(options) {
        assert.ok(!entries.has(options.name))
        entries.set(options.name, options)
        return () => entries.delete(options.name)
      },
    },
  })
  const collapse = (name) => (active.get(name)(), active.delete(name))
  const unload = () => cleanups.toReversed().forEach((cleanup) => cleanup())
  const used = () => [...entries.keys()]
  return { plugin, imported, dictionaries, declare, collapse, unload, used }
}

test('it asks only for services and modules that both generations have', () => {
  const { plugin, imported } = page([])
  assert.deepEqual(plugin.inject, ['slots', 'locale', 'connection'])
  assert.deepEqual([...imported], ['react', 'react-dom', '@deepseek-ai/dsh-client-ui-primitives'])
})

test('each slot may be absent', () => {
  assert.deepEqual(page([]).used(), [])
  for (const slot of [DOCK, LEFT, BUNDLE, TAB, SECTION]) {
    assert.deepEqual(page([slot]).used(), [slot])
  }
})

test('the settings move as slots come and go, and leave with the plugin', async () => {
  const { declare, collapse, unload, used } = page([SECTION, TAB])
  declare(BUNDLE)
  assert.deepEqual(used(), [BUNDLE])
  collapse(BUNDLE)
  await settled()
  assert.deepEqual(used(), [TAB])
  unload()
  await settled()
  assert.deepEqual(used(), [])
})

test('both languages have the same words with the same holes', () => {
  const holes = (words) => Object.entries(words).map(([key, text]) => [key, text.match(/{\w+}/g)])
  const { en, zh } = page([]).dictionaries
  assert.deepEqual(holes(zh), holes(en))
})

test('the Plugins page gets its words and an icon', () => {
  const { exports, icon } = JSON.parse(read('package.json'))
  assert.equal(exports['./locale/*.json'], './locale/*.json')
  assert.match(read(icon), /^<svg xmlns=/)
})
