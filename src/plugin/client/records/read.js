// What a logged call and its result say. Calls of these names may be another plugin's, or cut short.

/** @type {Record<string, Word>} The statuses that the sidecar writes in brackets. */
const STATUSES = {
  'still running': 'status-background',
  ended: 'status-ended',
  failed: 'status-failed',
  declined: 'status-declined',
  'denied by the reviewer': 'status-denied',
  'result unknown': 'status-unknown',
  stopped: 'status-stopped',
}

/**
 * @param {ToolProps['block']} block
 * @returns {Record<string, any>}
 */
export function argumentsOf({ call, argsRaw }) {
  try {
    return Object(JSON.parse(call?.argsRaw ?? argsRaw ?? ''))
  } catch {
    return {}
  }
}

/**
 * A failure begins with its status, and any other result ends with it.
 * @param {ToolProps['block']} block
 * @returns {{body: string, exitCode?: number, status?: Word}}
 */
export function resultOf({ content = [], isError }) {
  const text = content.map((part) => part.text ?? '').join('')
  const found = (isError ? /^(?:Error: )?\[([a-z ]+)\] ?/ : /(?:^|\n)\[([a-z :\d]+)\]$/).exec(text)
  const mark = found?.[1] ?? ''
  const code = /^exit code: (\d+)$/.exec(mark)?.[1]
  if (!found || !(code || mark === 'done' || Object.hasOwn(STATUSES, mark))) {
    return { body: text, status: isError ? 'status-failed' : undefined }
  }
  const body = isError ? text.slice(found[0].length) : text.slice(0, found.index)
  return code ? { body, exitCode: Number(code) } : { body, status: STATUSES[mark] }
}

/**
 * One file's change, as DSH's diff card takes it: the text of each hunk before and after.
 * @param {FileEdit} edit
 * @returns {FileDiff[]}
 */
export function diffsOf({ kind, path, to, diff }) {
  if (kind === 'add') return [{ path, oldText: null, newText: diff }]
  if (kind === 'delete') return [{ path, oldText: diff, newText: '' }]
  /** @type {(hunk: string, sign: string) => string} */
  const side = (hunk, sign) =>
    hunk
      .split('\n')
      .filter((line) => line[0] === ' ' || line[0] === sign)
      .map((line) => `${line.slice(1)}\n`)
      .join('')
  const [, ...hunks] = `\n${diff}`.split(/\n@@ [^\n]*/)
  return hunks.map((hunk) => ({
    path: to ?? path,
    oldText: side(hunk, '-'),
    newText: side(hunk, '+'),
  }))
}
