// The stand-in App's executable: Electron in its Node mode, which can run a script in `app.asar`.
const { readFileSync } = require('node:fs')
const { dirname } = require('node:path')

const [flag, path = '', ...words] = process.argv.slice(2)
if (process.env.ELECTRON_RUN_AS_NODE !== '1' || flag !== '--expose-internals') {
  throw new Error('this would have opened the App')
}
const [archivePath, inside] = path.split(/(?<=app\.asar)[/\\]/)
const archive = readFileSync(archivePath)
const index = JSON.parse(archive.subarray(16, 16 + archive.readUInt32LE(12)))
const { offset, size } = inside.split(/[/\\]/).reduce((entry, name) => entry.files[name], index)
const start = 8 + archive.readUInt32LE(4) + Number(offset)
const script = archive.subarray(start, start + size).toString()
process.argv = [process.argv[0], path, ...words]
process.resourcesPath = dirname(archivePath)
new Function('require', script)(require)
