// The parts of DSH and of the sidecar's protocol that the host half relies on.
import type { fastChoices } from './fast.js'
import type { Locale } from './language.js'
import type { Models } from './models.js'
import type { LiveSettings } from './settings.js'
import type { Sidecar } from './sidecar.js'
import type { Language } from './words.js'

/** A Cordis context. Services differ between DSH releases, so each use probes for what it needs. */
export interface Context {
  llm: {
    registerAdapter(routes: string[], adapter: object): () => void
    listProviders(): { id: string }[]
    listModels(provider: string): Promise<{ id: string }[]>
  }
  fiber: unknown
  logger: { warn(message: string): void }
  get(service: string): any
  inject(services: string[], start: (ctx: Context) => unknown): unknown
  effect(start: () => () => unknown): unknown
  on(event: string, listener: (...args: any[]) => unknown, options?: object): () => void
  emit(event: string): void
  waterfall(event: string, ...args: unknown[]): Promise<unknown>
}

/** What the features of the host half share. */
export interface Host {
  installation: Installation
  sidecar: Sidecar
  models: Models
  locale: Locale
  /** As they were at boot. Never rejects. */
  settings: Promise<Settings>
  live: LiveSettings
  fast: ReturnType<typeof fastChoices>
  /** What each of Codex's running commands has printed so far, by its call's id. */
  outputs: Map<string, string>
  /** Codex mode's switch. `set` throws if the state cannot be saved. */
  mode?: { enabled(): boolean; set(on: boolean): void }
}

/** What the installer wrote into the bundle, and where that is. */
export interface Installation {
  store: string
  sidecar: string
  codex: string
  /** The bundle's own folder. */
  bundle: string
  /** DSH installed it from a registry, so Codex may still have to be fetched. */
  byName?: boolean
  /** Why there is no sidecar to start. */
  fault?: Failure
}

export interface Settings {
  provider: string
  preset: string
  default: boolean | null
  model: string | null
  search: Reach
  images: Reach
  retryPolicy: RetryPolicy | null
  relay: { enabled: boolean; permissionMode: string }
}

export type Reach = 'codex' | 'all' | 'off'

export interface RetryPolicy {
  mode: 'normal' | 'always'
  maxRetries: number
  retryableCodes: string[]
  backoff: { initialDelayMs: number; maxDelayMs: number; jitterRatio: number }
}

export type RouteKind = 'session' | 'relay'

export interface Lists extends Record<RouteKind, Model[]> {
  isFast: boolean
  canSearch: boolean
  canDraw: boolean
}

export interface Model {
  id: string
  name: string
  description: string
  isDefault: boolean
  hidden: boolean
  contextWindow: number | null
  acceptsImages: boolean
  efforts: { id: string; description: string }[]
  defaultEffort: string | null
  fastTier: string | null
}

export interface Route {
  provider: string
  model: string
  reasoningEffort?: string
}

export interface Agent {
  id: string
  ctx: Context
  options: Partial<Route>
  status: string
  /** On DSH after 0.2.1-alpha.4. */
  model?: { select(route: Route): void }
  session: Session
  steer(message: Message & { id: string }): void
}

/** What the native route remembers between the steps of one DSH turn. */
export interface Turn {
  /** The last step left a Codex turn running. */
  continues: boolean
  language: Language
  rulesAllowed?: boolean
  /** How often Codex has repeated a request by itself in this step. */
  retries: number
  withdrawTools?: () => void
}

export interface ToolCall {
  name: string
  callId: string
  agent: Agent
  signal: AbortSignal
}

export interface Session {
  id: string
  header: { version: number; cwd?: string; origin?: string; parentSession?: string }
  requestHeader(): { config: Route } | undefined
  /** On DSH 0.1. */
  events?: readonly SessionEvent[]
  append(type: string, data: object): unknown
}

export interface SessionEvent {
  type: string
  data: any
}

export type Chunk =
  | { type: 'block-start'; index: number; blockType: string }
  | { type: 'text-delta' | 'reasoning-delta'; index: number; text: string }
  | { type: 'tool-call-delta'; index: number; name?: string; argumentsDelta: string }
  | { type: 'block-end'; index: number; block: Block }
  | { type: 'usage' }
  | { type: 'finish'; reason: { kind: string }; replayState?: { response: any; blocks?: object[] } }

export interface Failure {
  code: string
  message: string
  translations?: Record<string, string>
  status?: number
  providerRetryAfterMs?: number
}

export interface LlmRequest {
  provider: string
  model: string
  reasoningEffort?: string
  system?: string
  messages: readonly Message[]
  tools?: readonly { name: string }[]
  sessionId?: string
  purpose?: string
  signal?: AbortSignal
}

export interface Message {
  id?: string
  role: 'system' | 'developer' | 'user' | 'assistant' | 'tool'
  content: readonly Block[]
  source?: {
    kind: string
    form?: string
    changes?: { path: string }[]
    replayState?: { response: any }
  }
  toolCallId?: string
  isError?: boolean
}

export interface Attachment {
  name?: string
  mediaType: string
  width: number
  height: number
}

export interface Block {
  type: string
  text?: string
  attachment?: Attachment
  offloaded?: boolean
  toolCallId?: string
  isError?: boolean
  content?: readonly Block[]
}
