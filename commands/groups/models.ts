import type { Entry } from '../../src/command/command.ts';
import { TAKES_ID, YES } from '../../src/command/flags.ts';
import { EFFORTS } from '../../src/host/effort.ts';
import { PROVIDERS } from '../../src/providers/presets.ts';

const TOGGLE = { args: '[on|off]', completes: ['on', 'off'], only: 'session', midTurn: true } satisfies Partial<Entry>;
const PROVIDER = { args: '[provider]', completes: PROVIDERS };

export const models: Entry[] = [
  { name: 'plan', ...TOGGLE, summary: 'Plan mode: look and plan, change nothing', load: () => import('../plan.ts') },
  { name: 'approve', ...TOGGLE, summary: 'Auto mode: only critical actions ask', load: () => import('../approve.ts') },
  {
    name: 'model',
    args: '[name]',
    completes: 'model',
    summary: "Switch this conversation's model",
    only: 'session',
    load: () => import('../model.ts'),
  },
  {
    name: 'models',
    ...PROVIDER,
    summary: 'Choose the default model, with prices and windows',
    flags: [{ name: 'list', short: 'l', summary: 'Only list them' }],
    load: () => import('../models.ts'),
  },
  {
    name: 'effort',
    args: '[level]',
    completes: ['default', ...EFFORTS],
    summary: 'Set how hard the model thinks',
    only: 'session',
    load: () => import('../effort.ts'),
  },
  {
    name: 'login',
    ...PROVIDER,
    summary: 'Set up a key, a local server or the embedded model',
    flags: [
      { name: 'base-url', value: 'url', summary: 'The address of a gateway or server' },
      { name: 'model', value: 'name', summary: 'The model to check and use' },
      { ...YES, summary: 'Download the embedded model without asking' },
    ],
    load: () => import('../login.ts'),
  },
  { name: 'logout', ...PROVIDER, summary: 'Remove a stored key', load: () => import('../logout.ts') },
  {
    name: 'usage',
    aliases: ['cost'],
    ...TAKES_ID,
    summary: 'Show tokens, cost and what fills the context',
    midTurn: true,
    load: () => import('../usage.ts'),
  },
  {
    name: 'stats',
    summary: 'Show a year of activity, tokens and cost across projects',
    flags: [{ name: 'all', short: 'a', summary: 'List every model and conversation' }],
    load: () => import('../stats.ts'),
  },
];
