// A stand-in for the DeepSeek Harness App, which has no Linux build: its real folder layout and a
// real `app.asar`, around Node and the real DSH 0.2.
import { chmodSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { dshScript, dshVersion, pnpmScript } from './fixtures.mjs'

export const hostCliPath = 'dsh/node_modules/@deepseek-ai/dsh-desktop-host/lib/cli.js'
const hostPath = 'dsh/node_modules/@deepseek-ai/dsh-desktop-host/lib/index.js'

/** Electron's archive format, from `{path: text}`. */
export function packAsar(files) {
  const index = { files: {} }
  let offset = 0
  for (const [path, text] of Object.entries(files)) {
    const entry = path
      .split('/')
      .reduce((folder, name) => ((folder.files ??= {})[name] ??= {}), index)
    Object.assign(entry, { size: Buffer.byteLength(text), offset: String(offset) })
    offset += entry.size
  }
  const json = Buffer.from(JSON.stringify(index))
  const padded = Math.ceil(json.length / 4) * 4
  const header = Buffer.alloc(16 + padded)
  ;[4, padded + 8, padded + 4, json.length].forEach((value, at) =>
    header.writeUInt32LE(value, at * 4),
  )
  json.copy(header, 16)
  return Buffer.concat([header, ...Object.values(files).map((text) => Buffer.from(text))])
}

/** `layout` is `mac` or `windows`. Without `plainVersion` only the archive tells the version. */
export function createApp(root, options = {}) {
  const { layout = 'mac', name = 'DeepSeek Harness', version = dshVersion } = options
  const { script = hostCliPath, plainVersion = true } = options
  const mac = layout === 'mac'
  const executable = mac ? join(root, 'Contents', 'MacOS', name) : join(root, `${name}.exe`)
  const resources = join(root, mac ? 'Contents/Resources' : 'resources')
  const runtime = join(resources, 'runtime')
  const launcher = join(runtime, 'cli', 'bin', mac ? 'dsh' : 'dsh.cmd')
  const source = (file) => readFileSync(new URL(`app/${file}`, import.meta.url), 'utf8')
  function write(path, content) {
    mkdirSync(dirname(path), { recursive: true })
    writeFileSync(path, content)
    chmodSync(path, 0o755)
  }

  write(
    executable,
    `#!/usr/bin/env -S "${process.execPath}" --expose-internals --\n${source('electron.cjs')}`,
  )
  write(launcher, '#!/bin/sh\necho "the launcher needs a shell, so it is never run" >&2\nexit 1\n')
  write(
    join(resources, 'app.asar'),
    packAsar({
      'package.json': JSON.stringify({ version, dshDesktopAppId: 'com.deepseek.dsh' }),
      'dsh/desktop-runtime.json': JSON.stringify({ release: { version }, files: [] }),
      [script]: source('host-cli.cjs'),
      [hostPath]: source('host.cjs'),
    }),
  )
  if (plainVersion) {
    write(
      join(runtime, 'primary-runtime', 'runtime.json'),
      JSON.stringify({ desktopVersion: version }),
    )
  }
  mkdirSync(join(runtime, 'bin'))
  symlinkSync(process.execPath, join(runtime, 'bin', 'node'))
  writeFileSync(join(runtime, 'real.json'), JSON.stringify({ cli: dshScript, pnpm: pnpmScript }))
  return { root, executable, launcher, resources, host: join(resources, 'app.asar', hostPath) }
}
