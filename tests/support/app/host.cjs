// The stand-in App's host: boots the real `desktop` profile, and prints the address of its page.
const { readFileSync } = require('node:fs')
const { createRequire } = require('node:module')
const { dirname, join } = require('node:path')
const { pathToFileURL } = require('node:url')

const { cli } = JSON.parse(readFileSync(join(process.resourcesPath, 'runtime', 'real.json')))
const load = (path) => import(pathToFileURL(path).href)

async function main(folder, ...patchFiles) {
  const boot = await load(createRequire(cli).resolve('@deepseek-ai/dsh-app-boot'))
  const { runProfile } = await load(join(dirname(cli), 'profile-boot.js'))
  const installAnchor = join(cli, '..', '..', 'package.json')
  boot.initProfile(folder, boot.PROFILE_TEMPLATES.web.bundles)
  const profile = boot.loadProfileDirectory('dsh', folder, installAnchor)
  const { ctx } = await runProfile({
    environment: boot.loadLayeredEnv('dsh'),
    profile: 'desktop',
    resolvedProfile: { profile, installAnchor },
    patchFiles,
    args: ['--no-open', '--port', '0'],
  })
  console.log(ctx.connection.authenticatedUrl(`http://127.0.0.1:${ctx.webServer.port}`))
}

main(...process.argv.slice(2))
