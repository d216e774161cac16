import { UserError } from '../../host/errors.ts';

const USAGE = 'Usage: mcp add NAME [VARIABLE=value…] -- COMMAND [ARGUMENT…], or mcp add NAME URL ["Header: value"…]';

function pairsOf(words: string[], pattern: RegExp): Record<string, string> | undefined {
  const pairs = words.map((word) => pattern.exec(word)?.slice(1));
  if (pairs.includes(undefined)) throw new UserError('usage', USAGE);
  return words.length > 0 ? Object.fromEntries(pairs as string[][]) : undefined;
}

/** The entry that the words after `mcp add NAME` stand for. */
export function entryFrom(words: string[]): Record<string, unknown> {
  const [url = '', ...headers] = words;
  if (/^https?:\/\//i.test(url)) return { type: 'http', url, headers: pairsOf(headers, /^([\w-]+):\s*(.+)$/) };
  const start = words.findIndex((word) => !/^\w+=/.test(word));
  const [command, ...args] = start < 0 ? [] : words.slice(words[start] === '--' ? start + 1 : start);
  if (!command) throw new UserError('usage', USAGE);
  return { command, args, env: pairsOf(words.slice(0, start), /^(\w+)=(.*)$/s) };
}
