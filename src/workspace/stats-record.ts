// One line for each turn, across all projects. It holds counts and never a word of the conversation.
import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { personalFolder, type Workspace } from '../host/paths.ts';
import type { Conversation } from '../journal/conversation.ts';
import type { AgentEvent } from '../journal/events.ts';
import type { Usage } from '../journal/messages.ts';
import { addUsage, NO_USAGE } from '../journal/usage.ts';

/** A turn that changed model has a line for each, and `turns` is 1 on the first of them. */
export type StatsLine = Usage & { at: number; project: string; id: string; model: string; turns: number; ms: number };

export const statsPath = (): string => join(personalFolder(), 'stats.jsonl');

function append(line: StatsLine): void {
  try {
    mkdirSync(personalFolder(), { recursive: true, mode: 0o700 });
    // With the line break in front, a line cut by a full disk cannot swallow the next.
    appendFileSync(statsPath(), `\n${JSON.stringify(line)}`, { mode: 0o600 });
  } catch {
    // A read-only home must not fail the work. `doctor` reports it.
  }
}

/** Counts events as they happen and never reads a journal, so a fork adds only what it spends itself. */
export function createTally(workspace: Workspace, conversation: Readonly<Conversation>): (event: AgentEvent) => void {
  let usage = NO_USAGE;
  let model = '';
  let turns = 0;
  /** Undefined between turns. */
  let since: number | undefined;

  function flush(): void {
    if (usage === NO_USAGE) return;
    const at = Date.now();
    append({
      at,
      project: workspace.project ?? workspace.root,
      id: conversation.id,
      model,
      turns,
      ms: at - (since ?? at),
      ...usage,
    });
    [usage, turns, since] = [NO_USAGE, 0, since && at];
  }

  return (event) => {
    if (event.type === 'turn.started') [turns, since] = [1, Date.now()];
    if ('usage' in event) [usage, model] = [addUsage(usage, event.usage), conversation.model?.model ?? ''];
    if (event.type === 'model.changed' || event.type === 'turn.ended' || !since) flush();
    if (event.type === 'turn.ended') [turns, since] = [0, undefined];
  };
}
