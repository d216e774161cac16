import type { Flag, Flags } from './command.ts';

export const GLOBAL_FLAGS: Flag[] = [
  { name: 'directory', short: 'C', value: 'dir', summary: 'Work in this folder' },
  { name: 'json', summary: 'Print JSON (the default when output is piped)' },
  { name: 'output', value: 'json|human', summary: 'Choose the form of the output' },
  { name: 'help', short: 'h', summary: 'Show help' },
];

export const YES: Flag = { name: 'yes', short: 'y', summary: 'Do it without asking' };

export const DETACH: Flag = { name: 'detach', summary: 'Work in the background: print the id and return' };

export const TURN_FLAGS: Flag[] = [
  { name: 'yes', short: 'y', summary: 'Auto mode: only critical actions ask' },
  { name: 'plan', summary: 'Plan mode: look and plan, change nothing' },
  { name: 'model', value: 'name', summary: 'Use this model' },
  { name: 'agent', value: 'name|command', summary: 'Have claude, codex, gemini or another agent do the work' },
  { name: 'effort', value: 'level', summary: 'How hard the model thinks' },
  { name: 'budget', value: 'usd', summary: 'Stop before spending more than this' },
  { name: 'max-steps', value: 'n', summary: 'Most model requests in one turn (default 200)' },
  { name: 'check', value: 'command', summary: 'Keep working until this command passes' },
  { name: 'env', value: 'name', summary: "Use this environment's variables, secrets and home folder" },
  { name: 'no-sandbox', summary: 'Run commands without the sandbox' },
];

export const WORKTREE_FLAGS: Flag[] = [
  { name: 'worktree', summary: 'Work on a new branch, in a folder of its own' },
  { name: 'no-worktree', summary: 'Work in your checkout, whatever the setting says' },
];

export const TRIES: Flag = {
  name: 'tries',
  value: 'n',
  summary: 'Make n attempts at once, judged by --check; --model may be a list',
};

export const OPEN_PR: Flag = { name: 'open-pr', summary: 'Push and open or update the pull request without asking' };

export const RUN_FLAGS: Flag[] = [...TURN_FLAGS, ...WORKTREE_FLAGS, TRIES, DETACH];

export const BASE: Flag = { name: 'base', value: 'branch', summary: 'Use this branch as the base' };

export const OF_CONVERSATION: Flag = {
  name: 'id',
  value: 'id',
  summary: 'The conversation (default: the current or latest)',
};

export const TAKES_ID = { args: '[id]', completes: 'conversation' } as const;

/** Parsed flags as words again, for another devstation process. */
export const flagWords = (flags: Flags): string[] =>
  Object.entries(flags).flatMap(([name, value]) => (value ? `--${name}${value === true ? '' : `=${value}`}` : []));

export function flagLabel({ name, short, value }: Flag): string {
  return `${short ? `-${short}, ` : ''}--${name}${value ? ` <${value}>` : ''}`;
}

const WIDEST_USAGE = 25;

/** For a list of commands, where long arguments would push every summary off a narrow screen. */
export const briefArguments = ({ name, args = '' }: { name: string; args?: string }): string =>
  `${name} ${args}`.length > WIDEST_USAGE ? '…' : args;
