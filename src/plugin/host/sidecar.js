// The sidecar process: started on demand, and again after it has died.
import { spawn } from 'node:child_process'
import { EventEmitter } from 'node:events'
import { FailureError, ownFailure } from './failure.js'
import { encode, readLines } from './frames.js'

/** @import { ChildProcessByStdio } from 'node:child_process' */
/** @import { Readable, Writable } from 'node:stream' */
/** @import { Failure, Installation } from './types.js' */

/**
 * @typedef {ChildProcessByStdio<Writable, Readable, null>} Child
 * @typedef {Record<string, (params: any, over: AbortSignal) => unknown>} Answers
 * @typedef {{signal?: AbortSignal, answers?: Answers}} RequestOptions
 * @typedef {object} Pending
 * @property {Answers} answers
 * @property {unknown[]} chunks
 * @property {number} unreadBytes
 * @property {{result?: unknown, error?: Failure}} [outcome]
 * @property {() => void} wake
 * @property {AbortController} [over] Tells those who answer that the request has ended.
 */

const PROTOCOL = 1

/** A request whose reader is this far behind fails, so that the others need not wait for it. */
const UNREAD_LIMIT = 128 * 2 ** 20

/** The sidecar ends Codex by itself, so DSH's exit need not wait longer than this. */
const EXIT_PATIENCE_MS = 500

const STOPPED = ownFailure('CODEX_STOPPED', 'plugin-stopped')

/** Emits what the sidecar announces, such as `models`, and `lost` when it has gone. */
export class Sidecar extends EventEmitter {
  /** @type {Child | undefined} */
  #child
  /** @type {Map<number, Pending>} */
  #pending = new Map()
  /** Never reset, so that an id from before a restart cannot name a later request. */
  #lastId = 0
  #closed = false
  #installation
  #config
  #environment

  /**
   * @param {Installation} installation
   * @param {unknown} config The `config` of our row.
   * @param {() => NodeJS.ProcessEnv} environment
   */
  constructor(installation, config, environment) {
    super()
    this.#installation = installation
    this.#config = config ?? null
    this.#environment = environment
  }

  /**
   * A request with one result. It rejects with a `FailureError`.
   * @param {string} method
   * @param {object} [params]
   * @param {RequestOptions} [options]
   * @returns {Promise<any>}
   */
  async call(method, params, options) {
    const { chunks } = this.request(method, params, options)
    for (;;) {
      const { done, value } = await chunks.next()
      if (done) return value
    }
  }

