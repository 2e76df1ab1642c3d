// Runs a program with mounts of its own, so that tests never change the real /etc or fill a disk.
import { spawnSync } from 'node:child_process'
import { start } from './processes.mjs'

const namespace = process.getuid?.() === 0 ? ['--mount'] : ['--map-root-user', '--mount']

/** For a test's `skip` option. */
export const withoutMounts =
  spawnSync('unshare', [...namespace, 'true']).status === 0 ? false : 'needs mount namespaces'

/** `script` is shell code that mounts things; it sees `value` as `$0`. */
function startMounted(world, script, value, command, options = {}) {
  const args = [...namespace, 'sh', '-ec', `${script}; exec "$@"`, value, ...command]
  return start('unshare', args, {
    cwd: world.workspace,
    ...options,
    env: { ...world.env, ...options.env },
  })
}

/** Starts `command` on a machine where `folder` is `name` inside `parent`. */
function startWithFolder(parent, name, world, folder, command, options) {
  const script = `mkdir -p "$0.parent/${name}"
    mount -t overlay overlay -o "lowerdir=$0.parent:${parent}" ${parent}
    mount --bind "$0" ${parent}/${name}`
  return startMounted(world, script, folder, command, options)
}

export const startWithPolicy = (...args) => startWithFolder('/etc', 'dsh-codex-setup', ...args)
export const startWithMachineCopy = (...args) => startWithFolder('/opt', 'dsh-codex-setup', ...args)
export const startWithManagedCodex = (...args) => startWithFolder('/etc', 'codex', ...args)

/** Starts `command` with `folder` on a disk of `megabytes`. */
export function startOnSmallDisk(world, folder, megabytes, command, options) {
  const script = `mkdir -p "$0"; mount -t tmpfs -o size=${megabytes}m tmpfs "$0"`
  return startMounted(world, script, folder, command, options)
}
