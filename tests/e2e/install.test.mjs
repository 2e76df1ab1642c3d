// One install's life with the real `dsh`, in a home whose name breaks careless quoting.
import assert from 'node:assert/strict'
import { chownSync, existsSync, mkdirSync, readFileSync, readdirSync } from 'node:fs'
import { realpathSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { after, test } from 'node:test'
import { codexBinary, codexVersions, executable } from '../support/fixtures.mjs'
import { descendants, run, start, succeeded, until } from '../support/processes.mjs'
import { anotherBuild, ours, profileOf, report, switchOff } from '../support/setup.mjs'
import { createWorld, defaultModel } from '../support/world.mjs'

const world = await createWorld({ homeName: "张三 & O'Neil" })
after(() => world.close())
// The usual store, which alone gets a command in `~/.local/bin`.
delete world.env.DSH_CODEX_HOME
const data = process.platform === 'darwin' ? 'Library/Application Support' : '.local/share'
const store = join(world.home, data, ours)
const command = join(world.home, '.local', 'bin', ours)
const web = profileOf(world)
const linux = process.platform === 'linux'

const dump = async () => succeeded(await world.dsh(['--profile', 'web', '--dump-config'])).stdout
const install = async (args = [], options) => (await report(world, args, options)).profiles[0]
const state = async () =>
  JSON.parse((await world.setup(['status', '--json'])).stdout).profiles[0].state
const replace = (path, text) => (rmSync(path), world.write(path, text))
let dumpBefore

test('bad usage exits 2, and under --json the error is JSON too', async () => {
  for (const args of [
    ['--profile', '../x'],
    ['--proxy', 'ftp://x'],
    ['--codex', 'none'],
    ['nonsense'],
  ]) {
    const { code, stdout, stderr } = await world.setup([...args, '--json'])
    assert.equal(code, 2, stderr)
    assert.match(stderr, /^error: .+\nhint: .+\n$/)
    assert.deepEqual(Object.keys(JSON.parse(stdout).error), ['kind', 'exit', 'message', 'hint'])
  }
})

test('a dry run prints the plan, and neither it nor status nor remove writes anything', async () => {
  const before = readdirSync(world.home, { recursive: true })
  const { stdout } = succeeded(await world.setup(['--dry-run']))
  assert.match(stdout, /Would install dsh-codex-setup \S+ in profile `web`[^]*to be fetched/)
  assert.equal((await world.setup(['status'])).code, 9)
  assert.match(succeeded(await world.setup(['remove', '--purge'])).stdout, /not installed/)
  assert.deepEqual(readdirSync(world.home, { recursive: true }), before)
  assert.deepEqual(world.registry.requests, [])
})

test('a folder of other files is not taken for the store', async () => {
  const notes = world.write(join(world.dir, 'documents', 'notes.json'), '{}')
  const { code, stderr } = await world.setup([], { env: { DSH_CODEX_HOME: join(notes, '..') } })
  assert.equal(code, 2)
  assert.match(stderr, /holds other files/)
})

test(
  'root does not write into the profile of another user',
  { skip: process.getuid() !== 0 },
  async () => {
    const theirs = join(world.dir, 'theirs')
    mkdirSync(theirs)
    chownSync(theirs, 1234, 1234)
    const { code, stderr } = await world.setup(['--dsh-home', join(theirs, '.dsh')])
    assert.equal(code, 2)
    assert.match(stderr, /root must not change/)
    assert.deepEqual(readdirSync(theirs), [])
  },
)

test('a package with another hash is refused before DSH is touched', async () => {
  world.registry.intercept = (_, response) => response.end('not Codex')
  const { code, stderr } = await world.setup([])
  world.registry.intercept = () => false
  assert.equal(code, 5, stderr)
  assert.equal(existsSync(world.dshHome), false)
})

test('a cold install stays under 50 MB, and DSH composes our row', async () => {
  dumpBefore = await dump()
  const { child, done } = world.startSetup([])
  let status
  // The peak never falls, so the last look before the end covers the install.
  const look = () =>
    (status = /[^]*VmHWM[^]*/.exec(readFileSync(`/proc/${child.pid}/status`))?.[0] ?? status)
  const looking = setInterval(() => linux && child.exitCode === null && look(), 5)
  const { stdout } = succeeded(await done.finally(() => clearInterval(looking)))
  if (linux) assert.ok(/VmHWM:\s+(\d+)/.exec(status)[1] < 50_000, status)
  assert.match(stdout, /^Installed [^]*restart/)
  assert.match(await dump(), /id: dsh-codex\n/)
  const { sidecar, codex } = web.installation()
  assert.equal(realpathSync(command), sidecar)
  assert.match(
    succeeded(await run(codex, ['--version'], { env: world.env })).stdout,
    new RegExp(codexVersions[0]),
  )

  const advice = /export PATH=.*/.exec(stdout)[0]
  succeeded(await run('/bin/sh', ['-c', `${advice}; dsh-codex-setup status`], { env: world.env }))
})

test(
  'a second run starts no process, uses no network and changes nothing',
  { skip: !linux },
  async (t) => {
    const before = web.snapshot()
    world.registry.requests.length = 0
    for (const verb of ['install', 'status']) {
      // `sleep` never reaps the installer, so the kernel keeps its account of its children.
      const script = '"$0" "$1" & echo $! >&2; exec sleep 600'
      const parent = start('/bin/sh', ['-c', script, executable, verb], { env: world.env })
      t.after(() => parent.child.kill())
      const fields = await until('the installer to end', () => {
        const pid = parseInt(parent.output.stderr)
        const stat = pid && readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ')
        return stat[0] === 'Z' && parent.output.stdout && stat
      })
      const pageFaultsOfChildren = fields[8]
      assert.equal(pageFaultsOfChildren, '0')
      assert.match(parent.output.stdout, /is up to date|is installed/)
    }
    assert.deepEqual(world.registry.requests, [])
    assert.deepEqual(web.snapshot(), before)
  },
)

test('a changed file, a lost tarball and a lost sidecar are repaired', async () => {
  const before = web.snapshot()
  const { sidecar } = web.installation()
  replace(join(web.package, 'host', 'index.js'), 'broken')
  rmSync(join(web.dir, '.dsh-codex-setup'), { recursive: true })
  rmSync(sidecar)
  assert.equal(await state(), 'damaged')
  assert.equal((await world.setup(['status'])).code, 9)
  assert.equal((await install()).action, 'repair')
  assert.deepEqual(web.snapshot(), before)
  succeeded(await run(sidecar, ['--version']))
})

test('an upgrade goes beside the running sidecar, and leaves a switched-off plugin off', async (t) => {
  const old = web.installation().sidecar
  const running = start('/bin/sh', ['-c', 'sleep 600 | "$0" bridge', old], {
    env: world.env,
    detached: true,
  })
  t.after(() => process.kill(-running.child.pid))
  switchOff(web, ours)
  const upgraded = await install(['--yes'], { program: anotherBuild(world) })
  assert.deepEqual([upgraded.action, upgraded.switchedOff], ['upgrade', true])
  assert.equal(await state(), 'switched-off')
  assert.notEqual(web.installation().sidecar, old)
  assert.equal(realpathSync(command), web.installation().sidecar)
  assert.ok(existsSync(old))
  assert.ok(descendants(running.child.pid).some((child) => child.command === `${old} bridge`))
  assert.equal(readdirSync(join(web.dir, '.dsh-codex-setup')).length, 1)
})

test('only an explicit repair switches the bundle and its row on', async () => {
  const patch = join(web.dir, 'cordis.patch.yml')
  const original = readFileSync(patch, 'utf8')
  world.write(patch, '# mine\n- id: dsh-codex\n  disabled: true\n')
  assert.equal((await install([], { program: command })).switchedOff, true)
  assert.equal((await install(['install', '--repair'], { program: command })).action, 'repair')
  assert.equal(await state(), 'installed')
  assert.equal(readFileSync(patch, 'utf8').trim(), '# mine\n- id: dsh-codex')
  world.write(patch, original)
})

test('a newer release stays unless a downgrade is allowed, and versions long retired are pruned', async () => {
  const manifest = JSON.parse(web.read(`node_modules/${ours}/package.json`))
  replace(join(web.package, 'package.json'), JSON.stringify({ ...manifest, version: '99.0.0' }))
  const before = web.snapshot()
  assert.equal((await install()).action, 'keep-newer')
  assert.deepEqual(web.snapshot(), before)

  const path = join(store, 'receipts', readdirSync(join(store, 'receipts'))[0])
  const receipt = JSON.parse(readFileSync(path, 'utf8'))
  receipt.retired[0].retiredAt = 0
  world.write(path, JSON.stringify(receipt))
  await install(['install', '--allow-downgrade'], { program: anotherBuild(world) })
  assert.deepEqual([receipt.copy, receipt.retired[0].copy].map(existsSync), [true, false])
})

test('a second profile shares the store, and remembers its own Codex; the policy outranks that', async () => {
  world.registry.requests.length = 0
  const own = codexBinary(codexVersions[1])
  const headless = ['--profile', 'headless']
  const { codex } = await install([...headless, '--codex', own, '--proxy', world.registry.url])
  assert.deepEqual(codex, { executable: own, version: codexVersions[1], fetched: false })
  assert.equal(JSON.parse(readFileSync(join(store, 'settings.json'))).proxy, world.registry.url)
  assert.equal((await install(headless)).action, 'nothing')

  const policy = world.write(join(world.dir, 'policy.toml'), `codexVersion = "${codexVersions[0]}"`)
  const planned = await install([...headless, '--codex', own, '--policy', policy, '--dry-run'])
  assert.deepEqual(planned.codex, {
    executable: web.installation().codex,
    version: codexVersions[0],
    fetched: false,
  })
})

test('remove leaves the store and shared defaults to a profile that still uses them', async () => {
  world.patchDsh([defaultModel()])
  const removal = await report(world, ['remove', '--profile', 'headless', '--purge'])
  assert.deepEqual([removal.purged, removal.profiles[0].resets], [false, []])
  assert.deepEqual(removal.remaining, [{ dshHome: world.dshHome, profile: 'web' }])
  succeeded(await world.setup(['status']))
})

test('after the last remove DSH composes what it did before, and a purge leaves nothing', async () => {
  const settings = world.write(
    join(world.dshHome, 'settings.yaml'),
    '# mine\r\ntheme:\r\n  dark: true\r\nagent-presets:\r\n  default: codex\r\n',
  )
  const preset = (id, text) =>
    world.write(join(world.dshHome, '.agent-presets', id, 'agent.cordis.yml'), text)
  const presets = [preset('codex', '# Written by dsh-codex-setup\n[]'), preset('mine', '[]')]
  const removal = await report(world, ['remove', '--purge'], { program: command })
  assert.deepEqual(
    removal.profiles[0].resets.map(({ was }) => was),
    ['codex-local', 'codex'],
  )
  assert.equal(await dump(), dumpBefore)
  assert.equal(readFileSync(settings, 'utf8').trim(), '# mine\r\ntheme:\r\n  dark: true')
  assert.deepEqual(presets.map(existsSync), [false, true])
  assert.doesNotMatch(JSON.stringify(web.snapshot()), /dsh-codex-setup/)
  assert.deepEqual([store, web.package].filter(existsSync), [])
  assert.deepEqual(readdirSync(join(command, '..')), [])
})
