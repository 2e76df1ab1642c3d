// The parts of React and of DSH's page that the client half uses, and what its host half sends.

type Child = Rendered | string | number | boolean | null | undefined | Child[]
interface Rendered {
  readonly type: unknown
}
type Component<Props> = (props: Props & { children?: Child }) => Child
interface ReactContext<Value> {
  Provider: Component<{ value: Value }>
}
interface TagProps {
  onClick?: (event: Event) => void
  onKeyDown?: (event: KeyboardEvent) => void
  [attribute: string]: unknown
}

declare module 'react' {
  export const Fragment: Component<object>
  export function createElement(tag: string, props: TagProps | null, ...children: Child[]): Rendered
  export function createElement<Props>(
    component: (props: Props) => Child,
    props: NoInfer<Omit<Props, 'children'> & { key?: string | number }> | null,
    ...children: Child[]
  ): Rendered
  export function createContext<Value>(): ReactContext<Value>
  export function useContext<Value>(context: ReactContext<Value>): Value
  export function useEffect(effect: () => void | (() => void), inputs: unknown[]): void
  export function useLayoutEffect(effect: () => void | (() => void), inputs: unknown[]): void
  export function useMemo<Value>(compute: () => Value, inputs: unknown[]): Value
  export function useRef<Value>(initial: Value): { current: Value }
  export function useState<Value>(initial: Value): [Value, (next: Value) => void]
  export function useSyncExternalStore<Value>(
    subscribe: Observable<Value>['subscribe'],
    read: () => Value,
  ): Value
}
declare module 'react-dom' {
  export function createPortal(child: Child, container: Element): Rendered
}
declare module '@deepseek-ai/dsh-client-ui-primitives' {
  export const Button: Component<
    TagProps & { variant?: 'primary' | 'ghost' | 'outline'; size?: 'md' | 'sm' }
  >
  export const DisclosureRow: Component<TagProps & { onToggle(): void }>
  export const Tag: Component<{ tone: 'neutral'; className: string }>
  export const TerminalBlock: Component<TagProps & { command: string; labels: object }>
  export const DiffBlock: Component<{ diffs: FileDiff[]; maxLines: number; labels: object }>
  export function diffTotals(diffs: FileDiff[]): { added: number; removed: number }
  export const Pill: Component<{ className?: string }>
  export const StateDot: Component<{ state: 'done' | 'warning' | 'ongoing' | 'error' }>
  export const Menu: Component<{
    open: boolean
    anchor: Child
    items: { id: string; label: string }[]
    selectedId: string
    align: 'start' | 'end'
    dense: boolean
    onSelect(id: string): void
    onClose(): void
  }>
}

interface Observable<Value> {
  subscribe(listener: () => void): () => void
  getSnapshot(): Value
}
interface Route {
  provider: string
  model: string
}
type Outcome<Value> = { ok: true; value: Value } | { ok: false; error: { message: string } }
interface ModelDirectory {
  store: Observable<{ current: Route | null }>
  load(): Promise<unknown>
}
interface SlotOptions {
  name: string
  locale: string
  id?: string
  key?: string
  order?: number
  priority?: number
  label?: () => string
}
interface SessionEvent {
  seq: number
  type: string
  surfaceOp?: unknown
  data: any
}
interface NodeDefinition<State> {
  kind: string
  target?: 'chat'
  match(event: SessionEvent): { id: string; role: 'start' | 'update' } | null
  start(context: unknown, match: { event: SessionEvent }): State
  update(context: { state: State }, match: { event: SessionEvent }): State
  buildLocationData?(
    context: { state?: State },
    scope: string,
    previous?: { value: unknown },
  ): object | null
  buildViewNode?(context: {
    key: string
    id: string
    state?: State
    start?: { location: object }
  }): object | null
}
interface OptionalServices {
  remote: { $on(event: string, listener: () => void): () => void }
  uiConversation: { events: { register<State>(definition: NodeDefinition<State>): void } }
}
interface ClientContext {
  get(name: 'modelDirectories'): { directoryFor(sessionId: string): ModelDirectory } | undefined
  get(name: 'pluginNavigation'): { openBundle(name: string): void } | undefined
  inject<Name extends keyof OptionalServices>(
    services: [Name],
    start: (scope: ClientContext & Pick<OptionalServices, Name>) => void,
  ): void
  on(event: string, listener: () => void): () => void
  effect(start: () => () => void): void
  slots: {
    entries(name: string): { locale?: string; component(props: object): Child }[]
    inject(name: string, whileDeclared: () => () => void): () => void
    register<Props>(options: SlotOptions, component: (props: Props) => Child): () => void
  }
  locale: {
    register(namespace: string, dictionaries: Record<string, Record<string, string>>): () => void
    bind(namespace: string): Translate
    getLocale(): { active: string }
  }
  connection: {
    rpc: { call(channel: string, endpoint: string, payload: object): Promise<Outcome<Reply>> }
    /** DSH 0.1 only. */
    api?: {
      sessions: {
        models(request: { sessionId: string }): Promise<{ result: Outcome<{ current: Route }> }>
      }
    }
  }
}
interface SessionProps {
  sessionId: string
  session: { blank: boolean; running: boolean }
  useSession<Value>(select: (session: { subagent?: object | null }) => Value): Value
  useProjection(key: 'modelSelection'): { next: Route | null } | undefined
}

