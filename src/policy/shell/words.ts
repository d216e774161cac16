import type { Word, WordPart } from 'unbash';
import { MOST_WORDS, TooComplex } from '../limits.ts';
import { asGlob, GLOB, UNKNOWN } from '../marks.ts';

export type Values = {
  variable(name: string): string;
  /** What a `$(…)` printed. */
  output(part: WordPart): string;
};

/** Where an unquoted value falls apart into words. */
const BREAK = '\uE002';

/** `a{b,c}` as `ab` and `ac`. Ranges, and braces with quotes or variables inside, stay unknown. */
function expandBraces(text: string): string[] {
  const innermost = /\{([^{}]*,[^{}]*)\}/.exec(text);
  if (!innermost) return [text.replace(/\{[^{}]*\.\.[^{}]*\}/g, `_${UNKNOWN}`)];
  if (text.split(',').length > MOST_WORDS || text.split('{').length > 6) throw new TooComplex();
  const [before, after] = [text.slice(0, innermost.index), text.slice(innermost.index + innermost[0].length)];
  const words = new Set<string>();
  for (const choice of (innermost[1] as string).split(',')) {
    for (const word of expandBraces(before + choice + after)) words.add(word);
    if (words.size > MOST_WORDS) throw new TooComplex();
  }
  return [...words];
}

function valueOfPart(part: WordPart, values: Values): string {
  switch (part.type) {
    case 'SimpleExpansion':
      return values.variable(part.text.slice(1));
    case 'ParameterExpansion': {
      const { operation, prefix, index, parameter } = part;
      const value = prefix || index ? UNKNOWN : values.variable(parameter);
      // `${x:?}` and `${x:-y}` give x when it is set; `${x%/}` is x for our purposes.
      const keeps =
        !operation || (operation.type === 'Default' && !operation.operator.endsWith('+')) || part.text.endsWith('%/}');
      return keeps ? value : UNKNOWN;
    }
    case 'CommandExpansion':
      return values.output(part);
    default:
      return UNKNOWN;
  }
}

function choicesOf(part: WordPart, values: Values, quoted: boolean): string[] {
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      return [part.value.replaceAll(BREAK, UNKNOWN)];
    case 'DoubleQuoted':
    case 'LocaleString':
      return [joinParts(part.parts, values)];
    case 'Glob':
      return [GLOB + part.value];
    case 'ExtendedGlob':
      return part.operator === '!' ? [`${GLOB}*`] : part.pattern.split('|').map(asGlob);
    case 'BraceExpansion':
      return /[$`\\]/.test(part.text)
        ? [UNKNOWN]
        : expandBraces(part.text.replace(/["']/g, '')).map(
            (word) => asGlob(word) + (/["']/.test(part.text) ? GLOB : ''),
          );
    case 'ProcessSubstitution':
      return ['/dev/fd/63'];
    case 'ArithmeticExpansion':
      return ['0'];
    default: {
      const value = valueOfPart(part, values);
      if (part.text === '$@' || part.text === '${@}') return [value.replaceAll('\n', BREAK)];
      return [quoted ? value : asGlob(value).replace(/\s+/g, BREAK)];
    }
  }
}

/** Parts as one text, as between double quotes or in a here-document. */
export function joinParts(parts: readonly WordPart[], values: Values): string {
  const text = parts.map((part) => choicesOf(part, values, true)[0]).join('');
  if (text.length > 2 ** 20) throw new TooComplex();
  return text;
}

function expandTilde(text: string, source: string, values: Values): string {
  // Bash also expands the tilde in `of=~/x`, and in each word that braces make.
  const [, name = '', user] = /^(\w+=)?~([^/]*)/.exec(text) ?? [];
  if (user === undefined || !/^(\w+=)?[~{]/.test(source)) return text;
  const folder = user === '' ? values.variable('HOME') : user === '+' ? values.variable('PWD') : `/home/${user}`;
  return name + folder + text.slice(name.length + 1 + user.length);
}

/** What a command prints is worked out well enough to spot a danger, but not to prove that there is none. */
export function usesOutput(parts: readonly WordPart[] = []): boolean {
  return parts.some((part) => part.type === 'CommandExpansion' || ('parts' in part && usesOutput(part.parts)));
}

/** The value of an assignment, which is neither split nor matched against files. */
export function expandValue(word: Word, values: Values): string {
  return expandTilde(word.parts ? joinParts(word.parts, values) : word.value, word.text, values);
}

/** The arguments that the shell makes of one word. */
export function expandWord(word: Word, values: Values): string[] {
  if (!word.parts) return [expandTilde(word.value, word.text, values)];
  let texts = [''];
  for (const part of word.parts) {
    const choices = choicesOf(part, values, false);
    if (texts.length * choices.length > MOST_WORDS) throw new TooComplex();
    texts = texts.flatMap((text) => choices.map((choice) => text + choice));
  }
  const keepsEmpty = /["']/.test(word.text) && word.text !== '"$@"';
  return texts
    .flatMap((text) => expandTilde(text, word.text, values).split(BREAK))
    .filter((text) => text !== '' || keepsEmpty);
}
