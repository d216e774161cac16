// The gate sees only the folder where grep or rg starts. What they find in key files under it is hidden here.
import { stripVTControlCharacters } from 'node:util';
import { isCheckpointCopy, isCredentialName } from '../policy/credentials.ts';

const SEARCHES = /\b([ef]?grep|rg)\b/;
const LONGEST_PREFIX = 1000;
const HIDDEN = '[credentials hidden by devstation]';

function namesCredentials(prefix: string): boolean {
  const path = prefix.includes('\x1b') ? stripVTControlCharacters(prefix) : prefix;
  const name = path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1);
  return (isCredentialName(name) || isCheckpointCopy(path)) && !/[\s=]/.test(name);
}

/** A match starts with `PATH:` or `PATH\0`, and a line of context with `PATH-`. Zero when the path is no secret's. */
function secretStart(line: string): number {
  const head = line.slice(0, line.indexOf(':') + 1 || undefined).slice(0, LONGEST_PREFIX);
  // Every credential file has one of these in its name.
  for (let at = head.search(/[._]/); at >= 0 && at < head.length; at++) {
    if ('-:\0'.includes(head.charAt(at)) && namesCredentials(head.slice(0, at))) return at + 1;
  }
  return 0;
}

/** A filter for the command's output, which may arrive in any pieces. Undefined when the command searches nothing. */
export function hidingFoundSecrets(command: string): ((text: string) => string) | undefined {
  if (!SEARCHES.test(command)) return undefined;
  let passed = '';

  function pass(piece: string, index: number): string {
    const before = index === 0 ? passed : '';
    passed = (before + piece).slice(0, LONGEST_PREFIX);
    const start = secretStart(passed);
    if (start === 0) return piece;
    return start > before.length ? piece.slice(0, start - before.length) + HIDDEN : '';
  }

  return (text) => text.split('\n').map(pass).join('\n');
}
