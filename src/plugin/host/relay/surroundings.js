// Where a session works and what it may do, read afresh for every step.
import { realpathSync } from 'node:fs'
import { isAbsolute, relative, sep } from 'node:path'
import { projections, workingDirectory } from '../generations.js'

/** @import { Context, Session } from '../types.js' */

/**
 * A host that lacks one of these services gets the strictest value.
 * @param {Context} ctx
 * @param {Session} session
 */
export function surroundings(ctx, session) {
  const policy = ctx.get('sandboxPolicy')?.resolve({ session })
  const approval = ctx.get('approval')
  const root = policy?.workspaceRoot ?? session.header.cwd ?? process.cwd()
  const cwd = workingDirectory(ctx, session) ?? root
  const writableRoots = [root, ...(policy?.additionalWritableRoots ?? [])]
  const { permissions, plan } = projections(ctx, session)
  return {
    // Codex's sandbox makes its own directory writable, and DSH's does not.
    cwd: cwd !== root && writableRoots.some((folder) => contains(folder, cwd)) ? cwd : root,
    level: {
      sandbox: policy?.mode ?? 'read-only',
      asks:
        Boolean(approval) && (approval.overrideOf(session) ?? approval.config.policy) !== 'never',
      autoReview: permissions?.currentValue === 'auto',
      // In mid-turn, DSH has the switch pending until the next step.
      planning: Boolean(plan?.active || plan?.pending),
      writableRoots,
    },
  }
}

/**
 * @param {string} folder
 * @param {string} path
 */
function contains(folder, path) {
  const way = relative(realpathSync(folder), realpathSync(path))
  return way.split(sep)[0] !== '..' && !isAbsolute(way)
}
