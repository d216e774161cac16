import type { Entry } from '../../src/command/command.ts';
import { YES } from '../../src/command/flags.ts';

export const setup: Entry[] = [
  {
    name: 'config',
    args: '[get|set|unset|path] [name] [value…]',
    completes: ['get', 'set', 'unset', 'path'],
    summary: 'Show or change settings',
    flags: [{ name: 'project', summary: "Use the project's file, not your own" }],
    load: () => import('../config.ts'),
  },
  {
    name: 'trust',
    summary: "Review and allow the project's own settings",
    flags: [YES],
    load: () => import('../trust.ts'),
  },
  { name: 'doctor', summary: 'Check the set-up and the model, and name each fix', load: () => import('../doctor.ts') },
  {
    name: 'completion',
    args: '<shell>',
    completes: ['bash', 'zsh', 'fish'],
    summary: 'Print a completion script for bash, zsh or fish',
    only: 'shell',
    prefersText: true,
    load: () => import('../completion.ts'),
  },
  {
    name: 'upgrade',
    summary: 'Install the latest version from where this one came',
    flags: [{ name: 'check', summary: 'Only say whether there is one' }],
    only: 'shell',
    load: () => import('../upgrade.ts'),
  },
  {
    name: 'version',
    summary: 'Print the version',
    prefersText: true,
    midTurn: true,
    load: () => import('../version.ts'),
  },
  {
    name: 'help',
    args: '[command]',
    completes: 'command',
    summary: 'List the commands, or explain one',
    prefersText: true,
    midTurn: true,
    load: () => import('../help.ts'),
  },
];
