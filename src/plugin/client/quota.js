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
function QuotaMeter({ quota: { bucket, usedPercent, windowDurationMins: minutes, resetsAt } }) {
  const { ctx, t } = usePage()
  const language = ctx.locale.getLocale().active
  const left = Math.min(100, Math.max(0, Math.round(100 - usedPercent)))
  const name =
    [bucket, minutes && formatDuration(minutes, language)].filter(Boolean).join(' · ') ||
    t('quota-title')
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

/**
 * With `model`, only the buckets that it draws on.
 * @param {{account: Account | undefined, model?: Pick<Model, 'id' | 'name'>}} props
 */
export function QuotaMeters({ account, model }) {
  const { ctx, t } = usePage()
  const { quota = [], credits, spendLimit, stop } = account ?? {}
  const names = [model?.id, model?.name].map((name) => name?.toLowerCase())
  const windows = quota.filter(
    (it) =>
      !model || !it.bucket || it.model === model.id || names.includes(it.bucket.toLowerCase()),
  )
  // Beside the composer, credits matter only once they are what is spent.
  const showsCredits =
    credits && (!model || windows.length === 0 || windows.some((it) => it.usedPercent >= 100))
  /** @type {(amount: string, unit?: string | null) => string} */
  const format = (amount, unit) =>
    Number(amount).toLocaleString(
      ctx.locale.getLocale().active,
      unit === 'usd' ? { style: 'currency', currency: 'USD' } : {},
    )
  if (spendLimit) {
    const { used, limit, unit, remainingPercent, resetsAt } = spendLimit
    const bucket = t('quota-spend', { used: format(used, unit), limit: format(limit, unit) })
    windows.push({
      bucket,
      usedPercent: 100 - remainingPercent,
      windowDurationMins: null,
      resetsAt,
    })
  }
  const balance = credits?.unlimited
    ? t('credits-unlimited')
    : credits?.balance
      ? t('credits-left', { balance: format(credits.balance) })
      : t('credits-some')
  return [
    windows.map((window, key) => h(QuotaMeter, { key, quota: window })),
    showsCredits && h('div', { key: 'credits', className: 'dcx-quota-note' }, balance),
    stop && h('div', { key: 'stop', className: 'dcx-quota-note dcx-problem' }, t(`quota-${stop}`)),
  ]
}

/** @param {Account} account */
export function hasLimits({ quota, credits, spendLimit, stop }) {
  return quota.length > 0 || Boolean(credits || spendLimit || stop)
}
