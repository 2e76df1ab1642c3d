// The remaining quota, for each window that Codex reports.
import { createElement as h } from 'react'
import { usePage } from './page.js'

/**
 * @param {number} minutes
 * @param {string} language
 */
export function formatDuration(minutes, language) {
  const [unit, size] =
    minutes % 1440 === 0 ? ['day', 1440] : minutes % 60 === 0 ? ['hour', 60] : ['minute', 1]
  const format = new Intl.NumberFormat(language, { style: 'unit', unit, unitDisplay: 'long' })
  return format.format(minutes / size)
}

/**
 * A time today is shown without its date.
 * @param {number} seconds
 * @param {string} language
 */
function formatReset(seconds, language) {
  const time = new Date(seconds * 1000)
  const today = time.toDateString() === new Date().toDateString()
  /** @type {Intl.DateTimeFormatOptions} */
  const day = today ? {} : { month: 'short', day: 'numeric' }
  return time.toLocaleString(language, { ...day, hour: 'numeric', minute: '2-digit' })
}

/** @param {{quota: QuotaWindow}} props */
function QuotaMeter({ quota: { usedPercent, windowDurationMins: minutes, resetsAt } }) {
  const { ctx, t } = usePage()
  const language = ctx.locale.getLocale().active
  const left = Math.min(100, Math.max(0, Math.round(100 - usedPercent)))
  const name = minutes ? formatDuration(minutes, language) : t('quota-title')
  const reset = resetsAt ? t('quota-resets', { time: formatReset(resetsAt, language) }) : ''
  const meter = {
    role: 'meter',
    'aria-label': name,
    'aria-valuenow': left,
    'aria-valuetext': `${t('quota-left', { left })} ${reset}`.trim(),
    'data-level': left === 0 ? 'empty' : left <= 15 ? 'low' : 'ample',
  }
  return h(
    'div',
    { ...meter, className: 'dcx-quota' },
    h('span', { className: 'dcx-quota-name' }, name),
    h('span', { className: 'dcx-quota-bar' }, h('span', { style: { width: `${left}%` } })),
    h('span', { className: 'dcx-quota-left' }, t('quota-left', { left })),
    reset && h('span', { className: 'dcx-quota-reset' }, reset),
  )
}

/** @param {{windows: QuotaWindow[] | undefined}} props */
export function QuotaMeters({ windows = [] }) {
  return windows.map((quota, key) => h(QuotaMeter, { key, quota }))
}
