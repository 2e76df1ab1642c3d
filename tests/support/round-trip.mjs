// The main job as a model does it, on whichever route asks: run a command, and repeat its output.
import { call, passOn, say, think } from './model.mjs'

/** Gives a script for the model. `options` are more arguments for Codex's own tool. */
export function runAndRepeat(command, options) {
  return ({ tools, toolResult }) => {
    if (tools.length === 0) return say('A random value')
    if (toolResult !== undefined) return say(`The command printed: ${printed(toolResult)}`)
    const run = tools.some(({ name }) => name === 'bash')
      ? call('bash', { command, description: 'Print a random value' })
      : call('exec_command', { cmd: command, ...options }, { namespace: undefined })
    return [think('A shell can do this.'), run]
  }
}

/** A script for `doctor --live`, which asks for a token and then for a search. */
export const readToken =
  (word = (token) => `It is ${token}`) =>
  (request) =>
    passOn(request) ?? (request.toolResult ? say(word(request.toolResult)) : call('read_token'))

/** Codex puts a heading before a command's output, and inside `exec` wraps it in JSON. */
function printed(result) {
  const output = result.split('Output:\n').at(-1).trim()
  return output.startsWith('{') ? JSON.parse(output).output.trim() : output
}

/** Prints 24 hex digits, and leaves them in the file `value`. */
export const RANDOM_VALUE = 'od -An -N12 -tx1 /dev/urandom | tr -d " \\n" | tee value'
