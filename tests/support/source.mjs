// The project's own source, for the tests of its shape.
import { globSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { root } from './fixtures.mjs'

/** Each file's text, by its path from the root. */
export function sources(pattern) {
  const paths = globSync(pattern, { cwd: root })
  return new Map(paths.map((path) => [path, readFileSync(join(root, path), 'utf8')]))
}

/** The Rust that ships, without comments. */
export function rustSources() {
  const isTest = /tests\.rs$|reference\.rs$|messages\/schema\.rs$/
  const shipped = [...sources('src/**/*.rs')].filter(([path]) => !isTest.test(path))
  const code = (text) => text.split('#[cfg(test)]\nmod tests {')[0].replace(/^ *\/\/.*/gm, '')
  return new Map(shipped.map(([path, text]) => [path, code(text)]))
}
