// The client half's entry: what goes into which of DSH's slots.
import { createElement as h } from 'react'
import dictionaries from '../built/page-words.json' with { type: 'json' }
import { createData } from './data.js'
import { SETTINGS_SLOTS, hasCards, onHostEvents } from './generations.js'
import { ModeControl } from './mode.js'
import { ModelsRow } from './models-row.js'
import { notice, substitute } from './notice.js'
import { PACKAGE, PageContext } from './page.js'
import { DrawingRow, picture } from './picture.js'
import { APPROVAL_SLOT, ApprovalDetail } from './records/approval.js'
import { ChangedFiles, changedFiles } from './records/changed-files.js'
import { CommandRow } from './records/command.js'
import { EditRows } from './records/edit.js'
import { OtherRow } from './records/other.js'
import { SessionBar } from './session-bar.js'
import { SettingsPage } from './settings-page.js'
import { STYLES } from './styles.js'

/** The id of our row in DSH's configuration. */
const ROW = 'dsh-codex'

/** DSH draws `web_search` and `todo_write` itself. */
const TOOL_ROWS = {
  exec_command: CommandRow,
  apply_patch: EditRows,
  generate_image: DrawingRow,
  request_user_input: OtherRow,
  codex_tool: OtherRow,
  // Version 1 of the log's rows.
  codex_command: CommandRow,
  codex_edit: OtherRow,
  codex_search: OtherRow,
  codex_plan: OtherRow,
}

export const plugin = {
  // One missing service here would replace DSH's whole page with an error, so all else is probed.
  inject: ['slots', 'locale', 'connection'],

  /** @param {ClientContext} ctx */
  apply(ctx) {
    const data = createData(ctx)
    ctx.effect(() => ctx.locale.register(PACKAGE, dictionaries))
    ctx.effect(() => {
      const style = Object.assign(document.createElement('style'), { textContent: STYLES })
      document.head.append(style)
      return () => style.remove()
    })
    // `/codex-mode` changes the state behind the page's back, and so does a restart of DSH.
    for (const event of ['command/executed', 'connection/reset']) {
      ctx.on(event, () => void data.state.load())
    }
    // Each request tells the host half the page's language.
    ctx.on('locale/change', () => void data.state.load())
    // DSH announces these for a new default model, and the host half for a new login or list.
    onHostEvents(ctx, ['llm/adapters-updated', 'settings/document-updated'], () => {
      for (const resource of [data.state, data.account, data.accounts, data.models, data.settings])
        resource.refresh()
    })

    /**
     * @template {{}} Props
     * @param {Omit<SlotOptions, 'locale'>} options
     * @param {(props: Props) => Child} View
     */
    const register = (options, View) =>
      ctx.slots.register({ ...options, locale: PACKAGE }, (/** @type {Props & Page} */ props) =>
        h(PageContext.Provider, { value: { ctx, data, t: props.t } }, h(View, props)),
      )

    const dock = { name: 'conversation.input.dock', id: PACKAGE, order: -10 }
    const tools = { name: 'conversation.input.left', id: PACKAGE, order: -100 }
    /** @param {SessionProps} props */
    const bar = (props) => h(SessionBar, { ...props, key: props.sessionId })
    ctx.slots.inject(dock.name, () => register(dock, bar))
    ctx.slots.inject(tools.name, () => register(tools, ModeControl))
    inBestSlot(ctx, SETTINGS_SLOTS, (slot) =>
      register({ ...slot, label: () => 'Codex' }, SettingsPage),
    )
    const card = { name: 'settings.models.provider-card', key: ROW }
    ctx.slots.inject(card.name, () => register(card, ModelsRow))
    if (hasCards(ctx)) {
      for (const [key, View] of Object.entries(TOOL_ROWS)) {
        // Another plugin with a tool of that name keeps its own row.
        const slot = { name: 'tool.call.toolview', key, priority: 10 }
        ctx.slots.inject(slot.name, () => register(slot, View))
      }
      ctx.slots.inject(APPROVAL_SLOT.name, () => register(APPROVAL_SLOT, ApprovalDetail))
    }

    ctx.inject(['uiConversation'], (scope) => {
      const tail = { name: 'conversation.chat.turnTail', id: PACKAGE }
      scope.uiConversation.events.register(changedFiles)
      scope.slots.inject(tail.name, () => register(tail, ChangedFiles))
      for (const { definition, View } of [notice, substitute, picture]) {
        const slot = { name: 'conversation.chat.node', key: definition.kind }
        scope.uiConversation.events.register(definition)
        scope.slots.inject(slot.name, () => register(slot, View))
      }
    })
  },
}

/**
 * Keeps one entry in the first of `slots` that is declared, as declarations come and go.
 * @template {{name: string}} Slot
 * @param {ClientContext} ctx
 * @param {Slot[]} slots
 * @param {(slot: Slot) => () => void} register
 */
function inBestSlot(ctx, slots, register) {
  /** @type {Set<Slot>} */
  const declared = new Set()
  /** @type {{slot: Slot, leave(): void} | undefined} */
  let current
  let stopped = false

  function settle() {
    const slot = slots.find((it) => declared.has(it))
    if (stopped || slot === current?.slot) return
    current?.leave()
    current = slot && { slot, leave: register(slot) }
  }

  for (const slot of slots) {
    ctx.slots.inject(slot.name, () => {
      declared.add(slot)
      settle()
      return () => {
        declared.delete(slot)
        if (current?.slot === slot) {
          current.leave()
          current = undefined
        }
        // Deferred, since nothing may be registered while the whole plugin is being unloaded.
        queueMicrotask(settle)
      }
    })
  }
  ctx.effect(() => () => void (stopped = true))
}
