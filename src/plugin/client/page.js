// What every view is given.
import { createContext, useContext } from 'react'

export const PACKAGE = 'dsh-codex-setup'

/** @type {ReactContext<Page>} */
export const PageContext = createContext()

export function usePage() {
  return useContext(PageContext)
}
