// The native route's transcript in DSH's page.
import assert from 'node:assert/strict'
import { join } from 'node:path'
import { after, before, test } from 'node:test'
import { send, shoot, unfold } from '../support/browser.mjs'
import { call, say } from '../support/model.mjs'
import { escalate, exec, native, patch } from '../support/relay.mjs'
import { Stage } from './ui/stage.mjs'

const WORDS = {
  'en-US': {
    type: 'Codex (native)',
    exit: 'Exit code 3',
    copy: 'Copy',
    kinds: ['Create', 'Edit', 'Rename', 'Delete'],
    changed: 'Changed files: 4',
    declined: 'Declined',
    reject: 'Reject',
  },
  'zh-CN': {
    type: 'Codex（原生）',
    exit: '退出码 3',
    copy: '复制',
    kinds: ['新建', '编辑', '重命名', '删除'],
    changed: '更改了 4 个文件',
    declined: '已拒绝',
    reject: '拒绝',
  },
}

const stage = new Stage()
before(() => stage.open())
after(() => stage.world.close())

function replies(...steps) {
  stage.world.model.script = ({ tools }) =>
    tools.length ? (steps.shift() ?? say('All done.')) : say('Tidy the project')
}

async function begin(options, type) {
  const page = await stage.openPage({ viewport: { width: 1100, height: 1500 }, ...options })
  await stage.choose(type)
  return page
}

for (const [locale, words] of Object.entries(WORDS)) {
  for (const colorScheme of ['light', 'dark']) {
    test(`${locale}, ${colorScheme}: each kind of work has its card`, async () => {
      const { world } = stage
      const folder = `${locale}-${colorScheme}`
      for (const name of ['kept', 'moved', 'gone'])
        world.write(join(world.workspace, folder, `${name}.js`), 'let a = 1\nlet b = 2\n')
      const command = `sleep 0.3; printf '\\033[31mred\\033[0m\\n'\nuntil test -e ${folder}/go; do sleep 0.1; done; exit 3`
      replies(
        native('update_plan', { plan: [{ step: 'Tidy up', status: 'in_progress' }] }),
        exec(command, { yield_time_ms: 30_000 }),
        patch(
          [
            `*** Add File: ${folder}/new.js\n+let c = 3`,
            `*** Update File: ${folder}/kept.js\n@@\n-let b = 2\n+let b = 22`,
            `*** Update File: ${folder}/moved.js\n*** Move to: ${folder}/there.js\n@@\n-let a = 1\n+let a = 11`,
            `*** Delete File: ${folder}/gone.js`,
          ].join('\n'),
        ),
        call('run', { search_query: [{ q: 'lighthouses' }] }, { namespace: 'web' }),
        call('imagegen', { prompt: 'A lighthouse' }, { namespace: 'image_gen' }),
        escalate('# only a look\nrm -r ../other'),
      )
      const page = await begin({ locale, colorScheme }, words.type)
      await send(page, 'Tidy the project')

      const red = page.locator('[data-terminal]').getByText('red', { exact: true })
      await unfold(page, red)
      const [r, g] = (await red.evaluate((it) => globalThis.getComputedStyle(it).color)).match(
        /\d+/g,
      )
      assert.ok(r - g > 50, 'live output keeps its colours')
      await shoot(stage.page, `${folder}-running`)
      world.write(join(world.workspace, folder, 'go'), '')

      assert.equal(await page.locator('.dcx-subject').innerText(), '# only a look\nrm -r ../other')
      await shoot(stage.page, `${folder}-approval`)
      await page.getByRole('button', { name: new RegExp(`^${words.reject}`) }).click()
      await page.getByText('All done.').waitFor()

      await page.reload()
      const changed = page.locator('.dcx-changed')
      await changed.getByText(words.changed).waitFor()
      const paths = [
        `${folder}/new.js`,
        `${folder}/kept.js`,
        `${folder}/moved.js → ${folder}/there.js`,
        `${folder}/gone.js`,
      ]
      const lines = (await changed.locator('[data-disclosure-row]').allInnerTexts()).map((it) =>
        it.split('\n').slice(0, 2).join(' '),
      )
      assert.deepEqual(
        lines.sort(),
        words.kinds.map((kind, index) => `${kind} ${paths[index]}`).sort(),
      )
      await page.locator('.dcx-picture img').waitFor()
      assert.equal(
        await page.locator('[data-turn-tail]').getAttribute('data-actions-reveal'),
        'always',
      )
      await shoot(stage.page, `${folder}-folded`)

      await unfold(page, page.getByRole('link', { name: 'About lighthouses' }))
      assert.deepEqual(await page.locator('.dcx-status').allInnerTexts(), [
        words.exit,
        words.declined,
      ])
      assert.equal(await page.locator('[data-diff]').getByText('let b = 22').count(), 2)
      assert.doesNotMatch(
        await page.locator('body').innerText(),
        /codex_|exec_command|apply_patch|\/bin\/bash/,
      )
      await page
        .locator('[data-terminal]')
        .getByRole('button', { name: words.copy })
        .first()
        .click()
      assert.match(await page.evaluate(() => navigator.clipboard.readText()), /red/)
      await shoot(stage.page, `${folder}-open`)
    })
  }
}

test("an edit's approval shows its diff, and DSH's own approvals keep their command", async () => {
  replies(patch('*** Add File: ../outside.txt\n+a new line'))
  let page = await begin({}, 'Codex (native)')
  await send(page, 'Write outside')
  await page.locator('.dcx-subject [data-diff]').getByText('a new line').waitFor()
  await shoot(stage.page, 'edit-approval')
  await page.getByRole('button', { name: /^Reject/ }).click()
  await page.getByText('All done.').waitFor()

  const wider = { sandbox_permissions: 'danger-full-access', justification: 'It has to.' }
  replies(call('bash', { command: 'touch ../theirs', description: 'Touch', ...wider }))
  page = await begin({}, 'Codex')
  await send(page, 'Touch outside')
  await page.locator('[data-approval-key]').getByText('touch ../theirs').waitFor()
})
