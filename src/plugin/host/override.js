/** @import { Context } from './types.js' */

/**
 * Where DSH has no hook, a member of its service is shadowed until `ctx` ends. Nothing is saved,
 * so DSH is as before however the plugin goes.
 * @param {Context} ctx
 * @param {object} service
 * @param {string} name
 * @param {PropertyDescriptor} member
 */
export function override(ctx, service, name, member) {
  ctx.effect(() => {
    const before = Object.getOwnPropertyDescriptor(service, name)
    Object.defineProperty(service, name, { configurable: true, ...member })
    return () =>
      before ? Object.defineProperty(service, name, before) : Reflect.deleteProperty(service, name)
  })
}
