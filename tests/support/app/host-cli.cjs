// The stand-in App's host CLI: the real 0.1 CLI, with the rules that 0.2 adds to `plugin`.
const fs = require('node:fs')
const { createRequire } = require('node:module')
const { delimiter, join } = require('node:path')

const runtime = join(process.resourcesPath, 'runtime')
const cli = fs.realpathSync(fs.readFileSync(join(runtime, 'real-cli.txt'), 'utf8'))
const [, , name, verb] = process.argv.slice(2)
const folder = join(process.env.DSH_HOME, 'profiles', name)
const path = join(folder, 'package.json')
const read = () => JSON.parse(fs.readFileSync(path, 'utf8'))

if (name === 'desktop' && !fs.existsSync(path)) {
  console.error('dsh: Open DeepSeek Harness Desktop once')
  process.exit(1)
}
const boot = createRequire(cli)('@deepseek-ai/dsh-app-boot')
boot.initProfile(folder, boot.PROFILE_TEMPLATES[name] ?? boot.DEFAULT_PROFILE_BUNDLES)
if (verb === 'version-exemptions') process.exit(0)

// It fails rather than waits, so that a caller which still holds the lock shows at once.
fs.writeFileSync(`${path}.lock`, `${process.pid}\n`, { flag: 'wx' })
const before = read()
process.on('exit', () => {
  // Only a dependency that is new gets selected.
  const after = read()
  const { profile } = after.dsh
  profile.bundles = profile.bundles.filter(
    (bundle) => before.dsh.profile.bundles.includes(bundle) || !before.dependencies?.[bundle],
  )
  boot.writeProfileManifest(folder, after)
  fs.rmSync(`${path}.lock`)
})
process.env.PATH = join(runtime, 'bin') + delimiter + process.env.PATH
process.argv[1] = cli
import(require('node:url').pathToFileURL(cli).href)
