// The settings in force, as the sidecar reports them.

/** @import { Sidecar } from './sidecar.js' */
/** @import { Settings } from './types.js' */

/** DSH's boot and a new session wait for them. */
const PATIENCE_MS = 5000

export class LiveSettings {
  /** @type {Settings} The last that could be read. */
  now
  #sidecar

  /**
   * @param {Sidecar} sidecar
   * @param {any} config That of our row.
   */
  constructor(sidecar, config) {
    this.#sidecar = sidecar
    /** @param {string} key */
    const text = (key) => typeof config?.[key] === 'string' && config[key]
    // Enough to register the providers, so that their sessions are told what is wrong.
    this.now = {
      provider: text('provider') || 'codex-local',
      preset: text('preset') || 'codex',
      default: null,
      model: null,
      search: 'codex',
      images: 'codex',
      retryPolicy: null,
      relay: { enabled: true, permissionMode: 'inherit' },
    }
  }

  /** Rejects if they cannot be read. */
  async read() {
    this.now = await this.#sidecar.call(
      'settings',
      {},
      { signal: AbortSignal.timeout(PATIENCE_MS) },
    )
    return this.now
  }

  /** Keeps the last ones if they cannot be read: the requests that they affect report why. */
  refresh() {
    return this.read().catch(() => this.now)
  }
}
