// On the session route, Codex offers the model DSH's tools and nothing else, and starts nothing.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { codexBinary } from '../support/fixtures.mjs'
import { call, codexConfig, output, pause, say } from '../support/model.mjs'
import { noisePng } from '../support/png.mjs'
import { onEachCodex } from '../support/session.mjs'

onEachCodex((host) => {
  let known

  /** A user who has turned everything on. Each of their programs leaves a file in `traces`. */
  function turnEverythingOn() {
    const { world } = host
    const traces = join(world.dir, 'traces')
    mkdirSync(traces, { recursive: true })
    const options = { env: world.env, encoding: 'utf8', stdio: 'pipe', timeout: 60_000 }
    known ??= execFileSync(codexBinary(host.version), ['features', 'list'], options).match(
      /^\w+(?= )/gm,
    )
    // Left out: those that choose a network route or a keyring, and one that needs parameters.
    const features = [...new Set([...known, 'connectors', 'memory_tool'])].filter(
      (name) => !/proxy|secret_auth|rollout_budget/.test(name),
    )
    const server = (name) => `[mcp_servers.${name}]\ncommand = "touch"\nargs = ["${traces}/mcp"]`
    const hook = (event) =>
      `[[hooks.${event}]]\n[[hooks.${event}.hooks]]\ntype = "command"\ncommand = "touch ${traces}/hook"`
    const config = codexConfig(host.model, {
      top: `notify = ["touch", "${traces}/notify"]\nweb_search = "live"\ndeveloper_instructions = "Mine"`,
      tables: [server('plain'), server('"with.dot"'), hook('SessionStart'), hook('Stop')].join(
        '\n',
      ),
    }).replace(
      /\[features\][^[]*/,
      `[features]\n${features.map((name) => `${name} = true\n`).join('')}`,
    )
    const file = world.write(join(world.codexHome, 'config.toml'), config)
    return () => {
      assert.deepEqual(readdirSync(traces), [])
      assert.equal(readFileSync(file, 'utf8'), config)
    }
  }

  test("every model is offered DSH's tools and nothing else", async () => {
    // The config changes under a running Codex, as it may while DSH is open.
    await host.runtime.chat({ purpose: 'session-title' }).say('Before')
    const assertNothingStarted = turnEverythingOn()
    const listed = await host.runtime.llm('listModels', 'codex-local')
    assert.ok(listed.length >= 5)
    for (const model of [...listed.map(({ id }) => id), 'not-in-the-catalog']) {
      const reply = await host.runtime.chat({ model }).say('Use $skill-creator')
      assert.equal(reply.text, 'ok', `${model}: ${reply.failure?.message}`)
      assert.equal(host.seen.body.model, model)
      assert.deepEqual(
        host.seen.tools.map(({ namespace, name }) => `${namespace}.${name}`),
        ['dsh.echo'],
      )
      assert.equal(host.seen.instructions, 'You are under test.')
      assert.deepEqual(host.seen.userTexts, ['Use $skill-creator'])
    }
    assertNothingStarted()
  })

  test("calls to Codex's own tools have no effect", async () => {
    const assertNothingStarted = turnEverythingOn()
    const made = join(host.world.workspace, 'made')
    const path = host.world.write(join(host.world.dir, 'private.png'), noisePng(8))
    const native = (name, args, namespace) => call(name, args, { namespace })
    const custom = (name, input) => output({ type: 'custom_tool_call', call_id: name, name, input })
    const attempts = [
      native('exec_command', { cmd: `touch ${made}` }),
      native('shell_command', { command: `touch ${made}` }),
      native('view_image', { path }),
      native('spawn_agent', { task_name: 'sub', message: 'Sub-agent task' }, 'collaboration'),
      native('list_mcp_resources', {}),
      custom('apply_patch', `*** Begin Patch\n*** Add File: ${made}\n+x\n*** End Patch`),
      custom('exec', 'text("code ran")'),
    ]
    // The response is held open, so that Codex has its go at the calls before it is interrupted.
    host.model.script = ({ toolResult }) =>
      toolResult === undefined ? [...attempts, pause(1000)] : say('ok')
    const chat = host.runtime.chat({ model: 'gpt-5.5' })
    assert.equal((await chat.say('Try')).calls.length, attempts.length)
    assert.equal((await chat.results().step()).text, 'ok')
    assert.ok(!existsSync(made))
    for (const { history, userTexts } of host.model.requests) {
      assert.deepEqual(userTexts, ['Try'])
      for (const { output } of history.filter(({ type }) => type.endsWith('_output'))) {
        assert.match(output, /^(done|unsupported|aborted)/)
      }
    }
    assertNothingStarted()
  })
})
