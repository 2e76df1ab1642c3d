export const name = 'dsh-codex-setup'

export function apply() {}
