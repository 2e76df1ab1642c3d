// A real system keyring of the world's own: GNOME's, on a private session bus.
import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { run, start, until } from './processes.mjs'

/** For a test's `skip` option. */
export const withoutKeyring = spawnSync('gnome-keyring-daemon', ['--version']).error
  ? 'needs gnome-keyring and dbus'
  : false

/** Call it before starting anything that is to use the keyring, since it adds to `world.env`. */
export async function startKeyring(world) {
  const address = `unix:path=${join(world.dir, 'bus')}`
  const env = Object.assign(world.env, { DBUS_SESSION_BUS_ADDRESS: address })
  function serve(program, args, input) {
    const { child, output } = start(program, args, { env, input, timeout: 900_000 })
    world.onClose(() => child.kill())
    return output
  }
  const bus = serve('dbus-daemon', ['--session', '--print-address', `--address=${address}`])
  await until('the bus', () => bus.stdout)
  serve('gnome-keyring-daemon', ['--foreground', '--unlock', '--components=secrets'], 'password')
  const names = [
    '--print-reply',
    '--dest=org.freedesktop.DBus',
    '/',
    'org.freedesktop.DBus.ListNames',
  ]
  await until('the keyring', async () =>
    (await run('dbus-send', names, { env })).stdout.includes('secrets'),
  )
}
