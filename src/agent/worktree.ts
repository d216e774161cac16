// A conversation's life in a worktree: entering it, setting it up, and leaving no trace if nothing happened.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Workspace } from '../host/paths.ts';
import { settingsTrustItem } from '../host/settings.ts';
import type { AgentEvent } from '../journal/events.ts';
import type { Journal } from '../journal/writer.ts';
import { createWorktree, type Origin, reopenWorktree } from '../workspace/worktrees/create.ts';
import { factsOf, type Worktree, workspaceOf, worktreeOf } from '../workspace/worktrees/place.ts';
import type { Runtime } from './runtime.ts';

type Host = Pick<Runtime, 'settings' | 'record' | 'shell'> & { emit(event: AgentEvent): void };

type Stay = {
  workspace: Workspace;
  /** Before the first turn or command, and again after the folder was made anew. */
  setUp(host: Host, signal: AbortSignal): Promise<void>;
  /** After the journal is closed. */
  leave(): Promise<void>;
};

const SET_UP = { mode: 'normal', needs: ['network'], timeoutSeconds: 1800, outputLimit: 4000 } as const;

function welcome({ id, branch, base, start, path, github }: Worktree, wasRemade: boolean): string {
  if (wasRemade) {
    return `The worktree had been removed, and was made again from ${branch}. Uncommitted changes went with it; \`devstation diff --id ${id}\` still has the agent's.`;
  }
  const left = github ? '' : ' Uncommitted changes stay in your checkout.';
  return `Working on ${branch}, from ${base ?? start.slice(0, 7)}, in ${path}.${left}`;
}

async function fillSubmodules({ record }: Host, worktree: Worktree): Promise<void> {
  const lacking = await (await import('../workspace/worktrees/submodules.ts')).updateSubmodules(worktree);
  const empty =
    lacking.length > 0 ? ` These stay empty until \`git submodule update --init\`: ${lacking.join(', ')}.` : '';
  record({ type: 'notice', text: `Changes inside submodules are not merged.${empty}` });
}

/** In the sandbox, because a worktree that is made again holds the model's code. */
async function runSetUp({ record, emit, shell }: Host, command: string, signal: AbortSignal): Promise<void> {
  // It is shown like a command of the user's, which it is.
  emit({ type: 'tool.started', ts: new Date().toISOString(), callId: 'user', tool: 'shell', subject: command });
  const { exitCode, output, notes, stopped } = await (await shell()).run(command, { ...SET_UP, signal });
  if (stopped === 'timeout') notes.push(`The set-up was stopped after ${SET_UP.timeoutSeconds / 60} minutes.`);
  record({ type: 'user.command', command, exitCode, output: exitCode === 0 ? '' : [output, ...notes].join('\n') });
}

async function furnish(host: Host, workspace: Workspace, worktree: Worktree, signal: AbortSignal): Promise<void> {
  const { worktreeCopy, worktreeSetup } = host.settings;
  if (worktreeCopy.length > 0) {
    await (await import('../workspace/worktrees/copy.ts')).copyIgnored(worktree, worktreeCopy);
  }
  if (worktreeSetup) await runSetUp(host, worktreeSetup, signal);
  else if (worktreeCopy.length === 0 && /^set worktree/m.test((await settingsTrustItem(workspace))?.content ?? '')) {
    host.record({ type: 'notice', text: "The project's worktree set-up waits for `devstation trust`." });
  }
}

/** Makes the worktree from `origin`, or else opens the one that the journal names. */
export async function enterWorktree(workspace: Workspace, journal: Journal, origin?: Origin): Promise<Stay> {
  const { conversation } = journal;
  const current = (): Worktree => worktreeOf(workspace, conversation) as Worktree;
  let wasRemade = false;
  // What the first request needs is loaded while git works.
  setImmediate(() => import('../providers/transport.ts'));
  try {
    if (origin) journal.record({ type: 'worktree.set', ...(await createWorktree(workspace, conversation.id, origin)) });
    else wasRemade = await reopenWorktree(current());
  } catch (error) {
    journal.close();
    throw error;
  }
  if (wasRemade) journal.record({ type: 'worktree.set', ...factsOf(current()), prepared: false });

  return {
    workspace: workspaceOf(workspace, conversation),
    async setUp(host, signal) {
      const worktree = current();
      if (worktree.prepared) return;
      host.record({ type: 'notice', text: welcome(worktree, wasRemade) });
      if (wasRemade) host.record({ type: 'note', text: 'Your uncommitted changes are gone. Read files again.' });
      if (existsSync(join(worktree.path, '.gitmodules'))) await fillSubmodules(host, worktree);
      // These settings were written for the user's project, not for a clone of another.
      if (!worktree.github) await furnish(host, workspace, worktree, signal);
      if (!signal.aborted) host.record({ type: 'worktree.set', ...factsOf(worktree), prepared: true });
    },
    async leave() {
      if (!origin || conversation.messages.length > 0) return;
      const { holdingsOf, removeConversation } = await import('../workspace/worktrees/remove.ts');
      const { commits, files, ignored } = await holdingsOf(current(), []);
      if (commits + files.length + ignored.length === 0) await removeConversation(workspace, conversation);
    },
  };
}
