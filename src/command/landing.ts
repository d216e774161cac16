// `merge`, which also ends a set of tries: show the change and its message, ask, and land it.
import { type Agent, openAgent } from '../agent/agent.ts';
import { messageOf, plainDescription } from '../agent/describe.ts';
import { UserError } from '../host/errors.ts';
import { maskSecrets } from '../host/secrets.ts';
import { renderDiff, renderSize } from '../terminal/diff.ts';
import { inert, inertLine } from '../terminal/inert.ts';
import { style } from '../terminal/style.ts';
import { land, planLanding } from '../workspace/worktrees/land.ts';
import { factsOf } from '../workspace/worktrees/place.ts';
import { baseOf, patchOf, sizeOf } from '../workspace/worktrees/work.ts';
import type { CommandContext, CommandResult } from './command.ts';
import { confirmAction } from './confirm.ts';
import { readConversation } from './conversation.ts';
import { maskEnvironmentOf } from './mask-environment.ts';
import { openWorktree, requireWorktree } from './worktree.ts';

type MergeResult = CommandResult & { data: { merged: boolean; [fact: string]: unknown } };

async function messageFor(context: CommandContext, agent: Agent, patch: string): Promise<string> {
  const { flags, signal } = context;
  if (typeof flags.message === 'string' && flags.message.trim()) return flags.message.trim();
  // Nothing is spent on a merge that nobody can confirm.
  const isWanted = flags.yes || (await context.questions());
  const written = isWanted && (await agent.describe(patch, signal));
  return messageOf(written || plainDescription(agent.conversation));
}

async function mergeWith(context: CommandContext, agent: Agent): Promise<MergeResult> {
  const worktree = await openWorktree(context, agent);
  const { id, path, branch } = worktree;
  const base = await baseOf(worktree, context.flags.base as string | undefined);
  const into = inertLine(base.name);
  const landing = await planLanding(worktree, base);
  if (!landing) return { data: { id, merged: false }, text: () => `Nothing to merge: ${into} has all of ${branch}.` };

  const [patch, size] = await Promise.all([
    patchOf(path, base.tip, landing.tree),
    sizeOf(path, base.tip, landing.tree),
  ]);
  const message = await messageFor(context, agent, patch);
  const [subject = '', ...body] = inert(message).split('\n');
  const preview = [renderDiff(maskSecrets(patch)), '', style.bold(subject), ...body, ''].join('\n');
  if (context.flags.yes && !context.json) context.print(`${preview}\n`);
  if (!(await confirmAction(context, preview, `Merge ${branch} into ${into}?`))) {
    return { data: { id, merged: false }, text: () => `Not merged. \`devstation merge ${id}\` offers it again.` };
  }
  const commit = await land(worktree, landing, message);
  agent.record({ type: 'worktree.set', ...factsOf(worktree), base: base.name, start: commit });
  agent.record({
    type: 'note',
    text: `The user merged your work into ${base.name}. Read a file again before you edit it.`,
  });
  return {
    data: { id, merged: true, base: base.name, commit, message, change: size },
    text: () => `${style.green('✔')} Merged ${branch} into ${into} as ${commit.slice(0, 7)}: ${renderSize(size)}`,
  };
}

export async function merge(context: CommandContext, id: string): Promise<MergeResult> {
  const { workspace, session } = context;
  if (requireWorktree(context, readConversation(context, id)).github) {
    throw new UserError('usage', `${id} lands through its pull request: \`devstation resume ${id}\` offers it.`);
  }
  if (session?.agent.conversation.id === id) return mergeWith(context, session.agent);
  await maskEnvironmentOf(context, id);
  const agent = await openAgent({ workspace, settings: await context.settings(), front: 'run', id });
  return mergeWith(context, agent).finally(agent.close);
}
