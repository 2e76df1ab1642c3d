// Every sentence is in locales/, in both languages, and the code gives each what it needs.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { parse } from '@fluent/syntax'
import { rustSources, sources } from '../support/source.mjs'

const FOR_RUST = '{checks,commands,errors,help,window}'

/** The variables and the other messages that each message uses, with its hint's. */
function catalog(language, files = '*') {
  const entries = [...sources(`locales/${language}/${files}.ftl`).values()].flatMap(
    (it) => parse(it).body,
  )
  assert.deepEqual(
    entries.filter(({ type }) => type === 'Junk'),
    [],
  )
  const messages = entries.filter(({ type }) => type === 'Message')
  return new Map(
    messages.map((message) => {
      const found = { hasHint: message.attributes.length > 0, variables: [], references: [] }
      JSON.stringify(message, (_, node) => {
        if (node?.type === 'VariableReference') found.variables.push(node.id.name)
        if (node?.type === 'MessageReference') found.references.push(node.id.name)
        return node
      })
      return [message.id.name, found]
    }),
  )
}

/** Each use of a message in Rust, as its id and the names that it is given. */
function rustUses() {
  const code = rustSources()
  const calls = [...code.values()].flatMap((text) => {
    return [...text.matchAll(/text!\(\s*"([\w-]+)"/g)].map(({ 0: call, 1: id, index }) => {
      let [depth, names] = [1, '']
      for (const letter of text.slice(index + call.length)) {
        depth += Number('([{'.includes(letter)) - Number(')]}'.includes(letter))
        if (depth === 0) break
        if (depth === 1) names += letter
      }
      return [id, names.match(/(?<=,\s*)\w+/g) ?? []]
    })
  })
  const [, variants] = /pub enum Error \{([^]*?)\n\}/.exec(code.get('src/error.rs'))
  const errors = [...variants.matchAll(/^ {4}(\w+)(.*)/gm)].map(([, name, fields]) => [
    name.replace(/\B[A-Z]/g, '-$&').toLowerCase(),
    fields.match(/\w+(?=:)/g) ?? [],
  ])
  return [...calls, ...errors]
}

test('English and Chinese have the same messages and hints, and no id is there twice', () => {
  const shape = (language) => [...catalog(language, FOR_RUST)].map(([id, it]) => [id, it.hasHint])
  assert.deepEqual(shape('zh'), shape('en'))
  for (const file of ['host', 'mode', 'page']) {
    assert.deepEqual(catalog('zh', file), catalog('en', file))
  }
  for (const language of ['ja', 'ko']) assert.deepEqual(catalog(language), catalog('en', 'mode'))
  const ids = [...sources(`locales/en/${FOR_RUST}.ftl`).values()].join('').match(/^[\w-]+(?= =)/gm)
  assert.deepEqual(
    ids.filter((id, place) => ids.indexOf(id) !== place),
    [],
  )
})

test('each message that Rust uses exists and gets its variables, and none is unused', () => {
  const uses = rustUses()
  for (const language of ['en', 'zh']) {
    const messages = catalog(language, FOR_RUST)
    for (const [id, given] of uses) {
      assert.ok(messages.has(id), id)
      assert.ok(!given.includes('id'), `a variable called id would replace the id of ${id}`)
      assert.deepEqual(
        messages.get(id).variables.filter((name) => !given.includes(name)),
        [],
        id,
      )
    }
    const references = [...messages.values()].flatMap((it) => it.references)
    assert.deepEqual(
      references.filter((id) => !messages.has(id)),
      [],
    )
    const used = new Set([
      ...uses.map(([id]) => id),
      ...references,
      ...catalog('en', 'help').keys(),
    ])
    assert.deepEqual(
      [...messages.keys()].filter((id) => !used.has(id)),
      [],
    )
  }
})

test('no source has a sentence in Chinese of its own', () => {
  for (const [path, code] of [...rustSources(), ...sources('src/plugin/{host,client}/**/*.js')]) {
    assert.doesNotMatch(code, /\p{sc=Han}{2}/u, path)
  }
})
