// Codex's browser login returns to one fixed port, and a new login cancels whichever holds it.
import { createServer } from 'node:net'
import { until } from './processes.mjs'

const LOGIN_PORT = 1455
/** Listening here is the lock, which a killed test cannot leave behind. */
const LOCK_PORT = 21_455

function listen(port) {
  return new Promise((resolve) => {
    const server = createServer().on('error', () => resolve(undefined))
    server.listen(port, '127.0.0.1', () => resolve(server))
  })
}

/** Waits until no other login is under way, and keeps other tests out until test `t` ends. */
export async function holdLoginPort(t) {
  const lock = await until('the other login tests', () => listen(LOCK_PORT))
  t.after(() => lock.close())
  const free = await until('the login port', () => listen(LOGIN_PORT))
  await new Promise((resolve) => free.close(resolve))
}
