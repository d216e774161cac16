// The gate sees only the folder where grep or rg starts. What they find in key files under it is hidden here.
import { stripVTControlCharacters } from 'node:util';
import { isCheckpointCopy, isCredentialName } from '../policy/credentials.ts';

const SEARCHES = /\b([ef]?grep|rg)\b/;
const LONGEST_PREFIX = 1000;
const HIDDEN = '[credentials hidden by devstation]';

/** A match starts with `PATH:` or `PATH\0`, and a line of context with `PATH-`. */
function namesCredentials(prefix: string): boolean {
  const path = stripVTControlCharacters(prefix);
  const name = path.split(/[/\\]/).at(-1) ?? '';
  return !/[\s=]/.test(name) && (isCredentialName(name) || isCheckpointCopy(path));
}

/** A filter for the command's output, which may arrive in any pieces. Undefined when the command searches nothing. */
export function hidingFoundSecrets(command: string): ((text: string) => string) | undefined {
  if (!SEARCHES.test(command)) return undefined;
  let prefix = '';
  let state: 'prefix' | 'shown' | 'hidden' = 'prefix';

  function pass(piece: string): string {
    if (piece === '\n') {
      prefix = '';
      state = 'prefix';
      return piece;
    }
    if (state !== 'prefix') return state === 'shown' ? piece : '';
    if (/^[-:\0]/.test(piece) && namesCredentials(prefix)) {
      state = 'hidden';
      return piece + HIDDEN;
    }
    prefix += piece;
    if (piece === ':' || prefix.length > LONGEST_PREFIX) state = 'shown';
    return piece;
  }

  return (text) => text.replace(/[-:\0\n]|[^-:\0\n]+/g, pass);
}
