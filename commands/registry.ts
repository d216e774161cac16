import type { Command } from '../src/command/command.ts';
import { DETACH, OPEN_PR, TRIES, TURN_FLAGS, WORKTREE_FLAGS, YES } from '../src/command/flags.ts';
import { PROVIDERS } from '../src/providers/presets.ts';

type Entry = Omit<Command, 'group' | 'load'>;

const group = (name: string, entries: Entry[]): Command[] =>
  entries.map((entry) => ({ ...entry, group: name, load: () => import(`../commands/${entry.name}.ts`) }));

const ID = { args: '[id]', completes: 'conversation' } as const;
const TOGGLE = { args: '[on|off]', completes: ['on', 'off'], only: 'session' } satisfies Partial<Entry>;
const PROVIDER = { args: '[provider]', completes: PROVIDERS };
const OF_CONVERSATION = { name: 'id', value: 'id', summary: 'The conversation (default: the current or latest)' };
const PARTIAL = { name: 'partial', summary: 'Leave files that conflict as they are, and do the rest' };
const PAIRS = { value: 'NAME=value', repeats: true, separator: '\0' };
const BASE = { name: 'base', value: 'branch', summary: 'Use this branch as the base' };
const RUN_FLAGS = [...TURN_FLAGS, ...WORKTREE_FLAGS, TRIES, DETACH];

