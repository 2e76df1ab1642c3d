// The name that Codex mode gives a session's permission preset in the log.
//
// The name is not in DSH's table, so DSH shows the first preset with the same sandbox and approval
// policy. The menu, its label and the Full access dialog stay native, with or without this plugin.

const PREFIX = 'codex-'
const BUILT_IN = ['read-only', 'workspace-write', 'danger-full-access']

/**
 * The preset name to append to the log, if any.
 * @param {object} session
 * @param {boolean} session.enabled
 * @param {string | undefined} session.logged The last name in the log.
 * @param {string} session.current The preset that DSH shows.
 * @param {Map<string, {sandbox: string, approval: string}>} session.table DSH's presets, in order.
 * @returns {string | undefined}
 */
export function presetToLog({ enabled, logged, current, table }) {
  // Writing over `auto` would end the review and leave full access.
  if (!BUILT_IN.includes(current) || logged === 'auto' || table.has(PREFIX + current)) return
  if (!enabled) return isOurPreset(logged) ? current : undefined
  const own = table.get(current)
  const [shownInstead] =
    [...table].find(([, it]) => it.sandbox === own?.sandbox && it.approval === own.approval) ?? []
  return shownInstead === current && logged !== PREFIX + current ? PREFIX + current : undefined
}

/** @param {string | undefined} preset */
export function isOurPreset(preset) {
  return BUILT_IN.some((name) => preset === PREFIX + name)
}
