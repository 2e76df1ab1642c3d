// The sidecar's wire format: one JSON object a line.

/**
 * JSON writes a lone surrogate as an escape, which no UTF-8 text can hold. Tool output that was
 * cut in the middle of an emoji has them.
 * @param {object} frame
 */
export function encode(frame) {
  const json = JSON.stringify(frame)
  if (!json.includes('\\ud')) return `${json}\n`
  return `${json.replace(/\\\\|\\ud[89a-f]../g, (found) => (found === '\\\\' ? found : '\ufffd'))}\n`
}

/**
 * Calls `receive` with each line. Not `readline`, which also splits at U+2028.
 * @param {import('node:stream').Readable} pipe
 * @param {(line: string) => void} receive
 */
export function readLines(pipe, receive) {
  let partial = ''
  pipe.setEncoding('utf8').on('data', (/** @type {string} */ text) => {
    const lines = text.split('\n')
    lines[0] = partial + lines[0]
    partial = lines.pop() ?? ''
    for (const line of lines) receive(line)
  })
}
