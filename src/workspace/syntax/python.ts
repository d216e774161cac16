// Brackets, strings, indentation and the colon of a block: the rules that hold in every version of Python.
import { type Brackets, trackBrackets } from './brackets.ts';
import { endOf, type Problem } from './problem.ts';

const BLANK_LINE = /[ \t\f]*(#[^\n]*)?(\r?\n|$)/y;
const MARGIN = /[ \t\f]*/y;
const BLOCK_WORD = /(async +)?(def|class|if|elif|else|for|while|try|except|finally|with)(?![\w\x80-\uffff])/y;
const FORMAT_PREFIX = /(^|\W)(r?[ft]|[ft]r)$/i;
const FOLLOWS: Record<string, RegExp> = {
  elif: /^(if|elif)$/,
  else: /^(if|elif|for|while|except)$/,
  except: /^(try|except)$/,
  finally: /^(try|except|else)$/,
};

type Statement = { end: number; hasColon: boolean; opensBlock: boolean };
/** `word` is the keyword that began the latest statement at this depth, and `start` is where. */
type Level = { width: number; word: string; start: number };

export function pythonProblem(text: string): Problem | undefined {
  const brackets = trackBrackets(text);
  const levels: Level[] = [{ width: 0, word: '', start: 0 }];
  let wantsBlock = false;
  for (let at = 0; at < text.length; ) {
    const blankEnd = endOf(BLANK_LINE, text, at);
    if (blankEnd > at) {
      at = blankEnd;
      continue;
    }
    const offset = endOf(MARGIN, text, at);
    const width = text.slice(at, offset).replace(/^.*\f/, '').replaceAll('\t', '        ').length;
    const word = /\w+$/.exec(text.slice(offset, Math.max(offset, endOf(BLOCK_WORD, text, offset))))?.[0] ?? '';
    const misplaced = place(levels, { width, word, start: offset }, wantsBlock);
    if (misplaced) return misplaced;
    const statement = readStatement(text, offset, brackets);
    if ('message' in statement) return statement;
    if (word && !statement.hasColon) return { offset, message: `this ${word} lacks its colon` };
    wantsBlock = statement.opensBlock;
    at = statement.end;
  }
  return place(levels, { width: 0, word: '', start: text.length }, wantsBlock) ?? unfinished(levels[0], '');
}

const unfinished = (level: Level | undefined, next: string): Problem | undefined =>
  level?.word === 'try' && !FOLLOWS[next]
    ? { offset: level.start, message: 'this try has no except or finally' }
    : undefined;

/** Fits a statement into the open blocks. */
function place(levels: Level[], line: Level, wantsBlock: boolean): Problem | undefined {
  const here = (message: string): Problem => ({ offset: line.start, message });
  const inner = levels.at(-1) as Level;
  if (wantsBlock && line.width <= inner.width)
    return { offset: inner.start, message: 'an indented block must follow this line' };
  if (!wantsBlock && line.width > inner.width) return here('this line is indented too far');
  let previous: Level | undefined;
  while (line.width <= (levels.at(-1)?.width ?? -1)) {
    previous = levels.pop();
    const problem = unfinished(previous, previous?.width === line.width ? line.word : '');
    if (problem) return problem;
  }
  if (previous && previous.width !== line.width) return here('this indentation matches no outer block');
  if (FOLLOWS[line.word]?.test(previous?.word ?? '') === false)
    return here(`this ${line.word} belongs to no block above it`);
  levels.push(line);
}

/** One logical line, which brackets and backslashes may spread over several. */
function readStatement(text: string, start: number, brackets: Brackets): Statement | Problem {
  let hasColon = false;
  let last = '';
  let at = start;
  for (; at < text.length && (text[at] !== '\n' || brackets.open.length > 0); at++) {
    const character = text[at] as string;
    if (character === '#') at = endOf(/[^\n]*/y, text, at) - 1;
    else if (character === '\\') at += text[at + 1] === '\r' ? 2 : 1;
    else if (character > ' ') last = character;
    if (character === '"' || character === "'") {
      const end = stringEnd(text, at);
      if (end < 0) return { offset: at, message: 'this string never ends' };
      at = end - 1;
    } else if ('()[]{}'.includes(character)) {
      const problem = brackets.meet(at);
      if (problem) return problem;
    } else if (character === ':' && brackets.open.length === 0) hasColon = true;
  }
  return brackets.atEnd() ?? { end: at + 1, hasColon, opensBlock: last === ':' };
}

/** Just past the string whose quote is at `start`, or -1. */
function stringEnd(text: string, start: number): number {
  const single = text[start] as string;
  const quote = text.startsWith(single.repeat(3), start) ? single.repeat(3) : single;
  const hasFields = FORMAT_PREFIX.test(text.slice(Math.max(0, start - 3), start));
  for (let at = start + quote.length; at >= 0 && at < text.length; ) {
    if (text.startsWith(quote, at)) return at + quote.length;
    if (text[at] === '\n' && quote === single) break;
    if (text[at] === '\\') at += text[at + 1] === '{' ? 1 : text[at + 1] === '\r' ? 3 : 2;
    else if (hasFields && text[at] === '{') at = text[at + 1] === '{' ? at + 2 : fieldEnd(text, at);
    else at++;
  }
  return -1;
}

/** Just past the `{…}` of an f-string, or -1. It holds code, with any quotes, and after a colon plain text again. */
function fieldEnd(text: string, start: number): number {
  let depth = 0;
  let isCode = true;
  for (let at = start + 1; at >= 0 && at < text.length; ) {
    const character = text[at] as string;
    if (character === '}' && depth === 0) return at + 1;
    if (!isCode) at = character === '{' ? fieldEnd(text, at) : at + 1;
    else if (character === '"' || character === "'") at = stringEnd(text, at);
    else if (character === '#') at = text.indexOf('\n', at);
    else {
      depth += Number('([{'.includes(character)) - Number(')]}'.includes(character));
      isCode = character !== ':' || depth > 0;
      at++;
    }
  }
  return -1;
}
