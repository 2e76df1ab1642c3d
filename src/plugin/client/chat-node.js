// A row of ours in Chat, for an event that DSH logs and does not show.
import { PACKAGE } from './page.js'

/**
 * @template Data
 * @param {string} name
 * @param {'input' | 'turn'} groupTree Either keeps the row out of a turn's folded steps.
 * @param {(event: SessionEvent) => Data | undefined} read What the row shows, if the event has one.
 * @param {(props: NodeProps<Data>) => Child} View
 * @returns {{definition: NodeDefinition<{seq: number, data: unknown}>, View: (props: any) => Child}}
 */
export function chatNode(name, groupTree, read, View) {
  const kind = `${PACKAGE}-${name}`
  return {
    View,
    definition: {
      kind,
      target: 'chat',
      match: (event) => (read(event) ? { id: String(event.seq), role: 'start' } : null),
      start: (_context, { event }) => ({ seq: event.seq, data: read(event) }),
      update: ({ state }) => state,
      buildViewNode: ({ key, id, state, start }) =>
        state
          ? {
              key,
              id,
              kind,
              groupTree,
              target: 'chat',
              anchorSeq: state.seq,
              location: start?.location ?? { kind: 'unresolved' },
              visibility: 'visible',
              data: state.data,
            }
          : null,
    },
  }
}
