import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { Command } from '../command/command.ts';
import { findCommand } from '../command/find.ts';

/** `text` is sent. `typed` is the same with its large pastes still folded: only what the user saw can act as syntax. */
export type Line = { text: string; typed: string };

type Intent =
  { kind: 'message' } | { kind: 'shell'; command: string } | { kind: 'command'; name: string; rest: string };

/** A path such as `/etc/hosts` or a comment such as `// why` names no command. */
const COMMAND = /^\/([a-z][\w:-]*)(?:\s+|$)/i;

export function intentOf({ text, typed }: Line): Intent {
  if (typed.trim() === '/') return { kind: 'command', name: 'help', rest: '' };
  if (/^!\s*\S/.test(typed)) return { kind: 'shell', command: text.slice(1).trim() };
  const [head, name] = COMMAND.exec(typed) ?? [];
  return head && name ? { kind: 'command', name, rest: text.slice(head.length).trim() } : { kind: 'message' };
}

/** Whether the line can be taken while a turn runs. */
export function fitsInTurn(line: Line, commands: Command[]): boolean {
  const intent = intentOf(line);
  if (intent.kind !== 'command') return intent.kind === 'message';
  const { midTurn = false } = findCommand(commands, intent.name) ?? {};
  return typeof midTurn === 'string' ? intent.rest.split(/\s+/).includes(`--${midTurn}`) : midTurn;
}

/** Where the text after an `@` points. */
export const mentionedPath = (cwd: string, path: string): string => resolve(cwd, path.replace(/^~(?=\/)/, homedir));
