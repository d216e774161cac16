import type { Entry } from '../../src/command/command.ts';
import { BASE, OF_CONVERSATION, TAKES_ID, YES } from '../../src/command/flags.ts';

const PARTIAL = { name: 'partial', summary: 'Leave files that conflict as they are, and do the rest' };

export const changes: Entry[] = [
  {
    name: 'diff',
    args: '[turns]',
    summary: "Show the agent's changes as a patch",
    flags: [OF_CONVERSATION, { name: 'overlay', summary: 'Float it above this tmux or Zentty pane' }],
    prefersText: true,
    load: () => import('../diff.ts'),
  },
  {
    name: 'undo',
    args: '[turns]',
    summary: "Take back the agent's latest changes",
    flags: [YES, { name: 'rewind', summary: 'Rewind the conversation too' }, PARTIAL, OF_CONVERSATION],
    load: () => import('../undo.ts'),
  },
  {
    name: 'redo',
    summary: 'Reverse the latest undo',
    flags: [YES, PARTIAL, OF_CONVERSATION],
    load: () => import('../redo.ts'),
  },
  {
    name: 'checkpoints',
    summary: 'List the turns that changed files',
    flags: [OF_CONVERSATION],
    load: () => import('../checkpoints.ts'),
  },
  {
    name: 'merge',
    ...TAKES_ID,
    summary: "Land a worktree conversation's change on its base branch",
    flags: [YES, { name: 'message', short: 'm', value: 'text', summary: 'Use this commit message' }, BASE],
    load: () => import('../merge.ts'),
  },
  {
    name: 'rebase',
    ...TAKES_ID,
    summary: 'Bring a worktree conversation up to date with its base',
    flags: [YES, BASE],
    load: () => import('../rebase.ts'),
  },
  {
    name: 'sync',
    summary: 'Pull with rebase and push, on the default branch',
    flags: [YES],
    load: () => import('../sync.ts'),
  },
];
