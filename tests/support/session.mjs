// The set-up that the tests of the session route share.
import { after, before, beforeEach, describe } from 'node:test'
import { codexVersions } from './fixtures.mjs'
import { say } from './model.mjs'
import { survivors, until } from './processes.mjs'
import { startRuntime } from './runtime.mjs'
import { createWorld, defaultModel } from './world.mjs'

/**
 * Runs the tests that `define(host)` declares once for each pinned Codex. While they run, `host`
 * has `world`, `model` and `runtime`, and each test begins with default settings.
 */
export function onEachCodex(define, versions = codexVersions) {
  for (const version of versions) {
    describe(`Codex ${version}`, () => {
      const host = {
        version,
        /** Scripts the model's next responses, one each; after them it says "ok". */
        replies: (...replies) => void (host.model.script = () => replies.shift() ?? say('ok')),
        /** The model's latest request. */
        get seen() {
          return host.model.requests.at(-1)
        },
      }
      before(async () => {
        host.world = await createWorld()
        host.model = host.world.model
        await host.world.install('web', '--codex-version', version)
        host.runtime = await startRuntime(host.world, { rows: [defaultModel()] })
      })
      beforeEach(() => {
        host.replies()
        host.model.requests.length = 0
        host.runtime.configure({})
        host.world.configureCodex()
      })
      after(() => host.world?.close())
      define(host)
    })
  }
}

/** Kills processes that the test started, and waits until they are gone. */
export async function kill(processes) {
  for (const { pid } of survivors(processes)) process.kill(pid, 'SIGKILL')
  await until('killed processes to end', () => survivors(processes).length === 0)
}

/** What the model was shown, without the ids that Codex makes up for its own input. */
export function historyOf(request) {
  const isModelOutput = ({ role, type }) =>
    role === 'assistant' || ['reasoning', 'function_call'].includes(type)
  return request.history.map(({ id, ...item }) => {
    // Codex stamps each item with its turn and time.
    delete item.internal_chat_message_metadata_passthrough
    return isModelOutput(item) ? { id, ...item } : item
  })
}
