import type { Settings } from '../host/settings-schema.ts';
import type { Conversation } from '../journal/conversation.ts';
import type { EventBody } from '../journal/events.ts';
import type { Model } from '../providers/model.ts';
import { resolveModel } from '../providers/resolve.ts';

/**
 * The model that the user names now, else the one they chose for this conversation, else the settings' own.
 * A journal never changes the provider, so it cannot send a request anywhere new.
 */
export async function chooseModel(
  settings: Settings,
  { model: current }: Readonly<Conversation>,
  named: string | undefined,
): Promise<{ model: Model; event?: EventBody }> {
  let model = await resolveModel({ ...settings, model: named ?? settings.model });
  const kept = !named && current?.chosen && current.provider === model.provider ? current.model : undefined;
  if (kept && kept !== model.name) model = await resolveModel({ ...settings, model: kept });
  const chosen = named || kept ? true : undefined;
  const { provider, name, contextWindow } = model;
  const same = current?.provider === provider && current.model === name && current.chosen === chosen;
  if (same && current.contextWindow === contextWindow) return { model };
  return { model, event: { type: 'model.changed', provider, model: name, contextWindow, chosen } };
}
