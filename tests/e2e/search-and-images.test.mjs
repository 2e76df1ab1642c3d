// DSH's `web_search` and our `generate_image`, answered from the subscription.
import assert from 'node:assert/strict'
import { existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { call, passOn, say } from '../support/model.mjs'
import { noisePng } from '../support/png.mjs'
import { succeeded, until } from '../support/processes.mjs'
import { NATIVE, asSubscriber } from '../support/subscriber.mjs'
import { OTHER } from '../support/world.mjs'

asSubscriber((host) => {
  const sideRequests = () => host.world.model.requests.filter(passOn)
  const names = ({ tools }) => tools.map(({ name }) => name)
  const litter = () => join(host.world.codexHome, 'generated_images')

  /** Has the model call one of DSH's tools and repeat its result. */
  async function use(name, args, session) {
    host.script(({ toolResult }) => (toolResult === undefined ? call(name, args) : say(toolResult)))
    const turn = await host.web.prompt(session ?? (await host.session()), 'Go')
    return { ...turn, result: turn.events.find(({ type }) => type === 'tool/result').data }
  }

  async function offered(route) {
    host.script(() => say('ok'))
    await host.web.prompt(await host.session(route), 'Go')
    return names(host.requests.at(-1))
  }

  test("`web_search` stays DSH's call, and all its queries cost one search", async () => {
    const { text, result } = await use('web_search', { queries: ['cats', '猫 "x"'] })
    const [search, ...more] = host.backend.searches
    assert.deepEqual([search.commands.search_query, more], [[{ q: 'cats' }, { q: '猫 "x"' }], []])
    assert.equal(search.settings.external_web_access, true)
    const found = search.results.map(({ url, title, snippet }) => ({ url, title, snippet }))
    assert.deepEqual(result.meta.sources, found)
    assert.ok(found.every(({ snippet }) => text.includes(snippet)))
    assert.deepEqual(names(sideRequests()[0]), ['run'])
    assert.deepEqual([...new Set(host.requests.at(-1).tools.map((it) => it.namespace))], ['dsh'])
  })

  test("other sessions keep DSH's provider, until the user chooses ours for all", async () => {
    assert.match(
      (await use('web_search', { queries: ['a'] }, await host.session(OTHER))).text,
      /DEEPSEEK_API_KEY/,
    )
    assert.ok(!(await offered(OTHER)).includes('generate_image'))
    assert.deepEqual(sideRequests(), [])
    await host.configure({ search: 'all', images: 'all' })
    assert.match(
      (await use('web_search', { queries: ['a'] }, await host.session(OTHER))).text,
      /found\.example/,
    )
    assert.ok((await offered(OTHER)).includes('generate_image'))
  })

  test("the user's own `web_search` holds", async () => {
    await host.change(() => host.backend.configureCodex({ top: 'web_search = "cached"' }))
    await use('web_search', { queries: ['a'] })
    assert.equal(host.backend.searches[0].settings.external_web_access, false)
    await host.change(() => host.backend.configureCodex({ top: 'web_search = "disabled"' }))
    assert.match((await use('web_search', { queries: ['a'] })).text, /DEEPSEEK_API_KEY/)
  })

  test('a policy turns both off, on both routes', async (t) => {
    const policy = join(host.world.store, 'policy.toml')
    t.after(() => rmSync(policy))
    const own = async () => JSON.stringify((await offered(NATIVE), host.requests.at(-1).tools))
    assert.match(await own(), /imagegen/)
    host.world.write(policy, '[settings]\nsearch = "off"\nimages = "off"')
    await host.configure({ search: 'all', images: 'all' })
    assert.match((await use('web_search', { queries: ['a'] })).text, /DEEPSEEK_API_KEY/)
    assert.ok(!(await offered()).includes('generate_image'))
    assert.doesNotMatch(await own(), /imagegen|search_query/)
  })

  test('neither is offered where the provider or the plan lacks it', async () => {
    assert.ok((await offered()).includes('generate_image'))
    await host.change(() =>
      host.world.write(join(host.world.codexHome, 'auth.json'), '{"OPENAI_API_KEY": "sk-made-up"}'),
    )
    assert.ok(!(await offered()).includes('generate_image'))
    await host.change(() => {
      Object.assign(host.backend, { plan: 'free', email: 'free@example.com' }).signIn()
    })
    assert.ok(!(await offered()).includes('generate_image'))
    await host.change(() => host.world.configureCodex({ name: 'gateway' }))
    assert.match((await use('web_search', { queries: ['a'] })).text, /DEEPSEEK_API_KEY/)
    assert.deepEqual(sideRequests(), [])
  })

  test("a picture reaches the log, the model and the workspace, and stays out of Codex's home", async () => {
    const { result } = await use('generate_image', {
      prompt: 'A cat',
      images: [],
      save_to: 'art/猫.png',
    })
    const [{ prompt, png }] = host.backend.pictures
    assert.equal(prompt, 'A cat')
    assert.equal(result.message.content.at(-1).attachment.width, 96)
    assert.match(host.requests.at(-1).last.output.at(-1).image_url, /^data:image\//)
    assert.deepEqual(readFileSync(join(host.world.workspace, 'art/猫.png')), png)
    assert.deepEqual(names(sideRequests()[0]), ['imagegen'])
    assert.ok(!existsSync(litter()))
  })

  test('pictures to edit are read by DSH, and the side thread can read none itself', async () => {
    const file = host.world.write(join(host.world.workspace, 'mine'), noisePng(8))
    await use('generate_image', { prompt: 'Bluer', images: ['mine'] })
    assert.equal(
      host.backend.pictures[0].images[0].image_url,
      `data:image/png;base64,${readFileSync(file, 'base64')}`,
    )

    host.world.write(join(host.world.workspace, 'notes.png'), 'secret')
    assert.match(
      (await use('generate_image', { prompt: 'a', images: ['notes.png'] })).text,
      /not a PNG/,
    )

    const session = await host.session()
    host.world.model.script = (request) => {
      if (request.toolResult !== undefined || request.tools.length === 0) return say('Done')
      const reading = { prompt: 'a', referenced_image_paths: [file] }
      return passOn(request)
        ? call('imagegen', reading, { namespace: 'image_gen' })
        : call('generate_image', { prompt: 'a' })
    }
    await host.web.prompt(session, 'Go')
    assert.match(host.requests.at(-1).toolResult, /paths are unavailable/)
    assert.equal(host.backend.pictures.length, 1)
  })

  test("saving obeys DSH's sandbox and overwrites nothing, and the picture is kept", async () => {
    const { home, workspace, write } = host.world
    const readOnly = await host.session()
    await host.web.command(readOnly, '/permission read-only')
    const kept = write(join(workspace, 'kept.png'), 'mine')
    for (const [path, session] of [
      [join(home, 'outside.png')],
      [join(workspace, 'inside.png'), readOnly],
      [kept],
    ]) {
      const { text, result } = await use('generate_image', { prompt: 'a', save_to: path }, session)
      assert.match(text, /NOT saved/)
      assert.equal(result.message.content.at(-1).type, 'image')
      assert.equal(existsSync(path), path === kept)
    }
    assert.equal(readFileSync(kept, 'utf8'), 'mine')
  })

  test('a refusal gives its cause without JSON, and a cancel leaves nothing behind', async () => {
    const limit = [429, { error: { type: 'usage_limit_reached', message: 'No pictures are left' } }]
    host.backend.faults = { '/generations': limit }
    assert.match(
      (await use('generate_image', { prompt: 'a' })).text,
      /^[^{]*No pictures are left\. Wait for the quota[^{]*$/,
    )

    host.backend.faults = {}
    const held = Promise.withResolvers()
    host.backend.beforePicture = () => held.promise
    const session = await host.session()
    await host.web.send(session, 'Go')
    await until('the request for a picture', () => host.backend.pictures.length > 0)
    await host.web.cancel(session)
    held.resolve()
    assert.equal((await host.web.turnEnd(session)).end.kind, 'aborted')
    await use('generate_image', { prompt: 'b' })
    assert.ok(!existsSync(litter()))
  })

  test('`doctor --live` searches, and says what it found', async () => {
    host.script(({ toolResult }) => (toolResult ? say(toolResult) : call('read_token')))
    const { stdout } = succeeded(await host.world.setup(['doctor', '--live']))
    assert.match(
      stdout,
      /ok +search +a search for "DeepSeek Harness" found 1 source\n +https:\/\/found\.example/,
    )
  })
})
