// The environment of the sidecar, and so of Codex.

/** @import { Context } from './types.js' */

/**
 * DSH mixes the `.env` of the folder that it was started in into its own environment. That file may
 * have come with a cloned project, and could choose Codex's home, its server or its programs.
 * @param {Context} ctx
 * @returns {NodeJS.ProcessEnv}
 */
export function withoutProjectVariables(ctx) {
  const origins = ctx.get('launchEnvironment')
  const entries = Object.entries(process.env).map(([name, value]) =>
    origins?.get(name)?.source === 'project-env'
      ? [name, origins.getFrom(name, ['user-env'])?.value]
      : [name, value],
  )
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined))
}
