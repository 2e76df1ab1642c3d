// Imports point down, never in a circle, and each piece of plumbing has one home.
import assert from 'node:assert/strict'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import { rustSources, sources } from '../support/source.mjs'

const rust = rustSources()
const moduleOf = (path) => path.replace(/^src\/|(\/mod)?\.rs$/g, '').split('/')
const fileOf = new Map([...rust.keys()].map((path) => [moduleOf(path).join('::'), path]))
const layers = [...rust.get('src/lib.rs').matchAll(/^mod (\w+);/gm)].map(([, name]) => name)

/** The files that `path` names, in a `use` or in place. */
function rustImports(path) {
  const paths = rust.get(path).matchAll(/\b((?:crate|self|super)(?:::\w+)*)(?:::\{([^}]*)\})?/g)
  return [...paths].flatMap(([, start, group = '']) =>
    group
      .replace(/,\s*$/, '')
      .split(',')
      .flatMap((last) => {
        const names = moduleOf(path)
        for (const name of [...start.split('::'), last.trim()]) {
          if (name === 'crate') names.length = 0
          else if (name === 'super') names.pop()
          else if (name && name !== 'self') names.push(name)
        }
        // A glob in a module within the file is about that file.
        if (start === 'super' && !group) return []
        while (names.length > 0 && !fileOf.has(names.join('::'))) names.pop()
        return fileOf.get(names.join('::')) ?? []
      }),
  )
}

function assertNoCircle(files, importsOf) {
  const done = new Set()
  function visit(file, way) {
    assert.ok(!way.includes(file), [...way, file].join(' -> '))
    if (done.has(file)) return
    for (const next of importsOf(file)) if (next !== file) visit(next, [...way, file])
    done.add(file)
  }
  for (const file of files) visit(file, [])
}

test('imports point down the list in lib.rs', () => {
  const rank = (path) => layers.indexOf(moduleOf(path)[0])
  assert.ok(rustImports('src/setup/plan.rs').includes('src/inspect/inspection.rs'))
  for (const path of rust.keys()) {
    for (const imported of rustImports(path)) {
      assert.ok(rank(imported) >= rank(path), `${path} imports ${imported}`)
    }
  }
})

test('no files import one another in a circle', () => {
  assertNoCircle(rust.keys(), rustImports)
  const plugin = sources('src/plugin/{host,client}/**/*.js')
  assertNoCircle(plugin.keys(), (path) =>
    [...plugin.get(path).matchAll(/^(?:import .*|\}) from '(\.[^']*\.js)'/gm)].map(([, name]) =>
      join(dirname(path), name),
    ),
  )
})

test('each mechanism has one home', () => {
  for (const [pattern, home] of [
    [/\.(spawn|output)\(\)|CommandWrap/, 'src/sys/process.rs'],
    [/runtime::Builder/, 'src/sys/runtime.rs'],
    [/Connection::open/, 'src/codex/server/pool.rs'],
    [/socks5/, 'src/net/address.rs'],
    [/tracing_subscriber/, 'src/store/log.rs'],
  ]) {
    assert.deepEqual(
      [...rust].filter(([, code]) => pattern.test(code)).map(([path]) => path),
      [home],
    )
  }
})

test('only the command line knows exit codes', () => {
  for (const [path, code] of rust) {
    assert.ok(path.startsWith('src/cli/') || !/\bExit::/.test(code), path)
  }
})
