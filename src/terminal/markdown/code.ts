import { type ParseOptions, SugarHigh, tokenize } from 'sugar-high/core';
import { lang, languages } from 'sugar-high/lang';
import { renderDiff } from '../diff.ts';
import { style } from '../style.ts';

const PAINTS: Record<string, (text: string) => string> = {
  keyword: style.magenta,
  string: style.green,
  class: style.cyan,
  entity: style.cyan,
  comment: style.dim,
};
const PAINTED_TYPES = Object.values(SugarHigh.TokenTypes).map((type) => (type in PAINTS ? type : ''));
const LONGEST_HIGHLIGHTED = 1000;

const SCRIPT_KEYWORDS = `abstract as async await break case catch class const continue declare default delete do else enum export
  extends false finally for from function if implements import in instanceof interface keyof let new of private protected
  public readonly return satisfies static super switch this throw true try type typeof undefined var void while yield`;
const REGULAR_EXPRESSION = /(?<=(?:[(,=:!&|?]|return) ?)\/(?:\\.|\[(?:\\.|[^\]\\])*]|[^/\\[])+\//y;

/** sugar-high's own tokenizer for these is made for whole files with JSX, and is three times slower on single lines. */
const SCRIPT: ParseOptions = {
  ...configOf('c'),
  keywords: new Set(SCRIPT_KEYWORDS.split(/\s+/)),
  typeKeywords: new Set(['string', 'number', 'boolean', 'unknown', 'never', 'any']),
  templateStrings: true,
  onLiteral(character, index, code) {
    if (character !== '/') return undefined;
    REGULAR_EXPRESSION.lastIndex = index;
    return REGULAR_EXPRESSION.exec(code)?.[0].length;
  },
};

function configOf(id: string | undefined): ParseOptions | undefined {
  if (id === 'javascript' || id === 'typescript') return SCRIPT;
  return id === 'plaintext' ? undefined : languages.find((language) => language.id === id)?.config;
}

/** What can span lines: its opening mark, its closing mark, and how it looks. */
const SPANS = [
  { open: '/*', close: '*/', type: 'comment' },
  { open: '<!--', close: '-->', type: 'comment' },
  { open: '"""', close: '"""', type: 'string' },
  { open: "'''", close: "'''", type: 'string' },
  { open: '`', close: '`', type: 'string' },
];
type Span = (typeof SPANS)[number];

/** Colours a code block a line at a time. `peek` is for a line that is not finished. */
export type Highlighter = { line(text: string): string; peek(text: string): string };

/** Joins neighbours of one type, which saves escape codes and lets a span be seen whole. */
function runsOf(text: string, config: ParseOptions): { type: string; text: string }[] {
  const runs: { type: string; text: string }[] = [];
  let last: (typeof runs)[number] | undefined;
  for (const token of tokenize(text, config)) {
    const type = PAINTED_TYPES[token[0]] ?? '';
    if (last?.type === type) last.text += token[1];
    else {
      last = { type, text: token[1] };
      runs.push(last);
    }
  }
  return runs;
}

function highlight(line: string, config: ParseOptions, inside?: Span): { painted: string; inside?: Span } {
  if (line.length > LONGEST_HIGHLIGHTED) return { painted: line };
  const paint = (type: string, text: string): string => (text && PAINTS[type]?.(text)) || text;
  const closesAt = inside ? line.indexOf(inside.close) : 0;
  if (inside && closesAt < 0) return { painted: paint(inside.type, line), inside };
  const head = inside ? line.slice(0, closesAt + inside.close.length) : '';
  const runs = runsOf(line.slice(head.length), config);
  // What is copied from the screen must be the code, whatever the tokenizer made of a line out of context.
  if (head + runs.map((run) => run.text).join('') !== line) return { painted: line };
  const last = runs.at(-1);
  return {
    painted: paint(inside?.type ?? '', head) + runs.map((run) => paint(run.type, run.text)).join(''),
    inside: SPANS.find(
      ({ open, close, type }) =>
        last?.type === type && last.text.startsWith(open) && !last.text.includes(close, open.length),
    ),
  };
}

export function createHighlighter(name: string): Highlighter {
  const id = style.isColorSupported ? lang(name) : undefined;
  const config = configOf(id);
  if (!config) return { line: String, peek: String };
  if (id === 'diff') return { line: renderDiff, peek: renderDiff };
  let inside: Span | undefined;
  return {
    line(text) {
      const result = highlight(text, config, inside);
      inside = result.inside;
      return result.painted;
    },
    peek: (text) => highlight(text, config, inside).painted,
  };
}
