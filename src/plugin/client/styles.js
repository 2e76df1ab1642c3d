// Colours come only from theme tokens that DSH 0.1 and 0.2 both define.

export const STYLES = /* css */ `
.dcx {
  --dcx-text: var(--dsw-alias-label-primary);
  --dcx-soft: var(--dsw-alias-label-secondary);
  --dcx-faint: var(--dsw-alias-label-tertiary);
  --dcx-line: var(--dsw-alias-border-l2);
  --dcx-fill: var(--dsw-alias-interactive-bg-hover);
  --dcx-accent: var(--dsw-alias-state-business-primary);
  --dcx-error: var(--dsw-alias-state-error-primary);
  color: var(--dcx-text);
}
.dcx, .dcx * { box-sizing: border-box; }
.dcx :focus-visible { outline: 2px solid var(--dcx-accent); outline-offset: 1px; }
.dcx [aria-busy='true'] { opacity: 0.6; cursor: progress; }
.dcx-grow { flex: 1; }
.dcx-icon {
  flex: none; fill: none; stroke: currentColor; stroke-width: 1.3;
  stroke-linecap: round; stroke-linejoin: round;
}
.dcx-action { white-space: nowrap; }
.dcx-link {
  padding: 0; border: 0; background: none; color: var(--dcx-accent);
  font: inherit; font-weight: 500; text-decoration: none; cursor: pointer;
}
.dcx-link:hover { text-decoration: underline; }
.dcx-code { font-size: 18px; font-weight: 600; letter-spacing: 0.08em; user-select: all; }
.dcx-problem { color: var(--dcx-error); font-size: 12px; line-height: 18px; overflow-wrap: anywhere; }

.dcx-switch, .dcx-select, .dcx-picker button {
  display: inline-flex; align-items: center; border: 0; background: none;
  color: inherit; font: inherit; white-space: nowrap; cursor: pointer;
}
.dcx-switch { flex: none; gap: 4px; height: 28px; padding: 0; border-radius: 14px; }
.dcx-switch:disabled, .dcx-select:disabled { color: var(--dcx-faint); cursor: not-allowed; }
.dcx-switch:disabled .dcx-track { opacity: 0.5; }
.dcx-track {
  --dcx-knob: 12px;
  flex: none; width: calc(2 * var(--dcx-knob) + 4px); margin-left: 2px; padding: 2px;
  border-radius: 12px; background: var(--dsw-alias-border-l4); transition: background 160ms;
}
.dcx-track::before {
  content: ''; display: block; width: var(--dcx-knob); height: var(--dcx-knob);
  border-radius: 50%; background: white; transition: transform 160ms;
}
[aria-checked='true'] > .dcx-track { background: var(--dcx-accent); }
[aria-checked='true'] > .dcx-track::before { transform: translateX(100%); }
.dcx-select {
  gap: 10px; max-width: 260px; height: 36px; padding: 0 14px; border-radius: 18px;
  background: var(--dsw-alias-bg-module-platform); font-size: 14px;
}
.dcx-select:hover:enabled { background: var(--dcx-fill); }
.dcx-select span { overflow: hidden; text-overflow: ellipsis; }

.dcx-row { display: flex; flex-wrap: wrap; align-items: center; gap: 8px 24px; }
.dcx-row-text { display: grid; flex: 1 1 220px; gap: 4px; min-width: 0; }
.dcx-row-controls { display: flex; flex-wrap: wrap; align-items: center; gap: 8px; margin-left: auto; }
.dcx-title { font-size: 14px; line-height: 22px; overflow-wrap: anywhere; }
.dcx-detail { color: var(--dcx-soft); font-size: 12px; line-height: 18px; overflow-wrap: anywhere; }

.dcx-quota { --dcx-level: var(--dcx-accent); display: flex; align-items: center; gap: 6px; white-space: nowrap; }
.dcx-quota[data-level='low'] { --dcx-level: var(--dsw-alias-state-warn-primary); }
.dcx-quota[data-level='empty'] .dcx-quota-left { color: var(--dcx-error); }
.dcx-quota-bar { width: 28px; height: 4px; overflow: hidden; border-radius: 2px; background: var(--dcx-line); }
.dcx-quota-bar span { display: block; height: 100%; background: var(--dcx-level); }
.dcx-fetch-progress { display: grid; gap: 6px; padding-top: 4px; --dcx-level: var(--dcx-accent); }
.dcx-fetch-progress .dcx-quota-bar { width: auto; height: 6px; border-radius: 3px; }
.dcx-quota-name, .dcx-quota-reset { color: var(--dcx-soft); }
.dcx-quota-note { grid-column: 1 / -1; }
.dcx-quota-left { color: var(--dcx-text); font-variant-numeric: tabular-nums; }

.dcx-dock {
  display: flex; flex-wrap: wrap; align-items: center; gap: 4px 12px;
  width: calc(100% - 2 * var(--dsh-composer-side-clearance, 16px));
  max-width: var(--dsh-composer-card-max-width, 780px);
  margin: 0 auto; padding: 0 8px; color: var(--dcx-soft); font-size: 12px; line-height: 18px;
  container: dcx-dock / inline-size;
}
/* The transcript scrolls beneath it. */
.dcx-dock[data-blank='false'] {
  padding: 4px 8px; border-radius: 16px; background: var(--dsw-alias-bg-base);
  box-shadow: 0 0 0 8px var(--dsw-alias-bg-base);
}
.dcx-dock > .dcx-problem { flex-basis: 100%; padding: 0 4px; }
.dcx-meters { display: grid; grid-template-columns: repeat(4, auto); gap: 0 6px; margin-left: auto; }
.dcx-meters .dcx-quota, .dcx-quotas .dcx-quota {
  display: grid; grid-column: 1 / -1; grid-template-columns: subgrid; gap: inherit;
}
.dcx-picker { display: flex; flex-wrap: wrap; max-width: 100%; padding: 2px; border-radius: 16px; background: var(--dcx-fill); }
.dcx-picker button { height: 24px; padding: 0 10px; border-radius: 12px; font-weight: 500; }
.dcx-picker button:hover { color: var(--dcx-text); }
.dcx-picker [aria-checked='true'] {
  background: var(--dsw-specific-menu); box-shadow: 0 0 0 1px var(--dcx-line); color: var(--dcx-text);
}
.dcx-backend {
  display: inline-flex; align-items: center; gap: 4px; height: 24px; padding: 0 8px;
  border-radius: 12px; background: var(--dcx-fill); font-weight: 500; white-space: nowrap;
}
.dcx-card {
  flex: 1 0 100%; margin: 4px -8px 0; padding: 12px 16px; border: 1px solid var(--dcx-line);
  border-radius: 16px; background: var(--dsw-alias-bg-layer-1); color: var(--dcx-text);
}
@container dcx-dock (min-width: 720px) {
  .dcx-backend + .dcx-meters { display: flex; gap: 16px; }
  .dcx-backend + .dcx-meters .dcx-quota { display: flex; gap: 6px; }
}
@container dcx-dock (max-width: 620px) {
  .dcx-picker + .dcx-meters { flex-basis: 100%; justify-content: start; order: 1; padding: 0 4px; }
  .dcx-picker ~ .dcx-switch { margin-left: auto; }
}
@container dcx-dock (max-width: 480px) {
  .dcx-meters { flex-basis: 100%; justify-content: start; order: 1; padding: 0 4px; }
  .dcx-meters:empty { display: none; }
  .dcx-dock > .dcx-switch { margin-left: auto; }
}
@container dcx-dock (max-width: 360px) {
  .dcx-dock .dcx-caption { display: none; }
}
@container dcx-dock (max-width: 300px) {
  .dcx-picker button { flex: auto; justify-content: center; padding: 0 5px; font-size: 11px; }
  .dcx-meters { grid-template-columns: repeat(3, auto); }
  .dcx-meters .dcx-quota-reset { grid-column: 2 / -1; }
}

.dcx-notice { display: flex; align-items: center; gap: 6px; color: var(--dcx-soft); font-size: 13px; line-height: 20px; }
.dcx-step .dcx-step-title { font-weight: 400; }
.dcx-step-summary {
  min-width: 0; overflow: hidden; white-space: nowrap; text-overflow: ellipsis;
  font-size: var(--dsh-content-font-size-secondary, 13px);
}
.dcx-step-summary::before { content: '·'; margin: 0 7px; }
.dcx-step .dcx-status { flex: none; margin-left: 8px; }
.dcx-step .dcx-status-bad { color: var(--dsw-alias-state-error-primary); }
.dcx-step-body { display: grid; grid-template-columns: minmax(0, 1fr); gap: 6px; margin: 4px 0 4px 4px; }
.dcx-step-body > * { margin: 0; }
.dcx-step-body > .dcx-terminal {
  --dsl-terminal-command-whitespace: pre-wrap; --dsl-terminal-output-max-height: 240px;
  --dsl-terminal-font: var(--dsw-font-markdown-code-block-small); --dsl-terminal-line-height: 18px;
}
.dcx-plain {
  margin: 0; white-space: pre-wrap; overflow-wrap: anywhere;
  color: var(--dsw-alias-label-secondary); font: var(--dsw-font-markdown-code-block-small);
}
.dcx-step-body > .dcx-plain {
  max-height: 240px; overflow: auto; padding: 10px 14px; border-radius: 12px;
  border: 1px solid var(--dsw-alias-border-l1);
}
.dcx-file { padding: 0; border: 0; background: none; color: inherit; font: inherit; cursor: pointer; text-decoration: underline dotted; text-underline-offset: 3px; }
.dcx-totals { display: flex; flex: none; gap: 6px; margin-left: 10px; font: 11px var(--ds-font-family-code); }
.dcx-totals ins { color: var(--dsw-alias-state-success-primary); text-decoration: none; }
.dcx-totals del { color: var(--dsw-alias-state-error-primary); text-decoration: none; }
.dcx-changed { display: grid; grid-template-columns: minmax(0, 1fr); gap: 4px; padding: 12px 16px; border: 1px solid var(--dcx-line); border-radius: 16px; }
.dcx-changed > strong { font-size: 13px; font-weight: 500; }
.dcx-subject > .dcx-plain { color: var(--dsw-alias-label-primary); font-size: 13px; line-height: 20px; }
.dcx-subject { display: grid; grid-template-columns: minmax(0, 1fr); gap: 8px; }
.dcx-provider { display: grid; gap: 10px; font-size: 12px; line-height: 18px; container: dcx-settings / inline-size; }
.dcx-provider .dcx-link { justify-self: start; }
.dcx-provider .dcx-quotas:empty { display: none; }

.dcx-mode { display: contents; color: var(--dcx-soft); font-size: 13px; font-weight: 500; }
.dcx-mode-badge {
  display: grid; grid-template-columns: 0fr; margin-left: -16px; opacity: 0;
  transition: grid-template-columns 240ms ease, margin 240ms ease, opacity 240ms ease;
}
.dcx-mode-badge[data-on='true'] { grid-template-columns: 1fr; margin-left: -10px; opacity: 1; }
.dcx-mode-badge > span {
  display: flex; align-items: center; gap: 4px; min-width: 0; height: 22px; overflow: hidden;
  border-radius: 11px; background: var(--dsw-alias-state-business-tertiary);
  color: var(--dcx-accent); font-size: 12px; white-space: nowrap;
}
.dcx-mode-badge .dcx-icon { margin-left: 6px; }
.dcx-mode-badge .dcx-icon + span { margin-right: 8px; }
/* The composer's row is the container; DSH drops its own labels at this width. */
@container (max-width: 460px) {
  .dcx-mode-badge .dcx-icon + span { width: 0; margin-right: 2px; overflow: hidden; }
}
.dcx-mode-row .dcx-icon { color: var(--dcx-faint); }
.dcx-mode-row .dcx-problem { padding: 0 10px; }
.dcx-mode-row [role='separator'] { height: 1px; margin: 4px 2px; background: var(--dcx-line); }

.dcx-settings {
  display: grid; grid-template-columns: minmax(0, 1fr); gap: 28px; padding: 8px 0 16px;
  container: dcx-settings / inline-size;
}
.dcx-settings h3 { margin: 0; font-size: 14px; font-weight: 600; line-height: 22px; }
.dcx-settings .dcx-row { padding: 14px 0; border-bottom: 1px solid var(--dcx-line); }
.dcx-entry .dcx-row { padding-left: 16px; }
.dcx-field {
  width: 160px; height: 28px; padding: 0 12px; border: 1px solid var(--dcx-line); border-radius: 8px;
  background: none; color: inherit; font: inherit; font-size: 13px;
}
.dcx-settings .dcx-track { --dcx-knob: 16px; }
.dcx-quotas { display: grid; grid-template-columns: auto minmax(32px, 1fr) auto auto; gap: 6px 12px; }
.dcx-quotas .dcx-quota-bar { width: auto; height: 6px; border-radius: 3px; }
@container dcx-settings (max-width: 360px) {
  .dcx-quotas { grid-template-columns: auto 1fr auto; row-gap: 2px; }
  .dcx-quotas .dcx-quota-reset { grid-column: 2 / -1; }
}
.dcx-models { display: flex; flex-wrap: wrap; gap: 6px; }
.dcx .dcx-model { background: var(--dcx-fill); white-space: nowrap; }
.dcx-locked { display: flex; align-items: center; gap: 4px; color: var(--dcx-soft); }
.dcx-checks { display: grid; gap: 2px; margin: 0; padding: 0; list-style: none; }
.dcx-checks li { display: flex; gap: 8px; }
.dcx-checks li > :first-child { flex: none; margin-top: 4px; }
.dcx-report {
  max-height: 240px; margin: 12px 0 0; padding: 12px; overflow: auto; border-radius: 12px;
  background: var(--dsw-alias-markdown-code-block); font-size: 12px; line-height: 18px;
}

@media (prefers-reduced-motion: reduce) {
  .dcx-mode-badge, .dcx-track, .dcx-track::before { transition: none; }
}
`
