// Running, finding and waiting for processes, always with a deadline.
import { execFileSync, spawn } from 'node:child_process'
import { setTimeout as sleep } from 'node:timers/promises'
import { patienceMs } from './fixtures.mjs'

/**
 * Starts a program. `done` gives `{code, signal, stdout, stderr}`; `output` grows meanwhile.
 * With `input: null`, its stdin stays open.
 */
export function start(program, args, { input, timeout = 180_000, ...options } = {}) {
  const child = spawn(program, args, { timeout, killSignal: 'SIGKILL', ...options })
  const output = { stdout: '', stderr: '' }
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => (output[name] += text))
  }
  child.stdin.on('error', () => {})
  if (input !== null) child.stdin.end(input)
  const done = new Promise((resolve, reject) => {
    child.on('error', reject)
    child.on('close', (code, signal) => resolve({ code, signal, ...output }))
  })
  return { child, output, done }
}

export function run(program, args, options) {
  return start(program, args, options).done
}

/** Passes on the result of a run that succeeded; otherwise throws with all that it printed. */
export function succeeded(result) {
  if (result.code === 0) return result
  throw new Error(`exit ${result.code ?? result.signal}\n${result.stdout}\n${result.stderr}`)
}

/** Polls until `check` gives something truthy, and returns that. */
export async function until(what, check, timeout = patienceMs) {
  const deadline = Date.now() + timeout
  for (;;) {
    const value = await check()
    if (value) return value
    if (Date.now() > deadline) throw new Error(`timed out waiting for ${what}`)
    await sleep(50)
  }
}

function liveProcesses() {
  const table = execFileSync('ps', ['-Aww', '-o', 'pid=,ppid=,stat=,args='], { encoding: 'utf8' })
  return [...table.matchAll(/^ *(\d+) +(\d+) (\S+) +(.*)$/gm)]
    .filter(([, , , state]) => !state.startsWith('Z'))
    .map(([, pid, parent, , command]) => ({ pid: Number(pid), parent: Number(parent), command }))
}

/** Every live process below `pid`, as `{pid, parent, command}`. */
export function descendants(pid, all = liveProcesses()) {
  return all
    .filter(({ parent }) => parent === pid)
    .flatMap((child) => [child, ...descendants(child.pid, all)])
}

/** Those of `processes` that still run. */
export function survivors(processes) {
  const live = new Set(liveProcesses().map(({ pid }) => pid))
  return processes.filter(({ pid }) => live.has(pid))
}
