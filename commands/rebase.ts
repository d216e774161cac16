import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { confirmAction } from '../src/command/confirm.ts';
import { storedConversationId, type Writer, withConversation } from '../src/command/conversation.ts';
import { openWorktree } from '../src/command/worktree.ts';
import { describeError, UserError } from '../src/host/errors.ts';
import { gitText, isAncestor } from '../src/host/git.ts';
import type { Receipt } from '../src/journal/receipt.ts';
import { plural } from '../src/terminal/format.ts';
import { inertLine } from '../src/terminal/inert.ts';
import { style } from '../src/terminal/style.ts';
import { factsOf, type Worktree } from '../src/workspace/worktrees/place.ts';
import { abandonRebase, continueRebase, release, startRebase, withMarkers } from '../src/workspace/worktrees/rebase.ts';
import { updateSubmodules } from '../src/workspace/worktrees/submodules.ts';
import { type Base, baseOf, conflictsIn, isRebasing, requireSettled, workOf } from '../src/workspace/worktrees/work.ts';

/** `conflicts` is undefined when no rebase was begun. */
type Begun = { worktree: Worktree; base: Base; conflicts?: string[]; isCurrent?: boolean };

async function upstreamOf({ flags, signal }: CommandContext, worktree: Worktree): Promise<Base> {
  const named = flags.base as string | undefined;
  if (!worktree.github) return baseOf(worktree, named);
  return (await import('../src/workspace/github/publish.ts')).fetchUpstream(worktree, worktree.github, signal, named);
}

async function begin(context: CommandContext, writer: Writer): Promise<Begun> {
  const worktree = await openWorktree(context, writer);
  const { path, branch } = worktree;
  const base = await upstreamOf(context, worktree);
  if (isRebasing(path)) {
    if (!(await confirmAction(context, `A rebase of ${branch} is unfinished.`, 'Take it up?')))
      return { worktree, base };
    const conflicts = await conflictsIn(path);
    return { worktree, base, conflicts: conflicts.length > 0 ? conflicts : await continueRebase(path) };
  }
  await requireSettled(worktree);
  // A kill may have left uncommitted work held in commits.
  await release(path);
  const work = await workOf({ ...worktree, base: base.name });
  if (work.from === base.tip) return { worktree, base, isCurrent: true };
  const count = Number(await gitText(path, ['rev-list', '--count', `${work.head}..${base.tip}`]));
  const name = inertLine(base.name);
  const preview = `${name} has ${plural(count, 'new commit')}. Uncommitted changes in the worktree are carried along.`;
  if (!(await confirmAction(context, preview, `Rebase ${branch} onto ${name}?`))) return { worktree, base };
  return { worktree, base, conflicts: await startRebase(path, work.from, base.tip) };
}

async function letAgentResolve(context: CommandContext, id: string, text: string): Promise<Receipt> {
  const { session, flags, signal } = context;
  const input = { text };
  await session?.open(id);
  if (session) return session.agent.runTurn(input, signal);
  const { runHeadless } = await import('../src/cli/headless.ts');
  // Here -y answers the question, and is not auto mode.
  return (await runHeadless({ ...context, flags: { ...flags, yes: false } }, { id, input })).data as Receipt;
}

async function resolveAll(
  context: CommandContext,
  { worktree: { id, path }, base, conflicts = [] }: Begun,
): Promise<void> {
  for (let files = conflicts; files.length > 0; files = await continueRebase(path)) {
    const list = files.join(', ');
    const preview = `${style.yellow('Conflicts')} in ${inertLine(list)}`;
    if (!(await confirmAction(context, preview, 'Let the agent resolve them?'))) {
      throw new UserError('conflict', `The change conflicts with ${base.name} in ${list}.`);
    }
    const request =
      `A rebase onto ${base.name} stopped at conflicts in ${list}. Edit those files so that both sides' intent ` +
      'is kept and no conflict marker is left. Do not stage, commit or continue the rebase: that is done for you.';
    const { outcome, error } = await letAgentResolve(context, id, request);
    if (outcome !== 'done') throw new UserError('conflict', `The agent did not finish. ${error ?? ''}`.trim());
    const left = withMarkers(path, files);
    if (left.length > 0) throw new UserError('conflict', `Conflict markers are still in ${left.join(', ')}.`);
    if (!isRebasing(path)) return release(path);
  }
}

export async function run(context: CommandContext): Promise<CommandResult> {
  const id = storedConversationId(context, context.args[0]);
  const begun = await withConversation(context, id, (writer) => begin(context, writer));
  const { worktree, base, conflicts, isCurrent } = begun;
  const { path, branch } = worktree;
  const name = inertLine(base.name);
  const data = { id, base: base.name, rebased: Boolean(conflicts), conflicts: conflicts ?? [] };
  if (!conflicts)
    return { data, text: () => (isCurrent ? `${branch} is up to date with ${name}.` : 'Nothing was changed.') };

  await resolveAll(context, begun).catch(async (error) => {
    await abandonRebase(path);
    const { code, message } = describeError(error);
    const text = 'The rebase was abandoned, and the files are as they were before it.';
    await withConversation(context, id, ({ record }) => record({ type: 'note', text }));
    throw new UserError(code, `${message} ${text}`);
  });
  await updateSubmodules(worktree);
  const isOnBase = base.name !== branch && (await isAncestor(path, base.tip, 'HEAD'));
  await withConversation(context, id, ({ conversation, record }) => {
    const facts = conversation.worktree ?? factsOf(worktree);
    if (isOnBase) record({ type: 'worktree.set', ...facts, base: base.name, start: base.tip });
    record({ type: 'note', text: `Your branch was rebased onto ${base.name}. Read a file again before you edit it.` });
  });
  return { data, text: () => `${style.green('✔')} Rebased ${branch} onto ${name}.` };
}
