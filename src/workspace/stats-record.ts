// One line for each turn, across all projects. It holds counts and never a word of the conversation.
import { appendFileSync, closeSync, mkdirSync, openSync, rmSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../host/attempt.ts';
import { personalFolder, type Workspace } from '../host/paths.ts';
import type { Conversation } from '../journal/conversation.ts';
import type { AgentEvent } from '../journal/events.ts';
import type { Usage } from '../journal/messages.ts';
import { addUsage, NO_USAGE } from '../journal/usage.ts';

/** A turn that changed model has a line for each, and `turns` is 1 on the first of them. */
export type StatsLine = Usage & { at: number; project: string; id: string; model: string; turns: number; ms: number };

export const statsPath = (): string => join(personalFolder(), 'stats.jsonl');
/** A file for each line that is still growing. That of a turn that was killed stays, and counts. */
export const openLinesFolder = (): string => join(personalFolder(), 'stats-open');

type OpenLine = { update(line: StatsLine): void; close(): void };

/** Rewritten in place, which costs a step one system call. */
function openLine(id: string): OpenLine {
  mkdirSync(openLinesFolder(), { recursive: true, mode: 0o700 });
  const path = join(openLinesFolder(), `${id}-${Date.now()}.json`);
  const file = openSync(path, 'wx', 0o600);
  let text = '';
  return {
    update(line) {
      text = JSON.stringify(line).padEnd(text.length);
      writeSync(file, text, 0);
    },
    close() {
      closeSync(file);
      // With the line break in front, a line cut by a full disk cannot swallow the next.
      appendFileSync(statsPath(), `\n${text.trimEnd()}`, { mode: 0o600 });
      rmSync(path);
    },
  };
}

/** Counts events as they happen and never reads a journal, so a fork adds only what it spends itself. */
export function createTally(workspace: Workspace, conversation: Readonly<Conversation>): (event: AgentEvent) => void {
  const project = workspace.project ?? workspace.root;
  let open: OpenLine | undefined;
  let line: StatsLine | undefined;
  let turns = 0;
  /** Undefined between turns. */
  let since: number | undefined;

  // A read-only home must not fail the work. `doctor` reports it.
  function save(counts: Omit<StatsLine, 'at' | 'ms'>): void {
    const at = Date.now();
    const next = { ...counts, at, ms: at - (since ?? at) };
    line = next;
    open ??= attempt(() => openLine(conversation.id));
    attempt(() => open?.update(next));
  }

  function close(): void {
    if (!line) return;
    save(line);
    attempt(() => open?.close());
    [open, line, turns, since] = [undefined, undefined, 0, since && Date.now()];
  }

  return (event) => {
    if (event.type === 'turn.started') [turns, since] = [1, Date.now()];
    if ('usage' in event) {
      const usage = addUsage(line ?? NO_USAGE, event.usage);
      if (usage !== NO_USAGE)
        save({ project, id: conversation.id, model: conversation.model?.model ?? '', turns, ...usage });
    }
    if (event.type === 'model.changed' || event.type === 'turn.ended' || !since) close();
    if (event.type === 'turn.ended') [turns, since] = [0, undefined];
  };
}