  /**
   * A request that streams. Leaving the iteration early cancels it.
   * @param {string} method
   * @param {object} [params]
   * @param {RequestOptions} [options]
   */
  request(method, params = {}, { signal, answers = {} } = {}) {
    const id = ++this.#lastId
    /** @type {Pending} */
    const pending = { answers, chunks: [], unreadBytes: 0, wake() {} }
    this.#pending.set(id, pending)
    if (this.#closed) this.#conclude(id, { error: STOPPED })
    else (this.#child ?? this.#start())?.stdin.write(encode({ id, method, params }))
    return { id, chunks: this.#read(id, pending, signal) }
  }

  /**
   * Stops a request, or the Codex turn that it left waiting for tools.
   * @param {number} id
   */
  cancel(id) {
    this.#child?.stdin.write(encode({ id, cancel: true }))
    this.#conclude(id, { error: ownFailure('ABORTED', 'request-cancelled') })
  }

  /** Closing its stdin tells the sidecar to end; open pipes would keep DSH from exiting. */
  async close() {
    this.#closed = true
    const child = this.#child
    if (!child) return
    this.#lose(child, STOPPED)
    await new Promise((resolve) => {
      child.once('exit', resolve)
      setTimeout(resolve, EXIT_PATIENCE_MS).unref()
    })
    child.unref()
  }

  /**
   * @param {number} id
   * @param {Pending} pending
   * @param {AbortSignal} [signal]
   * @returns {AsyncGenerator<any, any>}
   */
  async *#read(id, pending, signal) {
    const cancel = () => this.cancel(id)
    if (signal?.aborted) cancel()
    signal?.addEventListener('abort', cancel)
    try {
      while (pending.chunks.length > 0 || !pending.outcome) {
        if (pending.chunks.length === 0) {
          await new Promise((resolve) => (pending.wake = () => resolve(undefined)))
        }
        pending.unreadBytes = 0
        yield* pending.chunks.splice(0)
      }
      if (pending.outcome.error) throw new FailureError(pending.outcome.error)
      return pending.outcome.result
    } finally {
      signal?.removeEventListener('abort', cancel)
      if (!pending.outcome) cancel()
    }
  }

  #start() {
    const { sidecar, store, codex, bundle, fault } = this.#installation
    if (fault) return void this.#failAll(fault)
    /** @param {unknown} error */
    const notStarted = (error) =>
      ownFailure('CODEX_UNAVAILABLE', 'sidecar-not-started', { sidecar, said: `${error}` })
    try {
      const child = spawn(sidecar, ['bridge'], {
        env: { ...this.#environment(), DSH_CODEX_HOME: store },
        stdio: ['pipe', 'pipe', 'ignore'],
        windowsHide: true,
      })
      // An unheard error on the child or on a pipe would end DSH.
      child.on('error', (error) => this.#lose(child, notStarted(error)))
      for (const pipe of [child.stdin, child.stdout]) pipe.on('error', () => {})
      child.on('close', (code, signal) => {
        this.#lose(
          child,
          ownFailure('TRANSPORT', 'sidecar-died', { how: signal ?? `exit ${code}` }),
        )
      })
      readLines(child.stdout, (line) => this.#receive(child, line))
      const params = { protocol: PROTOCOL, codex, bundle, config: this.#config }
      child.stdin.write(encode({ id: 0, method: 'hello', params }))
      return (this.#child = child)
    } catch (error) {
      this.#failAll(notStarted(error))
    }
  }

  /**
   * @param {Child} child
   * @param {string} line
   */
  #receive(child, line) {
    try {
      const frame = JSON.parse(line)
      if (child !== this.#child) return
      if (frame.event) return void this.emit(frame.event)
      if (frame.id === 0 && frame.error) return this.#lose(child, frame.error)
      const pending = this.#pending.get(frame.id)
      if (!pending) return
      if ('question' in frame) return void this.#answer(child, pending, frame)
      if (!('chunk' in frame)) return this.#conclude(frame.id, frame)
      pending.chunks.push(frame.chunk)
      pending.unreadBytes += line.length
      if (pending.unreadBytes > UNREAD_LIMIT) this.cancel(frame.id)
      pending.wake()
    } catch (error) {
      this.#lose(child, ownFailure('CODEX_UNAVAILABLE', 'sidecar-garbled', { said: `${error}` }))
    }
  }

  /**
   * Every question is answered; `null` says that DSH cannot help.
   * @param {Child} child
   * @param {Pending} pending
   * @param {{id: number, question: number, method: string, params: unknown}} frame
   */
  async #answer(child, pending, { id, question, method, params }) {
    const { signal } = (pending.over ??= new AbortController())
    let line
    try {
      line = encode({
        id,
        question,
        answer: (await pending.answers[method](params, signal)) ?? null,
      })
    } catch {
      line = encode({ id, question, answer: null })
    }
    child.stdin.write(line)
  }

  /**
   * @param {number} id
   * @param {Pending['outcome']} outcome
   */
  #conclude(id, outcome) {
    const pending = this.#pending.get(id)
    if (!pending) return
    this.#pending.delete(id)
    pending.outcome = outcome
    pending.over?.abort()
    pending.wake()
  }

  /**
   * @param {Child} child
   * @param {Failure} error
   */
  #lose(child, error) {
    if (child !== this.#child) return
    this.#child = undefined
    child.stdin.destroy()
    child.stdout.destroy()
    this.emit('lost')
    this.#failAll(error)
  }

  /** @param {Failure} error */
  #failAll(error) {
    for (const id of this.#pending.keys()) this.#conclude(id, { error })
  }
}
