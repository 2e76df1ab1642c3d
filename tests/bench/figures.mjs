// Reading figures off Linux processes, and printing them.
import { readdirSync, readFileSync } from 'node:fs'

export const quantile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.floor(values.length * share)]
export const median = (values) => quantile(values, 0.5)
export const sum = (values) => values.reduce((total, value) => total + value, 0)

/** Milliseconds that `action` took. */
export async function timed(action) {
  const start = performance.now()
  await action()
  return performance.now() - start
}

function statusMegabytes(pid, field) {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8')
  return Number(new RegExp(`${field}:\\s+(\\d+)`).exec(status)[1]) / 1024
}

/** Memory that is the process's own: no mapped executable or library. */
export const privateMegabytes = ({ pid }) => statusMegabytes(pid, 'RssAnon')
export const residentMegabytes = ({ pid }) => statusMegabytes(pid, 'VmRSS')
export const peakMegabytes = ({ pid }) => statusMegabytes(pid, 'VmHWM')
export const descriptors = ({ pid }) => readdirSync(`/proc/${pid}/fd`).length

/** Processor time of the process's live threads, in milliseconds. */
export function cpuMs({ pid }) {
  const nanoseconds = (task) =>
    parseInt(readFileSync(`/proc/${pid}/task/${task}/schedstat`, 'utf8'))
  return sum(readdirSync(`/proc/${pid}/task`).map(nanoseconds)) / 1e6
}

export const round = (value) => (Math.abs(value) >= 10 ? value.toFixed(0) : value.toPrecision(2))

/** Prints a Markdown table. */
export function printTable(head, rows) {
  const line = (cells) => `| ${cells.join(' | ')} |`
  console.log(['', line(head), line(head.map(() => '---')), ...rows.map(line)].join('\n'))
}
