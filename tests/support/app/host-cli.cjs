// The stand-in App's host CLI: DSH's own, allowed to manage `desktop`, with the App's pnpm.
const { readFileSync } = require('node:fs')
const { delimiter, join } = require('node:path')
const { pathToFileURL } = require('node:url')

const runtime = join(process.resourcesPath, 'runtime')
const { cli, pnpm } = JSON.parse(readFileSync(join(runtime, 'real.json'), 'utf8'))
const packageManager = {
  command: process.execPath,
  args: [pnpm],
  env: { PATH: join(runtime, 'bin') + delimiter + process.env.PATH },
}
import(pathToFileURL(cli).href).then(({ runCli }) =>
  runCli({ manageDesktopProfile: true, packageManager }),
)
