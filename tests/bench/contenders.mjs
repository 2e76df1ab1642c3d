// Both routes and DSH's built-in provider, each in a DSH 0.2 of its own before the imitated backend.
import { startBackend } from '../support/backend.mjs'
import { createWorld, defaultModel } from '../support/world.mjs'

export const PROVIDERS = {
  'Built-in': 'openai-codex',
  Codex: 'codex-local',
  'Codex (native)': 'codex-relay',
}

/** One of the newest that both catalogs have. */
export const MODEL = 'gpt-6-sol'

/** The same for all, so that DSH prunes and compacts each at the same size. */
const CONTEXT_WINDOW = 258_400

/** The plugin is installed for the built-in provider too, for the sake of Codex mode. */
export async function createContender(provider, script) {
  const world = await createWorld({ script })
  const backend = await startBackend(world, { signedIn: true })
  await world.install('web')
  Object.assign(world.env, { ACCESS_TOKEN: backend.accessToken(), NODE_EXTRA_CA_CERTS: backend.ca })
  const models = [{ id: MODEL, contextWindow: CONTEXT_WINDOW }]
  const builtIn = { apiKeyEnv: 'ACCESS_TOKEN', baseURL: `${backend.url}/backend-api`, models }
  world.patchDsh([
    defaultModel(provider, MODEL),
    { id: 'llm-pi-ai', config: { providers: { 'openai-codex': builtIn } } },
  ])
  return Object.assign(world, { backend })
}

/** Runs a turn that must end well, and gives it with its length by DSH's own log. */
export async function runTurn(web, session, text) {
  const turn = await web.prompt(session, text)
  if (turn.end.kind !== 'completed') throw new Error(JSON.stringify(turn.end))
  const at = (wanted) => turn.events.find(({ type }) => type === wanted).time
  return { ...turn, ms: at('turn/end') - at('turn/start') }
}
