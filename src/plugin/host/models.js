// The sidecar's model lists, in the shapes that DSH asks for.

/** @import { Sidecar } from './sidecar.js' */
/** @import { Lists, Model, RouteKind } from './types.js' */

/** Stands in while there is no list. The sidecar takes it for whichever model comes first. */
export const FIRST_MODEL = 'default'

export class Models {
  /** @type {Lists | undefined} */
  #known
  #isStale = false
  #sidecar

  /** @param {Sidecar} sidecar */
  constructor(sidecar) {
    this.#sidecar = sidecar
    sidecar.on('models', () => (this.#isStale = true))
  }

  /**
   * The route's models, default first, hidden ones included.
   * @param {RouteKind} kind
   * @param {{refresh?: boolean}} [params]
   * @returns {Promise<Model[]>}
   */
  async list(kind, params) {
    return (await this.#ask(params))[kind]
  }

  /** Both lists and what else Codex offers, with no round trip if nothing has changed. */
  async lists() {
    return (!this.#isStale && this.#known) || this.#ask()
  }

  /** @param {{refresh?: boolean}} [params] */
  async #ask(params) {
    /** @type {Lists} */
    const lists = await this.#sidecar.call('models', params)
    this.#known = lists
    this.#isStale = false
    return lists
  }

  /**
   * DSH asks before every request, so a known model costs no round trip.
   * @param {RouteKind} kind
   * @param {string} id
   */
  async find(kind, id) {
    /** @param {Model} model */
    const isWanted = (model) => model.id === id
    const known = this.#isStale ? undefined : this.#known?.[kind].find(isWanted)
    if (known) return known
    const all = await this.list(kind)
    return all.find(isWanted) ?? (id === FIRST_MODEL ? all[0] : undefined)
  }

  /**
   * The route's first model as far as is known now.
   * @param {RouteKind} kind
   */
  guessFirst(kind) {
    return (!this.#isStale && this.#known?.[kind][0]?.id) || FIRST_MODEL
  }
}

/**
 * @param {string} provider
 * @param {Model} model
 */
export function listed(provider, { id, name, description, acceptsImages }) {
  const inputModalities = acceptsImages ? ['text', 'image'] : ['text']
  return { provider, id, name: name || id, ...(description && { description }), inputModalities }
}

/**
 * @param {string} provider
 * @param {Model} model
 */
export function resolved(provider, model) {
  const { contextWindow, defaultEffort } = model
  const efforts = model.efforts.map(({ id, description }) => ({
    id,
    name: id === 'xhigh' ? 'Extra high' : id.charAt(0).toUpperCase() + id.slice(1),
    ...(description && { description }),
  }))
  const hasDefault = efforts.some(({ id }) => id === defaultEffort)
  return {
    ...listed(provider, model),
    // A changed prompt then follows the history, whose cache it would otherwise cost.
    systemPromptUpdate: 'in-history',
    ...(contextWindow && { context: { contextWindow } }),
    ...(efforts.length > 0 && { reasoning: { efforts, ...(hasDefault && { defaultEffort }) } }),
  }
}
