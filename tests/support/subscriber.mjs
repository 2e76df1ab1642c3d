// The set-up of the tests that need a ChatGPT login: DSH's web host on the imitated backend.
import { after, before, beforeEach, describe } from 'node:test'
import { startBackend } from './backend.mjs'
import { codexVersions } from './fixtures.mjs'
import { passOn, say } from './model.mjs'
import { until } from './processes.mjs'
import { startRuntime } from './runtime.mjs'
import { createWorld, defaultModel, otherProvider } from './world.mjs'

export const SESSION = { provider: 'codex-local', model: 'gpt-5.6-sol' }
export const NATIVE = { provider: 'codex-relay', model: 'gpt-5.6-sol' }

/**
 * Runs the tests that `define(host)` declares once for each of `versions`. Each begins signed in to
 * a paid plan, with default settings.
 */
export function asSubscriber(define, { versions = codexVersions, rows = [] } = {}) {
  for (const version of versions) {
    describe(`Codex ${version}`, () => {
      const host = {
        version,
        /** Scripts the conversation's responses. Titles, searches and pictures look after themselves. */
        script(reply) {
          host.world.model.script = (request) =>
            passOn(request) ?? (request.tools.length > 0 ? reply(request) : say('Title'))
        },
        /** The conversation's requests so far. */
        get requests() {
          return host.world.model.requests.filter(
            (request) => request.tools.length > 0 && !passOn(request),
          )
        },
        async session(route = SESSION) {
          const session = await host.web.createSession()
          await host.web.selectModel(session, route)
          return session
        },
        /** Runs a change to a file, and waits until DSH has been told of it. */
        async change(write) {
          const told = () =>
            host.web.notices.filter(({ event }) => event === 'llm/adapters-updated').length
          const earlier = told()
          write()
          await until('DSH to notice', () => told() > earlier)
        },
        configure: (settings) => host.change(() => host.web.configure(settings)),
      }
      let usual
      before(async () => {
        const world = (host.world = await createWorld())
        host.backend = await startBackend(world, { signedIn: true })
        usual = { ...host.backend }
        await world.install('web', '--codex-version', version)
        host.web = await startRuntime(world, {
          rows: [defaultModel(), otherProvider(world), ...rows],
        })
      })
      beforeEach(async () => {
        Object.assign(host.backend, usual, { searches: [], pictures: [], requests: [] })
        host.world.model.requests.length = 0
        host.script(() => say('ok'))
        await host.change(() => {
          host.backend.configureCodex()
          host.backend.signIn()
          host.web.configure({})
        })
      })
      after(() => host.world?.close())
      define(host)
    })
  }
}