interface ImageReference {
  attachmentId: string
  name?: string
  width: number
  height: number
}
interface NodeProps<Data> {
  node: { data: Data }
  loadImage(image: ImageReference): Promise<string>
  renderFactorySlot(name: string, props: object): Child
}
interface FileEdit {
  kind: 'add' | 'delete' | 'update'
  path: string
  to?: string
  diff: string
}
interface FileDiff {
  path: string
  oldText: string | null
  newText: string
}
interface TailProps {
  turn: { data: { get(key: string): FileEdit[] | undefined } }
  openFile(path: string): void
}
interface ApprovalProps {
  callId: string
  useChat<Value>(
    select: (chat: {
      nodes: { values(): Iterable<{ data?: { root?: ToolProps['block'] } }> }
    }) => Value,
  ): Value
}
interface ToolProps {
  callId: string
  toolName: string
  openFile(path: string): void
  block: {
    callId?: string
    meta?: { codexImage?: { prompt: string } }
    argsRaw?: string
    call?: { argsRaw?: string }
    isError?: boolean
    content?: { text?: string }[]
  }
  phase: 'preparing' | 'start' | 'result'
}

type Word = keyof (typeof import('../built/page-words.json'))['en']
type Translate = (word: Word, holes?: Record<string, string | number>) => string
interface Page {
  ctx: ClientContext
  data: ReturnType<typeof import('./data.js').createData>
  t: Translate
}

type SessionType = 'default' | 'session' | 'relay'
interface Failure {
  message: string
  translations?: Record<string, string>
}
interface Reply {
  value?: unknown
  failure?: Failure
}
interface Loaded<Value> {
  value?: Value
  failure?: Failure
}
interface Resource<Value> extends Observable<Loaded<Value>> {
  load(params?: object): Promise<void>
  /** Loads, if a view shows it. */
  refresh(): void
  /** Loads, unless the value is known to be recent enough. */
  freshen(): void
  set(value: Value): void
}
interface PluginState {
  providers: { session: string; relay: string | null }
  defaultRoute?: Route
  /** `null` if Codex mode could not start. */
  mode: boolean | null
  byName: boolean
}
type CodexFetch =
  | { state: 'ready' }
  | { state: 'fetching'; done: number; total: number }
  | { state: 'failed'; failure: Failure }
interface Account {
  identity:
    | { kind: 'signed-out' | 'expired' | 'api-key' | 'provider' }
    | { kind: 'chatgpt'; email: string | null; planName: string }
  quota: QuotaWindow[]
  credits: { unlimited: boolean; balance: string | null } | null
  spendLimit: {
    used: string
    limit: string
    unit: string | null
    remainingPercent: number
    resetsAt: number
  } | null
  stop: 'spend-limit' | 'barred' | null
  quotaFailure: Failure | null
  login: { url: string; userCode: string | null } | null
  loginFailure: Failure | null
}
interface Roster {
  accounts: { name: string; inUse: boolean; shared: boolean }[]
  locked: boolean
}
interface QuotaWindow {
  /** The name of a bucket other than the general one, and its model. */
  bucket?: string
  model?: string
  usedPercent: number
  windowDurationMins: number | null
  /** Seconds since 1970. */
  resetsAt: number | null
}
interface Model {
  id: string
  name: string
  fast: boolean
  contextWindow: number | null
}
type SettingValue = string | number | boolean | null
interface PageSettings {
  values: Record<string, SettingValue>
  locked: string[]
  login: { method: 'chatgpt' | 'api' | null; workspace: string | null }
}
interface Health {
  store: { path: string; bytes: number }
  versions: { setup: string; codex: string | null }
  checks: { id: 'bundle' | 'sidecar' | 'settings' | 'codex' | 'login'; failure: Failure | null }[]
}
interface Update {
  /** Whether this build can update itself, and may. */
  enabled: boolean
  managed: boolean
  offer: { version: string | null; codex: string | null } | null
  /** A version that needs a restart of DSH. */
  installed: string | null
  lastFailure: Failure | null
}
interface Replies {
  state: PluginState
  route: Route
  output: string
  'mode.set': PluginState
  fast: { own: boolean | null; usual: boolean }
  codex: CodexFetch
  account: Account
  accounts: Roster
  'login.start': Account
  'login.cancel': Account
  logout: Account
  models: Model[]
  'models.refresh': Model[]
  settings: PageSettings
  'settings.set': PageSettings
  health: Health
  report: string
  'update.status': Update
  'update.check': Update
  'update.apply': Update
}
