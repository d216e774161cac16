// The new events of every conversation in a workspace.
import { errorCode } from '../host/errors.ts';
import { lockHolder } from '../host/lock.ts';
import type { Workspace } from '../host/paths.ts';
import { readDigest } from '../journal/digest.ts';
import { readEvents } from '../journal/read.ts';
import {
  conversationFolder,
  journalPath,
  listConversations,
  type Stored,
  storedConversations,
} from '../journal/store.ts';
import { publicEvent } from './public-event.ts';

type Place = { offset: number; size: number; inTurn: boolean };

/** Returns a function that passes on whatever was written since it was last called. */
export function workspaceEvents(
  workspace: Workspace,
  onEvent: (conversation: string, event: Record<string, unknown>) => void,
  onUnreadable: (error: unknown) => void,
): () => void {
  const running = listConversations(workspace).flatMap(({ id, state }) => (state === 'running' ? id : []));
  const places = new Map<string, Place>();
  for (const { id, size } of storedConversations(workspace)) {
    const inTurn = running.includes(id);
    // A record may be half written just now.
    const offset = inTurn ? readDigest(journalPath(workspace, id), id).offset : size;
    places.set(id, { offset, size: offset, inTurn });
  }

  const hasWriter = (id: string): boolean => lockHolder(conversationFolder(workspace, id)) !== undefined;

  function catchUp({ id, size }: Stored, place: Place): void {
    place.size = size;
    // A writer that takes over cuts off a broken last record.
    place.offset = readEvents(journalPath(workspace, id), Math.min(place.offset, size), (event) => {
      if (event.type === 'turn.started' || event.type === 'turn.ended') place.inTurn = event.type === 'turn.started';
      onEvent(id, publicEvent(event));
    });
  }

  function look(stored: Stored): void {
    const place = places.get(stored.id) ?? { offset: 0, size: 0, inTurn: false };
    places.set(stored.id, place);
    // In this order, so that a writer's last records are not taken for a crash.
    const isAbandoned = place.inTurn && !hasWriter(stored.id);
    if (isAbandoned || stored.size !== place.size) catchUp(stored, place);
    if (!isAbandoned || !place.inTurn || hasWriter(stored.id)) return;
    place.inTurn = false;
    onEvent(stored.id, { type: 'conversation.crashed', ts: new Date().toISOString() });
  }

  return () => {
    for (const stored of storedConversations(workspace).reverse()) {
      try {
        look(stored);
      } catch (error) {
        if (errorCode(error) !== 'ENOENT') onUnreadable(error);
      }
    }
  };
}
