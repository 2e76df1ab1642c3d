// The signed MSI under Wine, from its release to its removal.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { hash } from 'node:crypto'
import fs from 'node:fs'
import { join } from 'node:path'
import { after, before, test } from 'node:test'
import { succeeded } from '../support/processes.mjs'
import { dist, release, version, whileDamaged } from './release.mjs'
import { createWindows, next, onDriveZ, windowsExecutable } from './wine.mjs'

const folder = 'C:\\Program Files\\dsh-codex-setup'
const program = `${folder}\\dsh-codex-setup.exe`
const current = 'Software\\Microsoft\\Windows\\CurrentVersion'
let windows, out, msi, nextMsi

before(async () => {
  windows = await createWindows()
  out = join(windows.dir, 'out')
  await release(out, { 'win32-x64': windowsExecutable })
  msi = join(out, `dsh-codex-setup-${version}-win32-x64.msi`)
  nextMsi = join(windows.dir, 'next.msi')
  succeeded(await dist('make-msi', [next.executable, next.version, nextMsi]))
})
after(() => windows?.close())

const msiexec = (verb, file, ...rest) =>
  windows.run('msiexec', [verb, onDriveZ(file), '/qn', ...rest])
const runEntry = async () =>
  (await windows.registryKey(`HKLM\\${current}\\Run`))?.['dsh-codex-setup']
const status = async (...args) => {
  const { code, stdout } = await windows.setup(['status', '--json', ...args])
  return { code, ...JSON.parse(stdout) }
}
const bundles = () =>
  JSON.parse(windows.read(`${windows.home}\\.dsh\\profiles\\desktop\\package.json`)).dsh.profile
    .bundles

async function logOn() {
  const [, path, argument] = /^"(.+)" (.+)$/.exec(await runEntry())
  return windows.run(path, [argument])
}

test('verify passes the signatures, and fails a changed MSI whose checksum was changed too', async () => {
  const { stdout } = succeeded(await dist('verify', ['--test-keys', out]))
  assert.match(stdout, /\.exe is signed[^]*\.msi is signed/)
  await whileDamaged(msi, async () => {
    const files = fs.readFileSync(join(out, 'SHA256SUMS'), 'utf8').match(/(?<= {2}).+/g)
    fs.writeFileSync(join(out, 'SHA256SUMS'), execFileSync('sha256sum', files, { cwd: out }))
    assert.match((await dist('verify', ['--test-keys', out])).stderr, /not true: .*\.msi is signed/)
  })
})

test('the manifest for winget names the signed executable, and so does the package for npm', () => {
  const name = `dsh-codex-setup-${version}-win32-x64.exe`
  const signed = fs.readFileSync(join(out, name))
  const manifests = fs
    .readdirSync(join(out, 'winget'))
    .map((it) => fs.readFileSync(join(out, 'winget', it), 'utf8'))
  assert.doesNotMatch(manifests.join(), /@[A-Z]/)
  assert.match(
    manifests.join(),
    new RegExp(`/${name}\\s+InstallerSha256: ${hash('sha256', signed)}`),
  )
  const tarball = join(out, 'npm', `dsh-codex-setup-win32-x64-${version}.tgz`)
  const packed = execFileSync('tar', ['xzOf', tarball, 'package/dsh-codex-setup.exe'], {
    maxBuffer: 2 ** 28,
  })
  assert.ok(packed.equals(signed))
})

test('the tables hold what real Windows needs and Wine does not check', () => {
  const table = (name) => execFileSync('msiinfo', ['export', msi, name], { encoding: 'utf8' })
  const rows = table('InstallExecuteSequence').trim().split('\r\n').slice(3)
  const order = rows
    .map((row) => row.split('\t'))
    .sort((a, b) => a[2] - b[2])
    .map(([name]) => name)
  assert.match(
    order.join(' '),
    /InstallInitialize RemoveExistingProducts .*InstallFiles.* PlacePolicy InstallFinalize/,
  )
  const secure = /^SecureCustomProperties\t(.*)$/m.exec(table('Property'))[1].split(';')
  for (const [, property] of table('CustomAction').matchAll(/\[(\w+)\]/g)) {
    assert.ok(secure.includes(property), property)
  }
})

test('an invalid policy fails the install and leaves nothing', async () => {
  assert.notEqual((await msiexec('/i', msi, 'UPDATE_MODE=sometimes')).code, 0)
  assert.ok(!windows.has(program) && !windows.has(`${folder}\\policy.toml`))
  assert.equal((await status('--machine')).code, 9)
})

test('a silent install places the executable and the policy, and touches no user', async () => {
  const policy = windows.write(
    'C:\\deploy\\policy.toml',
    '\ufeff[settings.relay]\r\nenabled = false\r\n',
  )
  const properties = [`POLICY=${policy}`, 'PROFILES=desktop', `REGISTRY=${windows.registry.url}`]
  succeeded(await msiexec('/i', msi, ...properties))
  const placed = windows.read(`${folder}\\policy.toml`)
  for (const line of ['enabled = false', '["desktop"]', windows.registry.url]) {
    assert.ok(placed.includes(line), placed)
  }
  const machine = JSON.parse(
    succeeded(await windows.run(program, ['status', '--machine', '--json'])).stdout,
  )
  assert.deepEqual([machine.installed, machine.version, machine.policyError], [true, version, null])
  assert.ok(!windows.has(windows.store))
})

test('a logon without DSH only leaves a log, and a later one installs', async () => {
  fs.rmSync(windows.file(`${windows.home}\\.npmrc`))
  assert.equal((await logOn()).code, 3)
  assert.match(windows.read(`${windows.store}\\logs\\logon.log`), /found no DeepSeek Harness App/)

  windows.createApp(`${windows.home}\\AppData\\Local\\Programs\\DeepSeek Harness`)
  succeeded(await logOn())
  assert.equal(bundles().at(-1), 'dsh-codex-setup')
  assert.equal((await status()).profiles[0].sidecar, program)
  assert.equal(await windows.registryKey(`HKCU\\${current}\\Uninstall\\dsh-codex-setup`), undefined)
})

test('a user cannot update the machine-wide copy', async () => {
  const { stderr } = await windows.run(program, ['update'], { env: await windows.publishNext() })
  assert.match(stderr, /only an administrator/)
})

test('an upgrade keeps the policy and reaches the user at logon; a downgrade is refused', async () => {
  succeeded(await msiexec('/i', nextMsi))
  assert.notEqual((await msiexec('/i', msi)).code, 0)
  assert.match(windows.read(`${folder}\\policy.toml`), /enabled = false/)
  succeeded(await logOn())
  assert.equal((await status()).profiles[0].version, next.version)
})

test("after an uninstall the user's own copy cleans up, unattended", async () => {
  succeeded(await msiexec('/x', nextMsi))
  assert.ok(!windows.has(program))
  assert.equal(await runEntry(), undefined)
  assert.equal((await status('--machine')).code, 9)

  const copy = `${windows.store}\\bin\\dsh-codex-setup.exe`
  succeeded(await windows.run(copy, ['remove', '--all', '--purge', '--yes']))
  assert.ok(!bundles().includes('dsh-codex-setup'))
  assert.ok(!windows.has(windows.store))
})
