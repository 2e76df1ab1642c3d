// A scratch Windows machine under Wine. `scripts/cross` makes what it is copied from.
import { execFileSync, spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import fs from 'node:fs'
import { userInfo } from 'node:os'
import { dirname, join } from 'node:path'
import { createApp } from '../support/app.mjs'
import { startBackend } from '../support/backend.mjs'
import { cache, dshScript, pnpmScript, root } from '../support/fixtures.mjs'
import { codexConfig, startModel } from '../support/model.mjs'
import { succeeded } from '../support/processes.mjs'
import { startRegistry } from '../support/registry.mjs'
import { dist, mirror } from './release.mjs'

export const cross = join(cache, 'cross')
export const built = join(root, 'target', 'cross')
export const windowsExecutable = join(built, 'dsh-codex-setup.exe')

/** The same source as a later release. Both builds trust `update-key.pem`. */
export const next = { version: '99.0.0', executable: join(built, 'next.exe') }

/** A file of this machine, as Wine names it. */
export const onDriveZ = (path) => `Z:${path.replaceAll('/', '\\')}`

/** Call `windows.close()` when done. */
export async function createWindows(extraEnv = {}) {
  const dir = fs.mkdtempSync(join(cross, 'machine-'))
  const prefix = join(dir, 'prefix')
  // Links for the system's 700 MB, which nothing changes; copies for the registry.
  execFileSync('cp', ['-al', join(cross, 'prefix'), prefix])
  execFileSync('sh', [
    '-c',
    'cp --remove-destination "$0"/*.reg "$1"',
    join(cross, 'prefix'),
    prefix,
  ])
  const registry = await startRegistry()
  const model = await startModel()
  const env = {
    PATH: `${join(cross, 'debian-13', 'wrappers')}:/usr/bin:/bin`,
    HOME: dir,
    LANG: 'C.UTF-8',
    WINEPREFIX: prefix,
    WINEDEBUG: '-all',
    WINEDLLOVERRIDES: 'mscoree=;mshtml=;winemenubuilder.exe=;winebrowser.exe=',
    DSH_TELEMETRY_DISABLED: '1',
    DEEPSEEK_BASE_URL: `${model.url}/deepseek`,
    NODE_COMPILE_CACHE: onDriveZ(join(cross, 'compile-cache')),
    ...extraEnv,
  }
  const home = `C:\\users\\${userInfo().username}`
  const servers = [registry, model]
  let runs = 0

  const windows = {
    dir,
    env,
    home,
    store: `${home}\\AppData\\Local\\dsh-codex-setup`,
    registry,
    model,

    /** Where a path on drive C is on this machine. */
    file: (path) => join(prefix, 'drive_c', ...path.slice(3).split('\\')),
    has: (path) => fs.existsSync(windows.file(path)),
    read: (path) => fs.readFileSync(windows.file(path), 'utf8'),
    write(path, content) {
      fs.mkdirSync(dirname(windows.file(path)), { recursive: true })
      fs.writeFileSync(windows.file(path), content)
      return path
    },

    /** Output goes to files: Wine's services would hold a pipe open, and Node cannot write to one. */
    start(program, args, options = {}) {
      runs += 1
      const logs = ['out', 'err'].map((name) => join(dir, `${runs}.${name}`))
      const files = logs.map((log) => fs.openSync(log, 'w'))
      const child = spawn('wine', [program, ...args], {
        cwd: windows.file(options.cwd ?? home),
        env: { ...env, ...options.env },
        stdio: ['ignore', ...files],
        timeout: 400_000,
        killSignal: 'SIGKILL',
      })
      files.forEach((file) => fs.closeSync(file))
      const done = once(child, 'exit').then(([code, signal]) => {
        const [stdout, stderr] = logs.map((log) => fs.readFileSync(log, 'utf8'))
        return { code, signal, stdout, stderr }
      })
      return { child, done }
    },
    run: (program, args, options) => windows.start(program, args, options).done,
    setup: (args, options) => windows.run(windowsExecutable, args, options),

    /** A key's values by name; `undefined` if there is no such key. */
    async registryKey(key) {
      const file = join(dir, `${++runs}.reg`)
      if ((await windows.run('reg', ['export', key, onDriveZ(file)])).code !== 0) return undefined
      const [, own] = fs.readFileSync(file, 'utf16le').split('\r\n\r\n')
      const values = [...own.matchAll(/^"(.+?)"=(.*)$/gm)]
      return Object.fromEntries(
        values.map(([, name, value]) => [name, value[0] === '"' ? JSON.parse(value) : value]),
      )
    },

    /** Compiles a program of `programs/` to `path` on this machine. */
    compile(name, path = join(dir, `${name}.exe`)) {
      const source = join(import.meta.dirname, 'programs', `${name}.c`)
      execFileSync('x86_64-w64-mingw32-gcc', ['-municode', source, '-lshlwapi', '-o', path])
      return path
    },

    /** The stand-in App in `folder`, around Node for Windows. */
    createApp(folder) {
      const { executable, resources } = createApp(windows.file(folder), { layout: 'windows' })
      fs.renameSync(executable, join(dirname(executable), 'electron.cjs'))
      windows.compile('app', executable)
      const node = join(resources, 'runtime', 'bin', 'node')
      fs.rmSync(node)
      fs.linkSync(join(cross, 'node', 'node.exe'), `${node}.exe`)
      const real = { cli: onDriveZ(dshScript), pnpm: onDriveZ(pnpmScript) }
      fs.writeFileSync(join(resources, 'runtime', 'real.json'), JSON.stringify(real))
    },

    /** Puts DSH's own Windows build into `folder`, and pnpm on PATH. Returns the command. */
    installDsh(folder) {
      windows.write(`${folder}\\pnpm.cmd`, `@"%~dp0node.exe" "${onDriveZ(pnpmScript)}" %*\r\n`)
      fs.linkSync(join(cross, 'node', 'node.exe'), windows.file(`${folder}\\node.exe`))
      const programs = fs.readdirSync(join(cross, 'dsh')).filter((name) => name.endsWith('.exe'))
      for (const name of programs) {
        fs.linkSync(join(cross, 'dsh', name), windows.file(`${folder}\\${name}`))
      }
      env.WINEPATH = folder
      return `${folder}\\${programs.find((name) => !name.endsWith('-rg.exe'))}`
    },

    /** Has Codex sign in at the imitation of its backend, with a stand-in for the browser. */
    async startBackend() {
      const handler = `"${onDriveZ(windows.compile('browser'))}" "%1"`
      await windows.run('reg', ['delete', 'HKCR\\https\\shell', '/f'])
      succeeded(
        await windows.run('reg', [
          'add',
          'HKCR\\https\\shell\\open\\command',
          '/ve',
          '/d',
          handler,
        ]),
      )
      const backend = await startBackend({
        dir,
        env,
        model,
        codexHome: windows.file(`${home}\\.codex`),
        write: fs.writeFileSync,
        onClose: (close) => servers.push({ close }),
      })
      env.CODEX_CA_CERTIFICATE = onDriveZ(env.CODEX_CA_CERTIFICATE)
      return backend
    },

    /** Serves `next` as a signed release, and gives the variables that lead to it. */
    async publishNext() {
      const folder = fs.mkdtempSync(join(dir, 'releases-'))
      fs.copyFileSync(
        next.executable,
        join(folder, `dsh-codex-setup-${next.version}-win32-x64.exe`),
      )
      const key = fs.readFileSync(join(cross, 'update-key.pem'), 'utf8')
      const signing = ['sign', folder, '--version', next.version]
      succeeded(await dist('manifest', signing, { DSH_CODEX_UPDATE_PRIVATE_KEY: key }))
      const { url, close } = await mirror(folder)
      servers.push({ close })
      return { DSH_CODEX_UPDATE_URL: url }
    },

    /** Ends the programs of this prefix, and no others. */
    shutDown: () => execFileSync('sh', ['-c', 'wineserver --kill; wineserver --wait'], { env }),

    close() {
      windows.shutDown()
      for (const server of servers) server.close()
      fs.rmSync(dir, { recursive: true, force: true, maxRetries: 10 })
    },
  }
  windows.write(`${home}\\.npmrc`, `registry=${registry.url}/\r\nupdate-notifier=false\r\n`)
  windows.write(`${home}\\.codex\\config.toml`, codexConfig(model))
  // Codex makes this file under a lock that Wine cannot release.
  windows.write(`${home}\\.codex\\installation_id`, randomUUID())
  // Without this, Wine stops and starts its services between commands.
  execFileSync('wineserver', ['--persistent=600'], { env, stdio: 'ignore' })
  return windows
}