export const commands: Command[] = [
  ...group('Work', [
    {
      name: 'session',
      args: '[message…]',
      summary: 'Start the session (the default)',
      flags: [...TURN_FLAGS, ...WORKTREE_FLAGS, TRIES],
      only: 'shell',
      prefersText: true,
    },
    {
      name: 'run',
      args: '[goal…]',
      summary: 'Do one task and print a receipt',
      flags: RUN_FLAGS,
      only: 'shell',
    },
    {
      name: 'repo',
      args: '<owner/name> <goal…>',
      summary: 'Do a task on a GitHub repository and offer a pull request',
      flags: [
        ...TURN_FLAGS,
        TRIES,
        DETACH,
        OPEN_PR,
        { name: 'draft', summary: 'Open the pull request as a draft' },
        { name: 'fork', summary: 'Push to your own fork' },
        BASE,
      ],
      only: 'shell',
    },
    {
      name: 'resume',
      args: '[id] [note…]',
      completes: 'conversation',
      summary: 'Continue a conversation',
      flags: [...TURN_FLAGS, OPEN_PR, DETACH],
    },
    {
      name: 'fork',
      ...ID,
      summary: 'Copy a conversation to try another way',
      flags: [
        { name: 'pane', summary: 'Open the copy in a new tmux or Zentty pane' },
        { name: 'open', summary: 'Open the copy in this terminal' },
      ],
    },
  ]),
  ...group('From elsewhere', [
    {
      name: 'status',
      ...ID,
      summary: 'Show what a conversation is doing',
      flags: [
        { name: 'follow', short: 'f', summary: 'Follow it live' },
        { name: 'all', short: 'a', summary: 'Every conversation, those that need you first' },
      ],
    },
    {
      name: 'watch',
      ...ID,
      summary: 'Report what changed; the exit code says what to do',
      flags: [
        { name: 'cursor', value: 'cursor', summary: 'Only what came after this earlier report' },
        { name: 'window', value: 'seconds', summary: 'Wait at most this long for a change (default 35)' },
        { name: 'interval', value: 'seconds', summary: 'Time between checks (default 3)' },
        { name: 'until-done', summary: 'Wait until the work stops' },
        { name: 'timeout', value: 'seconds', summary: 'With --until-done: give up after this long' },
      ],
      only: 'shell',
    },
    {
      name: 'events',
      summary: "Stream every conversation's events as JSON Lines",
      flags: [{ name: 'type', value: 'type', repeats: true, summary: 'Only this type; may be repeated' }],
      only: 'shell',
    },
    {
      name: 'answer',
      args: '[id] <yes|no|always>',
      completes: 'conversation',
      summary: 'Settle an approval',
      flags: [
        { name: 'approval', value: 'id', summary: 'Only if this approval is still the open one' },
        { name: 'instead', value: 'text', summary: 'With no: what to do instead' },
        DETACH,
      ],
    },
    {
      name: 'send',
      args: '[id] <text…>',
      completes: 'conversation',
      summary: 'Steer a conversation, or continue an idle one',
      flags: [DETACH],
    },
    { name: 'pause', ...ID, summary: 'Stop before the next step; resume goes on' },
    {
      name: 'pane',
      args: '[list|split|read|send|grid|install] [pane|size] [text…]',
      completes: ['list', 'split', 'read', 'send', 'grid', 'install'],
      summary: 'List, open, read and send to tmux or Zentty panes',
      flags: [
        { name: 'down', summary: 'With split: open it below, not beside' },
        { name: 'lines', value: 'n', summary: 'With read: the last n lines, scrollback included' },
        ...TURN_FLAGS,
      ],
    },
    {
      name: 'acp',
      summary: 'Serve an editor over the Agent Client Protocol',
      flags: TURN_FLAGS.filter(({ name }) => name !== 'agent'),
      only: 'shell',
    },
  ]),
  ...group('Conversations', [
    { name: 'new', aliases: ['clear'], summary: 'Start a new conversation', flags: WORKTREE_FLAGS, only: 'session' },
    {
      name: 'sessions',
      summary: 'List conversations',
      flags: [{ name: 'all', short: 'a', summary: 'Include archived and older ones' }],
    },
    { name: 'rename', args: '<title…>', summary: 'Give the conversation a title', flags: [OF_CONVERSATION] },
    {
      name: 'archive',
      ...ID,
      summary: 'Hide a conversation from the list',
      flags: [{ name: 'restore', summary: 'List it again' }],
    },
    {
      name: 'delete',
      ...ID,
      summary: 'Delete a conversation for good',
      flags: [YES, { name: 'discard', summary: "With -y: lose its worktree's unmerged work too" }],
    },
    { name: 'export', ...ID, summary: 'Write a conversation out as Markdown', prefersText: true },
    { name: 'compact', args: '[focus…]', summary: 'Summarise the conversation to free context', only: 'session' },
    { name: 'exit', aliases: ['quit'], summary: 'Leave the session', only: 'session' },
  ]),
  ...group('Modes and models', [
    { name: 'plan', ...TOGGLE, summary: 'Plan mode: look and plan, change nothing' },
    { name: 'approve', ...TOGGLE, summary: 'Auto mode: only critical actions ask' },
    { name: 'model', args: '[name]', summary: "Switch this conversation's model", only: 'session' },
    {
      name: 'models',
      ...PROVIDER,
      summary: 'Choose the default model, with prices and windows',
      flags: [{ name: 'list', short: 'l', summary: 'Only list them' }],
    },
    {
      name: 'effort',
      args: '[level]',
      completes: ['default', 'none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'],
      summary: 'Set how hard the model thinks',
      only: 'session',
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
    },
    { name: 'logout', ...PROVIDER, summary: 'Remove a stored key' },
    { name: 'usage', aliases: ['cost'], ...ID, summary: 'Show tokens, cost and what fills the context' },
    {
      name: 'stats',
      summary: 'Show a year of activity, tokens and cost across projects',
      flags: [{ name: 'all', short: 'a', summary: 'List every model and conversation' }],
    },
  ]),
  ...group('Changes', [
    {
      name: 'diff',
      args: '[turns]',
      summary: "Show the agent's changes as a patch",
      flags: [OF_CONVERSATION, { name: 'overlay', summary: 'Float it above this tmux or Zentty pane' }],
      prefersText: true,
    },
    {
      name: 'undo',
      args: '[turns]',
      summary: "Take back the agent's latest changes",
      flags: [YES, { name: 'rewind', summary: 'Rewind the conversation too' }, PARTIAL, OF_CONVERSATION],
    },
    { name: 'redo', summary: 'Reverse the latest undo', flags: [YES, PARTIAL, OF_CONVERSATION] },
    { name: 'checkpoints', summary: 'List the turns that changed files', flags: [OF_CONVERSATION] },
    {
      name: 'merge',
      ...ID,
      summary: "Land a worktree conversation's change on its base branch",
      flags: [YES, { name: 'message', short: 'm', value: 'text', summary: 'Use this commit message' }, BASE],
    },
    { name: 'rebase', ...ID, summary: 'Bring a worktree conversation up to date with its base', flags: [YES, BASE] },
    { name: 'sync', summary: 'Pull with rebase and push, on the default branch', flags: [YES] },
  ]),
  ...group('Knowledge', [
    {
      name: 'skill',
      aliases: ['skills'],
      args: '[name|add|remove] [task…]',
      completes: 'skill',
      summary: 'List the skills, run one, or install from a folder or git URL',
      flags: [...TURN_FLAGS, { name: 'project', summary: "Add to or remove from the project's skills, not your own" }],
    },
    {
      name: 'memory',
      args: '[add|remove] [note…]',
      completes: ['add', 'remove'],
      summary: 'Show, add or remove the notes that conversations start with',
    },
    {
      name: 'index',
      args: '[words…]',
      summary: 'Update the code index, or search it in plain words',
      flags: [{ name: 'rebuild', summary: 'Build it again from nothing' }],
    },
    {
      name: 'tools',
      args: '[command…]',
      verbatim: true,
      summary: "List the model's tools and what would ask",
      flags: TURN_FLAGS.filter(({ name }) => ['yes', 'plan', 'no-sandbox'].includes(name)),
    },
    {
      name: 'mcp',
      args: '[add|remove|login|logout] [name] [command|url…]',
      completes: ['add', 'remove', 'login', 'logout'],
      summary: 'List MCP servers and their tools, or add one',
      flags: [{ name: 'project', summary: "Use the project's file, not your own" }],
    },
  ]),
  ...group('Unattended', [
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
      only: 'shell',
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
    },
  ]),
  ...group('Set-up', [
    {
      name: 'config',
      args: '[get|set|unset|path] [name] [value…]',
      completes: ['get', 'set', 'unset', 'path'],
      summary: 'Show or change settings',
      flags: [{ name: 'project', summary: "Use the project's file, not your own" }],
    },
    { name: 'trust', summary: "Review and allow the project's own settings", flags: [YES] },
    { name: 'doctor', summary: 'Check the set-up and the model, and name each fix' },
    {
      name: 'completion',
      args: '<shell>',
      completes: ['bash', 'zsh', 'fish'],
      summary: 'Print a completion script for bash, zsh or fish',
      only: 'shell',
      prefersText: true,
    },
    {
      name: 'upgrade',
      summary: 'Install the latest version from where this one came',
      flags: [{ name: 'check', summary: 'Only say whether there is one' }],
      only: 'shell',
    },
    { name: 'version', summary: 'Print the version', prefersText: true },
    {
      name: 'help',
      args: '[command]',
      completes: 'command',
      summary: 'List the commands, or explain one',
      prefersText: true,
    },
  ]),
];
