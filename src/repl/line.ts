import { homedir } from 'node:os';
import { resolve } from 'node:path';

/** `text` is sent. `typed` is the same with its large pastes still folded: only what the user saw can act as syntax. */
export type Line = { text: string; typed: string };

export type Intent =
  { kind: 'message' } | { kind: 'shell'; command: string } | { kind: 'command'; name: string; rest: string };

/** A path such as `/etc/hosts` or a comment such as `// why` names no command. */
const COMMAND = /^\/([a-z][\w:-]*)(?:\s+|$)/i;

export function intentOf({ text, typed }: Line): Intent {
  if (typed.trim() === '/') return { kind: 'command', name: 'help', rest: '' };
  if (/^!\s*\S/.test(typed)) return { kind: 'shell', command: text.slice(1).trim() };
  const [head, name] = COMMAND.exec(typed) ?? [];
  return head && name ? { kind: 'command', name, rest: text.slice(head.length).trim() } : { kind: 'message' };
}

/** Where the text after an `@` points. */
export const mentionedPath = (cwd: string, path: string): string => resolve(cwd, path.replace(/^~(?=\/)/, homedir));
