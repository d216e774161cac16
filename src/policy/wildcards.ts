// Patterns come from models and cloned projects. As regular expressions they could be made to backtrack for hours.

const STAR = Symbol('any run of items');
type Token = typeof STAR | ((item: string) => boolean);
type Matcher = (text: string) => boolean;

/** Only ever returns to the latest star, so the time is at most the product of the two lengths. */
function matchTokens(tokens: Token[], items: ArrayLike<string>): boolean {
  let next = 0;
  let star = -1;
  let afterStar = 0;
  for (let at = 0; at < items.length; ) {
    const token = tokens[next];
    if (token === STAR) {
      star = next++;
      afterStar = at;
    } else if (token?.(items[at] as string)) {
      next++;
      at++;
    } else if (star < 0) return false;
    else {
      next = star + 1;
      at = ++afterStar;
    }
  }
  while (tokens[next] === STAR) next++;
  return next === tokens.length;
}

const literalOrStar = (piece: string): Token => (piece === '*' ? STAR : (item) => item === piece);

function globToken(piece: string): Token {
  if (piece === '?') return () => true;
  if (piece.length === 1) return literalOrStar(piece);
  const negated = /^\[[!^]/.test(piece);
  const members = piece.slice(negated ? 2 : 1, -1).match(/.-.|./gs) ?? [];
  return (item) => negated !== members.some((range) => item >= range.charAt(0) && item <= range.slice(-1));
}

/** `*` stands for any text; nothing else is special. */
export function matchesStars(pattern: string, text: string): boolean {
  return matchTokens(pattern.split('').map(literalOrStar), text);
}

/** One file name against `*`, `?` and `[…]`. */
export function nameMatcher(glob: string): Matcher {
  const tokens = (glob.match(/\[[^\]]{1,64}\]|./gs) ?? []).map(globToken);
  return (name) => matchTokens(tokens, name);
}

/** A path with forward slashes, already split at them, against a glob in which `**` stands for any number of folders. */
export function partsMatcher(glob: string): (parts: string[]) => boolean {
  const tokens = glob.split('/').map((part): Token => {
    if (part === '**') return STAR;
    const matches = /[*?[]/.test(part) ? nameMatcher(part) : undefined;
    return (name) => name === part || matches?.(name) === true;
  });
  return (parts) => matchTokens(tokens, parts);
}

export const matchesPath = (glob: string, path: string): boolean => partsMatcher(glob)(path.split('/'));
