import type { Entry } from '../../src/command/command.ts';
import { OF_CONVERSATION, TAKES_ID, WORKTREE_FLAGS, YES } from '../../src/command/flags.ts';

export const conversations: Entry[] = [
  {
    name: 'new',
    aliases: ['clear'],
    summary: 'Start a new conversation',
    flags: WORKTREE_FLAGS,
    only: 'session',
    load: () => import('../new.ts'),
  },
  {
    name: 'sessions',
    summary: 'List conversations',
    flags: [{ name: 'all', short: 'a', summary: 'Include archived and older ones' }],
    midTurn: true,
    load: () => import('../sessions.ts'),
  },
  {
    name: 'rename',
    args: '<title…>',
    summary: 'Give the conversation a title',
    flags: [OF_CONVERSATION],
    midTurn: true,
    load: () => import('../rename.ts'),
  },
  {
    name: 'archive',
    ...TAKES_ID,
    summary: 'Hide a conversation from the list',
    flags: [{ name: 'restore', summary: 'List it again' }],
    load: () => import('../archive.ts'),
  },
  {
    name: 'delete',
    ...TAKES_ID,
    summary: 'Delete a conversation for good',
    flags: [YES, { name: 'discard', summary: "With -y: lose its worktree's unmerged work too" }],
    load: () => import('../delete.ts'),
  },
  {
    name: 'export',
    ...TAKES_ID,
    summary: 'Write a conversation out as Markdown',
    prefersText: true,
    load: () => import('../export.ts'),
  },
  {
    name: 'compact',
    args: '[focus…]',
    summary: 'Summarise the conversation to free context',
    only: 'session',
    load: () => import('../compact.ts'),
  },
  {
    name: 'exit',
    aliases: ['quit'],
    summary: 'Leave the session',
    only: 'session',
    midTurn: true,
    load: () => import('../exit.ts'),
  },
];
