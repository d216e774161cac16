// Go, Rust, Java, C and C++ are checked for what every version of them demands, macros or not: brackets that pair
// up, and strings and comments that end. A grammar would catch more, but also cry wolf at syntax newer than itself.
import { trackBrackets } from './brackets.ts';
import { endOf, type Problem } from './problem.ts';

const STRING = String.raw`"(?:[^"\\\n]|\\\r?[^])*"`;
const CHARACTER = String.raw`'(?:[^'\\\n]|\\.)+'`;
const C_LINE = String.raw`(?:[^\\\n]|\\\r?[^])*`;
const BLOCK_COMMENT = String.raw`/\*[^]*?\*/`;
/** Opens a string or comment. It is tried last, so it matches only where no whole one does. */
const UNENDED = String.raw`["\x60]|/\*|\b[bc]?r#+"|\bR"`;

/** What holds no code. */
const INERT = {
  go: ['//.*', BLOCK_COMMENT, STRING, CHARACTER, '`[^`]*`'],
  java: ['//.*', BLOCK_COMMENT, String.raw`"""(?:[^\\]|\\[^])*?"""`, `(?!""")${STRING}`, CHARACTER],
  rust: [
    '//.*',
    String.raw`\b[bc]?r(?<fence>#*)"[^]*?"\k<fence>`,
    String.raw`"(?:[^"\\]|\\[^])*"`,
    String.raw`'(?:[^'\\]|\\.[^'\n]{0,8})'`,
  ],
  c: [
    `//${C_LINE}`,
    BLOCK_COMMENT,
    String.raw`^[ \t]*#[ \t]*(?<directive>\w*)(?<rest>(?:${BLOCK_COMMENT}|//.*|${STRING}|(?!/\*)[^\\\n]|\\\r?[^])*)`,
    String.raw`\b(?:u8|[uUL])?R"(?<fence>[^\s()\\]{0,16})\([^]*?\)\k<fence>"`,
    String.raw`\b\d(?:'?\w)*`,
    STRING,
    CHARACTER,
  ],
};

export function bracedProblem(language: keyof typeof INERT, text: string): Problem | undefined {
  const problem = scan(language, text, 'first');
  // Which branches of an #if go together is not known, so a second reading may clear the file.
  return problem && (language !== 'c' || scan(language, text, 'else')) ? problem : undefined;
}

function scan(language: keyof typeof INERT, text: string, branch: 'first' | 'else'): Problem | undefined {
  const forms = [...INERT[language], String.raw`(?<bracket>[()[\]{}])`, `(?<unended>${UNENDED})`];
  const tokens = new RegExp(forms.join('|'), 'gm');
  const brackets = trackBrackets(text);
  const conditions: Condition[] = [];
  for (let token = tokens.exec(text); token; token = tokens.exec(text)) {
    const { directive, rest = '', bracket, unended } = token.groups ?? {};
    const offset = token.index;
    if (directive) {
      if (!follow(conditions, directive, rest, offset, branch))
        return { offset, message: `this #${directive} has no #if` };
    } else if (conditions.at(-1)?.isSkipped && (bracket || unended?.length === 1)) continue;
    else if (bracket) {
      const problem = brackets.meet(offset);
      if (problem) return problem;
    } else if (unended) {
      const end = language === 'rust' && unended === '/*' ? nestedCommentEnd(text, offset) : -1;
      if (end < 0) return { offset, message: `this ${unended === '/*' ? 'comment' : 'string'} never ends` };
      tokens.lastIndex = end;
    }
  }
  const unended = conditions.at(-1);
  return unended ? { offset: unended.offset, message: 'this #if has no #endif' } : brackets.atEnd();
}

type Condition = { offset: number; isSkipped: boolean; isSettled: boolean };

/** Reads one branch of each #if. False for a directive that belongs to none. */
function follow(
  conditions: Condition[],
  directive: string,
  rest: string,
  offset: number,
  branch: 'first' | 'else',
): boolean {
  if (directive === 'endif') return conditions.pop() !== undefined;
  if (/^if(n?def)?$/.test(directive))
    conditions.push({ offset, isSkipped: true, isSettled: conditions.at(-1)?.isSkipped ?? false });
  else if (!/^el(se|if(n?def)?)$/.test(directive)) return true;
  const condition = conditions.at(-1);
  if (!condition) return false;
  // An include guard is an #ifndef, so both readings enter it.
  const isWanted =
    branch === 'first' ? !/^\s*0\b/.test(rest) : directive === 'else' || directive === 'ifndef' || /^\s*!/.test(rest);
  condition.isSkipped = condition.isSettled || !isWanted;
  condition.isSettled ||= isWanted;
  return true;
}

function nestedCommentEnd(text: string, offset: number): number {
  const marks = /\/\*|\*\//g;
  let at = offset + 2;
  for (let depth = 1; depth > 0 && at >= 0; depth += text[at - 1] === '*' ? 1 : -1) at = endOf(marks, text, at);
  return at;
}
