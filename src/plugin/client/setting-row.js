// A row of the settings page that changes one setting.
import { createElement as h } from 'react'
import { Icon, Row, Select, Switch } from './controls.js'
import { useSetting } from './data.js'
import { usePage } from './page.js'

/**
 * A switch, or with `options` a choice. `describe` names a value that only a file can set.
 * @param {{name: string, title: string, detail: string, options?: [SettingValue, string][],
 *   describe?(value: SettingValue): string, usual?: boolean}} props `usual` is a switch's state while unset.
 */
export function SettingRow({ name, title, detail, options, describe = String, usual = false }) {
  const { value, locked, busy, failure, set } = useSetting(name)
  const control = { label: title, disabled: locked, onChange: set }
  return h(
    Row,
    { title, detail: [detail, locked && h(LockNote, { key: 'lock' })], failure },
    options
      ? h(Select, { ...control, value, options, unlisted: describe(value) })
      : h(Switch, { ...control, busy, on: (value ?? usual) === true }),
  )
}

function LockNote() {
  const { t } = usePage()
  return h('span', { className: 'dcx-locked' }, h(Icon, { name: 'lock', size: 12 }), t('locked'))
}
