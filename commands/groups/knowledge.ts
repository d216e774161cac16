import type { Entry } from '../../src/command/command.ts';
import { DETACH, TURN_FLAGS, WORKTREE_FLAGS } from '../../src/command/flags.ts';

export const knowledge: Entry[] = [
  {
    name: 'skill',
    aliases: ['skills'],
    args: '[name|add|remove] [task…]',
    completes: 'skill',
    summary: 'List the skills, run one, or install from a folder or git URL',
    flags: [
      ...TURN_FLAGS,
      ...WORKTREE_FLAGS,
      DETACH,
      { name: 'project', summary: "Add to or remove from the project's skills, not your own" },
    ],
    load: () => import('../skill.ts'),
  },
  {
    name: 'memory',
    args: '[add|remove] [note…]',
    completes: ['add', 'remove'],
    summary: 'Show, add or remove the notes that conversations start with',
    load: () => import('../memory.ts'),
  },
  {
    name: 'index',
    args: '[words…]',
    summary: 'Update the code index, or search it in plain words',
    flags: [{ name: 'rebuild', summary: 'Build it again from nothing' }],
    load: () => import('../index.ts'),
  },
  {
    name: 'tools',
    args: '[command…]',
    verbatim: true,
    summary: "List the model's tools and what would ask",
    flags: TURN_FLAGS.filter(({ name }) => ['yes', 'plan', 'no-sandbox'].includes(name)),
    midTurn: true,
    load: () => import('../tools.ts'),
  },
  {
    name: 'mcp',
    args: '[add|remove|login|logout] [name] [command|url…]',
    completes: ['add', 'remove', 'login', 'logout'],
    summary: 'List MCP servers and their tools, or add one',
    flags: [{ name: 'project', summary: "Use the project's file, not your own" }],
    load: () => import('../mcp.ts'),
  },
];
