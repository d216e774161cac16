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
const LONGEST_HIGHLIGHTED = 1000;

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
  for (const [number, value] of tokenize(text, config)) {
    const name = SugarHigh.TokenTypes[number] ?? '';
    const type = name in PAINTS ? name : '';
    const last = runs.at(-1);
    if (last?.type === type) last.text += value;
    else runs.push({ type, text: value });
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
  const config = id === 'plaintext' ? undefined : languages.find((language) => language.id === id)?.config;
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
