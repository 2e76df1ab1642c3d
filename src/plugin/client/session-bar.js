// Above the composer: the session type, and for a Codex session its quota, Fast and sign-in.
import { Fragment, createElement as h } from 'react'
import { SignIn, identityKey, useAccount } from './account.js'
import { Icon, Problem, Switch } from './controls.js'
import { isSignedIn, useAction, useFast, useResource, useSetting } from './data.js'
import { WithCodex } from './fetching.js'
import { useRoute } from './generations.js'
import { usePage } from './page.js'
import { QuotaMeters } from './quota.js'

/** @type {SessionType[]} */
const SESSION_TYPES = ['default', 'session', 'relay']

/**
 * @param {Route | undefined} route
 * @param {PluginState['providers']} providers
 * @returns {SessionType}
 */
function sessionType(route, { session, relay }) {
  return route?.provider === session ? 'session' : route?.provider === relay ? 'relay' : 'default'
}

/** @param {SessionProps} props */
export function SessionBar(props) {
  const { data, t } = usePage()
  const { sessionId, session } = props
  const { value: state } = useResource(data.state)
  const [route, reloadRoute] = useRoute(props, state?.defaultRoute)
  // A slow list of models must not keep the user from choosing again.
  const { run, busy, failure } = useAction({ overtakes: true })
  if (!state) return null
  const type = sessionType(route, state.providers)
  if (type === 'default' && !session.blank) return null

  /** @param {SessionType} wanted */
  const choose = (wanted) =>
    run(async () => {
      await data.call('route', { sessionId, type: wanted })
      await reloadRoute()
    })
  const offered = SESSION_TYPES.filter((it) => it !== 'relay' || state.providers.relay)
  const lead = session.blank
    ? h(TypePicker, { type, offered, busy, choose })
    : h(
        'span',
        { className: 'dcx-backend', title: t(`type-${type}-detail`) },
        h(Icon, { name: 'codex' }),
        t(`type-${type}`),
      )
  return h(
    'div',
    {
      className: 'dcx dcx-dock',
      role: 'group',
      'aria-label': 'Codex',
      'data-blank': session.blank,
    },
    lead,
    route &&
      type !== 'default' &&
      h(
        WithCodex,
        { className: 'dcx-card' },
        h(CodexStatus, { sessionId, route, running: session.running }),
      ),
    session.blank && h(Problem, { failure }),
  )
}

/**
 * @param {{type: SessionType, offered: SessionType[], busy: boolean,
 *   choose(type: SessionType): void}} props
 */
function TypePicker({ type, offered, busy, choose }) {
  const { t } = usePage()

  /** @param {KeyboardEvent} event */
  function move(event) {
    const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key]
    if (!step) return
    event.preventDefault()
    const radios = [.../** @type {Element} */ (event.currentTarget).querySelectorAll('button')]
    const focused = radios.findIndex((radio) => radio === event.target)
    const next = radios[(focused + step + radios.length) % radios.length]
    next.focus()
    next.click()
  }

  const group = { role: 'radiogroup', 'aria-label': t('type-title'), 'aria-busy': busy }
  return h(
    'div',
    { ...group, className: 'dcx-picker', onKeyDown: move },
    offered.map((option) =>
      h(
        'button',
        {
          key: option,
          type: 'button',
          role: 'radio',
          'aria-checked': option === type,
          tabIndex: option === type ? 0 : -1,
          title: t(`type-${option}-detail`),
          onClick: () => void (option === type || choose(option)),
        },
        t(`type-${option}`),
      ),
    ),
  )
}

/**
 * A turn spends quota and may find the login gone, so both are read again around each one.
 * @param {{sessionId: string, route: Route, running: boolean}} props
 */
function CodexStatus({ sessionId, route, running }) {
  const { data, t } = usePage()
  const { value: account, failure: unread } = useAccount({ running })
  const models = useResource(data.models, [identityKey(account)])
  const settings = useResource(data.settings)
  const { locked } = useSetting('fast')
  const fast = useFast(sessionId, [settings.value, models.value])
  if (account && !isSignedIn(account))
    return h('div', { className: 'dcx-card' }, h(SignIn, { account }))

  const model = models.value?.find(({ id }) => id === route.model)
  const fastSwitch = h(
    Switch,
    {
      label: t('fast-title'),
      title: t(locked ? 'locked' : 'fast-conversation'),
      on: ((locked ? null : fast.own) ?? fast.usual) === true,
      disabled: locked,
      onChange: fast.set,
    },
    h(Icon, { name: 'fast' }),
    h('span', { className: 'dcx-caption' }, t('fast-title')),
    locked && h(Icon, { name: 'lock', size: 12 }),
  )
  return h(
    Fragment,
    null,
    h(
      'div',
      { className: 'dcx-meters' },
      h(QuotaMeters, { account, model: model ?? { id: route.model, name: route.model } }),
    ),
    model?.fast && settings.value && fast.usual !== undefined && fastSwitch,
    h(Problem, { failure: fast.failure ?? (account ? null : unread) }),
  )
}
