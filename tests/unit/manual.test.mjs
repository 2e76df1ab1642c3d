// The manual's links lead somewhere.
import assert from 'node:assert/strict'
import { existsSync, globSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import { root } from '../support/fixtures.mjs'

const anchorOf = (title) =>
  title
    .toLowerCase()
    .replace(/[^\p{L}\d _-]/gu, '')
    .replaceAll(' ', '-')

test('every link has its file and its heading', () => {
  const pages = globSync(['*.md', 'docs/*.md'], { cwd: root }).map((name) => join(root, name))
  assert.ok(pages.length > 10)
  const broken = pages.flatMap((page) => {
    const links = [...readFileSync(page, 'utf8').matchAll(/\]\((?!http)([^)#]*)(?:#([^)]*))?\)/g)]
    const leadsNowhere = ([, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page
      if (!existsSync(target) || !anchor) return !existsSync(target)
      const headings = [...readFileSync(target, 'utf8').matchAll(/^#+ (.*)/gm)]
      return !headings.some(([, title]) => anchorOf(title) === anchor)
    }
    return links.filter(leadsNowhere).map(([link]) => `${page}: ${link}`)
  })
  assert.deepEqual(broken, [])
})
