import type { Entry } from '../../src/command/command.ts';
import { BASE, DETACH, OPEN_PR, RUN_FLAGS, TAKES_ID, TRIES, TURN_FLAGS } from '../../src/command/flags.ts';

export const work: Entry[] = [
  {
    name: 'session',
    args: '[message…]',
    summary: 'Start the session (the default)',
    flags: RUN_FLAGS,
    only: 'shell',
    prefersText: true,
    load: () => import('../session.ts'),
  },
  {
    name: 'run',
    args: '[goal…]',
    summary: 'Do one task and print a receipt',
    flags: RUN_FLAGS,
    only: 'shell',
    load: () => import('../run.ts'),
  },
  {
    name: 'repo',
    args: '<owner/name> <goal…>',
    summary: 'Do a task on a GitHub repository and offer a pull request',
    flags: [
      ...TURN_FLAGS,
      { name: 'worktree', summary: 'Changes nothing: it always works in one' },
      TRIES,
      DETACH,
      OPEN_PR,
      { name: 'draft', summary: 'Open the pull request as a draft' },
      { name: 'fork', summary: 'Push to your own fork' },
      BASE,
    ],
    only: 'shell',
    load: () => import('../repo.ts'),
  },
  {
    name: 'resume',
    args: '[id] [note…]',
    completes: 'conversation',
    summary: 'Continue a conversation',
    flags: [
      ...TURN_FLAGS,
      { name: 'worktree', summary: 'Go on only if it has a worktree of its own' },
      { ...TRIES, summary: 'Go on in n copies at once, judged by --check; --model may be a list' },
      OPEN_PR,
      DETACH,
    ],
    load: () => import('../resume.ts'),
  },
  {
    name: 'fork',
    ...TAKES_ID,
    summary: 'Copy a conversation to try another way',
    flags: [
      { name: 'pane', summary: 'Open the copy in a new tmux or Zentty pane' },
      { name: 'open', summary: 'Open the copy in this terminal' },
    ],
    midTurn: 'pane',
    load: () => import('../fork.ts'),
  },
];
