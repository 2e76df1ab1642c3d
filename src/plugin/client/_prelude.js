// The scripts in this folder share one scope: the bundle joins them, in name order, into the body
// of a module factory that is given `hostModule` and returns `plugin`.

const PACKAGE = 'dsh-codex-setup'
/** The id of our row in DSH's configuration. */
const ROW = 'dsh-codex'

const React = hostModule('react')
const { createPortal } = hostModule('react-dom')
const { Button, Menu, Pill, StateDot } = hostModule('@deepseek-ai/dsh-client-ui-primitives')
const { createElement: h, useEffect, useLayoutEffect, useRef, useState } = React

/** @type {ReactContext<Page>} */
const PageContext = React.createContext()

function usePage() {
  return React.useContext(PageContext)
}
