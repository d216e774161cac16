// Which program stands behind `--agent`. Only what is installed is run: nothing is fetched.
import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { UserError } from '../../host/errors.ts';
import type { Workspace } from '../../host/paths.ts';
import { findProgram } from '../../host/shell/programs.ts';
import { wordsOf } from '../../host/words.ts';

export type Program = { name: string; command: string; args: string[] };

/** `programs` speak the protocol, and `from` is the npm package of the first. */
type Known = { label: string; programs: string[]; args: string[]; from: string };

const KNOWN = new Map<string, Known>([
  [
    'claude',
    {
      label: 'Claude Code',
      programs: ['claude-agent-acp', 'claude-code-acp'],
      args: [],
      from: '@agentclientprotocol/claude-agent-acp',
    },
  ],
  ['codex', { label: 'Codex', programs: ['codex-acp'], args: [], from: '@agentclientprotocol/codex-acp' }],
  ['gemini', { label: 'Gemini CLI', programs: ['gemini'], args: ['--acp'], from: '@google/gemini-cli' }],
  ['opencode', { label: 'opencode', programs: ['opencode'], args: ['acp'], from: 'opencode-ai' }],
]);

const findFirst = (names: string[], workspace: Workspace): string | undefined =>
  names.map((name) => findProgram(name, workspace)).find(Boolean);

export const isKnownAgent = (name: string): boolean => KNOWN.has(name);

/** One that is not `ready` lacks its adapter. */
export function installedAgents(workspace: Workspace): { name: string; label: string; ready: boolean }[] {
  return [...KNOWN].flatMap(([name, { label, programs }]) => {
    const ready = Boolean(findFirst(programs, workspace));
    return ready || findFirst([name], workspace) ? { name, label, ready } : [];
  });
}

export function programOf(typed: string, workspace: Workspace): Program {
  const known = KNOWN.get(typed.trim().toLowerCase());
  if (known) {
    const command = findFirst(known.programs, workspace);
    if (command) return { name: typed.trim().toLowerCase(), command, args: known.args };
    throw new UserError(
      'no-agent',
      `To run ${known.label}, devstation needs ${known.programs[0]} on your PATH. Install it with: npm install -g ${known.from}`,
    );
  }
  const [first = '', ...args] = wordsOf(typed);
  const command = /[\\/]/.test(first) ? resolve(workspace.cwd, first) : first && findFirst([first], workspace);
  if (command && existsSync(command)) return { name: basename(first), command, args };
  throw new UserError(
    'no-agent',
    `There is no program "${first}". --agent takes ${[...KNOWN.keys()].join(', ')}, or a command that speaks the Agent Client Protocol.`,
  );
}
