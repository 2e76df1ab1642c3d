// The peer plugin, installed from the registry in the user's npm settings.
import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { descendants, until } from '../support/processes.mjs'
import { kill } from '../support/session.mjs'

export const peer = 'dsh-llm-codex-app-server'
export const peerCodex = '0.147.0'

/** Points the world's npm settings at the real registry, with the user's proxy and certificates. */
export function useRealRegistry(world) {
  const registry = execFileSync('npm', ['config', 'get', 'registry'], { encoding: 'utf8' }).trim()
  world.write(join(world.home, '.npmrc'), `registry=${registry}\nupdate-notifier=false\n`)
  const isNetworkSetting = ([name]) => /_proxy$|^ssl_cert_|^node_extra_ca_certs$/i.test(name)
  Object.assign(world.env, Object.fromEntries(Object.entries(process.env).filter(isNetworkSetting)))
}

/** Gives the milliseconds until pnpm prints "Done", after which it may never exit. */
export async function installPeer(world) {
  const start = performance.now()
  const adding = world.startDsh(['plugin', '--profile', 'web', 'add', `${peer}@0.1.20`])
  await until('pnpm to finish', () => /^Done in/m.test(adding.output.stdout), 170_000)
  const took = performance.now() - start
  await kill([...descendants(adding.child.pid), adding.child])
  const file = join(world.dshHome, 'profiles', 'web', 'package.json')
  const manifest = JSON.parse(readFileSync(file, 'utf8'))
  manifest.dsh.profile.bundles = [...new Set([...manifest.dsh.profile.bundles, peer])]
  world.write(file, JSON.stringify(manifest))
  return took
}
