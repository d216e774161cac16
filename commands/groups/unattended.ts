import type { Entry } from '../../src/command/command.ts';
import { RUN_FLAGS, TURN_FLAGS, YES } from '../../src/command/flags.ts';

const PAIRS = { value: 'NAME=value', repeats: true, separator: '\0' };

export const unattended: Entry[] = [
  {
    name: 'schedule',
    args: '[add|list|update|pause|resume|remove|run] [goal|name] [goal]',
    completes: ['add', 'list', 'update', 'pause', 'resume', 'remove', 'run'],
    summary: "Run a goal at set times, through the system's scheduler",
    flags: [
      { name: 'name', value: 'name', summary: 'What to call the schedule' },
      { name: 'cron', value: 'expression', summary: 'When, such as "0 7 * * 1-5"' },
      { name: 'at', value: 'time', summary: 'The time of day, such as 09:00 or 9am' },
      { name: 'days', value: 'days', repeats: true, summary: 'With --at: such as monday,friday or Mon-Fri' },
      { name: 'every-days', value: 'n', summary: 'With --at: every n days' },
      { name: 'start-date', value: 'date', summary: 'With --every-days: the first day, such as 2027-01-06' },
      { name: 'timezone', value: 'zone', summary: "Such as Europe/Berlin (default: this computer's)" },
      { name: 'unset', value: 'flag', repeats: true, summary: 'With update: drop a stored flag, such as budget' },
      { name: 'refresh', summary: "With update: take PATH and the model's variables from this shell again" },
      ...RUN_FLAGS,
    ],
    load: () => import('../schedule.ts'),
  },
  {
    name: 'env',
    args: '[create|update|list|show|delete] [name…]',
    completes: ['create', 'update', 'list', 'show', 'delete'],
    summary: 'Keep variables, secrets, an init script and a home folder under a name',
    flags: [
      { name: 'set', ...PAIRS, summary: 'Store a value: a secret, unless it is plainly harmless' },
      { name: 'secret', ...PAIRS, summary: 'Store a secret; NAME alone takes the exported value' },
      { name: 'var', ...PAIRS, summary: 'Store a value that is never masked' },
      { name: 'unset', ...PAIRS, value: 'NAME', summary: 'Remove a value' },
      { name: 'from', value: 'file', summary: 'Read a dotenv file; - waits for stdin' },
      { name: 'init', value: 'file|command', summary: 'Run this once in the sandbox, to install tools' },
      { name: 'no-init', summary: 'Remove the init script' },
      YES,
    ],
    load: () => import('../env.ts'),
  },
  {
    name: 'sandbox',
    args: '[start|exec|stop|list] [name] [command…]',
    completes: ['start', 'exec', 'stop', 'list'],
    summary: "Use the agent's sandbox by hand",
    flags: [
      ...TURN_FLAGS.filter(({ name }) => ['env', 'plan'].includes(name)),
      { ...YES, summary: "Auto mode's sandbox, which has the network" },
      { name: 'timeout', value: 'time', summary: 'End it after this long without a command (default 1h)' },
    ],
    only: 'shell',
    load: () => import('../sandbox.ts'),
  },
];
