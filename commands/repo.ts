import { runHeadless } from '../src/cli/headless.ts';
import { agentOptions } from '../src/command/agent-options.ts';
import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { planTries } from '../src/command/tries-plan.ts';
import { UserError } from '../src/host/errors.ts';
import { gitText } from '../src/host/git.ts';
import { inertLine } from '../src/terminal/inert.ts';
import { style } from '../src/terminal/style.ts';
import { parseRepository } from '../src/workspace/github/address.ts';
import { connect } from '../src/workspace/github/api.ts';
import { updateClone } from '../src/workspace/github/clone.ts';
import { noPushRights } from '../src/workspace/github/publish.ts';
import { checkAccess } from '../src/workspace/github/repository.ts';
import type { Origin } from '../src/workspace/worktrees/create.ts';

/** A fork is made in the user's name, so `-y` does not agree to it. */
async function agreesToFork({ questions, signal }: CommandContext, repository: string): Promise<boolean> {
  const choices = [
    { value: true, label: 'Yes, fork it when the pull request is approved', key: 'y' },
    { value: false, label: 'No', key: 'n' },
  ];
  const question = `You cannot push to ${repository}. Send the change from a fork?`;
  if (await (await questions())?.choose(question, choices, { signal })) return true;
  throw noPushRights(repository);
}

/** Everything that could stop the pull request is checked here, before the first request to a model. */
async function prepare(context: CommandContext, address: string): Promise<Origin> {
  const { workspace, flags, signal } = context;
  const { server, repository: named } = parseRepository(address);
  const github = await connect(server, signal);
  const { repository, defaultBranch, canPush } = await checkAccess(github, named);
  const fork = Boolean(flags.fork) || (!canPush && (await agreesToFork(context, repository)));
  const target = { host: new URL(server.web).host, repository, draft: Boolean(flags.draft), fork };
  const base = (flags.base as string | undefined) ?? defaultBranch;
  if (!context.json) process.stderr.write(style.dim(`Fetching ${repository} (${inertLine(base)})…\n`));
  const clone = await updateClone(github, workspace, target, base);
  return { github: target, base, start: await gitText(clone, ['rev-parse', `refs/remotes/origin/${base}`]) };
}

export async function run(context: CommandContext): Promise<CommandResult> {
  if (context.flags.detach) return (await import('../src/control/detach.ts')).detach(context, 'repo');
  const [address = '', ...words] = context.args;
  const input = { text: words.join(' ').trim() };
  if (!input.text) throw new UserError('usage', 'Say what to do, as in: devstation repo owner/name "fix the typo"');
  // Wrong flags are reported before a long clone.
  await agentOptions(context);
  if (context.flags.tries) await planTries(context);
  const origin = await prepare(context, address);
  if (!context.flags.tries) return runHeadless(context, { input, worktree: origin });
  return (await import('../src/cli/tries.ts')).runTries(context, { input, origin });
}
