// How a turn of a `repo` conversation ends: the change is shown, and sent only on a yes.
import { UserError } from '../host/errors.ts';
import { maskSecrets } from '../host/secrets.ts';
import { type ApprovalRequest, type GitHubTarget, PULL_REQUEST } from '../journal/events.ts';
import { type Destination, destinationOf, publish } from '../workspace/github/publish.ts';
import { factsOf, type Worktree, worktreeOf } from '../workspace/worktrees/place.ts';
import {
  commitWork,
  isRebasing,
  patchOf,
  requireSettled,
  treeOfCommit,
  type Work,
  workOf,
} from '../workspace/worktrees/work.ts';
import { type Description, describeChange, messageOf } from './describe.ts';
import { type Approver, putQuestion } from './gate.ts';
import type { Runtime } from './runtime.ts';

function requestFor(worktree: Worktree, to: Destination, work: Work, text: Description, diff: string): ApprovalRequest {
  const { branch, base, github } = worktree;
  const action = to.open
    ? `updates pull request #${to.open.number}`
    : `opens a ${github?.draft ? 'draft ' : ''}pull request`;
  return {
    // An answer that was given for other files does not fit.
    callId: `pull-${work.tree}`,
    tool: PULL_REQUEST,
    subject: `${to.github.web}/${to.repository}: ${branch} into ${base}`,
    diff,
    description: messageOf(text),
    reason: `pushes ${branch} to ${to.viaFork ? 'your fork of ' : ''}${to.repository} and ${action}`,
    critical: true,
  };
}

/** The words that were shown before, while the files are the same. */
async function wordsFor(runtime: Runtime, { tree }: Work, diff: string, signal: AbortSignal): Promise<Description> {
  const { proposal } = runtime.conversation;
  if (proposal?.tree === tree) return proposal;
  const description = await describeChange(runtime, diff, signal);
  runtime.record({ type: 'pull.proposed', tree, ...description });
  return description;
}

/** Resolves with what the user wants done first, if they said so. */
export async function offerPullRequest(
  runtime: Runtime,
  approver: Approver | undefined,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { workspace, conversation, record } = runtime;
  const say = (text: string): undefined => void record({ type: 'notice', text });
  const worktree = worktreeOf(workspace, conversation) as Worktree & { github: GitHubTarget };
  const { path, branch, github: target } = worktree;
  // A turn that resolves conflicts is not the end of the work.
  if (isRebasing(path)) return say(`Nothing is pushed until \`rebase ${worktree.id}\` has finished.`);
  await requireSettled(worktree);
  const work = await workOf(worktree);
  const sent = target.published && /^[0-9a-f]+$/.test(target.published.commit) ? target.published.commit : undefined;
  if (work.tree === (await treeOfCommit(path, sent ?? work.from))) {
    return say(sent ? 'Nothing new to push.' : 'Nothing changed, so there is no pull request to open.');
  }

  const destination = await destinationOf(worktree, target, signal);
  const diff = await patchOf(path, (destination.open && sent) || work.from, work.tree);
  if (maskSecrets(diff) !== diff) {
    throw new UserError('secret', `The change holds one of your keys, so it was not pushed. Take it out in ${path}.`);
  }
  const { title, body } = await wordsFor(runtime, work, diff, signal);
  const request = requestFor(worktree, destination, work, { title, body }, diff);
  const answer = await putQuestion(request, { record, approver }, signal);
  if (answer.answer === 'no') return answer.feedback ?? say(`Nothing was pushed. The work stays on ${branch}.`);

  // What was shown is what is sent, even if the files changed while the question was open.
  const commit = await commitWork(worktree, work, messageOf({ title, body }));
  const published = await publish(worktree, destination, { commit, title, body });
  record({ type: 'worktree.set', ...factsOf(worktree), github: { ...target, published } });
  return say(`${destination.open ? 'Updated' : 'Opened'} pull request #${published.number}: ${published.url}`);
}
