import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { renderMarkdown } from '../../src/terminal/markdown/render.ts';
import { createMarkdownStream } from '../../src/terminal/markdown/stream.ts';
import { style, unstyled } from '../../src/terminal/style.ts';
import { widthOf } from '../../src/terminal/width.ts';
import { PATIENT, rounds, SEED } from '../support/seeded.mjs';

vi.setConfig({ testTimeout: PATIENT.timeout });

vi.hoisted(() => Object.assign(process.env, { FORCE_COLOR: '1', NO_COLOR: '' }));

const shown = (text, columns = 40) => unstyled(renderMarkdown(text, columns));

function streamed(text, sizes, columns = 40) {
  const stream = createMarkdownStream({ columns: () => columns });
  const rows = [];
  let tallest = 0;
  for (let at = 0, turn = 0; at < text.length; turn++) {
    const size = sizes[turn % sizes.length];
    stream.write(text.slice(at, at + size));
    rows.push(...stream.take());
    tallest = Math.max(tallest, stream.preview().length);
    at += size;
  }
  return { text: [...rows, ...stream.end()].join('\n'), tallest };
}

test.each([
  ['headings', 'Intro\n## Title ##\nText', 'Intro\n\nTitle\n\nText'],
  ['nested lists', '1. one\n  - inner\n    - deep\n2. two', '1. one\n   • inner\n     • deep\n2. two'],
  ['tasks', '- [x] a\n- [ ] b', '✔ a\n□ b'],
  ['a wrapped item', `- ${'word '.repeat(9)}`, `• ${'word '.repeat(7).trim()}\n  word word`],
  ['quotes', '> a\n>\n> - b\n\nc', '│ a\n│\n│ • b\n\nc'],
  ['rules', 'a\n\n* * *', `a\n\n${'─'.repeat(40)}`],
  ['links', '[docs](https://a.test) <https://b.test>', 'docs (https://a.test) https://b.test'],
  ['emphasis over two lines', '**one\ntwo** three', 'one\ntwo three'],
  [
    'what only looks like markup',
    '__init__.py 2 * 3 a_b_c ~5~ Vec<T> a | b',
    '__init__.py 2 * 3 a_b_c ~5~ Vec<T> a | b',
  ],
  ['tables', 'Sizes:\n| a | n |\n|---|--:|\n| 漢 | 1 |\n| b\\|c | 20 |', 'Sizes:\na     n\n───  ──\n漢    1\nb|c  20'],
  ['surplus cells', 'a | b\n-- | --\n1 | 2 | 3', 'a  b\n─  ─────\n1  2 | 3'],
  ['a fence inside a longer one', '````md\n```\n# x\n```\n````', '─── md\n```\n# x\n```\n───'],
  ['CRLF and spare blank lines', '\r\n\r\na\r\n\r\n\r\n- b\r\n\r\n', 'a\n\n• b'],
  ['escape sequences', 'a\x1b[2J `\x1b]52;c;x\x07` &#27;', 'a␛[2J ␛]52;c;x␇ &#27;'],
])('renders %s', (_, source, expected) => {
  expect(shown(source)).toBe(expected);
});

test('styles emphasis and code spans', () => {
  expect(renderMarkdown('**a** *b* `c`', 40)).toBe(`${style.bold('a')} ${style.italic('b')} ${style.cyan('c')}`);
});

test('code is coloured across lines and copies as it was written, also from inside a list', () => {
  const code = ['/* one', ' two */', '', `\tconst text = "${'long '.repeat(20)}";  `];
  const rows = renderMarkdown(`1. Run:\n${['```ts', ...code, '```'].map((line) => `   ${line}`).join('\n')}`, 40);
  expect(unstyled(rows).split('\n').slice(3, -1)).toEqual(code);
  expect(rows).toContain(style.dim(' two */'));
  expect(rows).toContain(style.magenta('const'));
});

test('a backtick in a regular expression opens no string', () => {
  expect(renderMarkdown('```js\nx = /[`/]/;\nreturn\n```', 40)).toContain(style.magenta('return'));
});

const PIECES = [
  ...['\n', '\n', '\n\n', '\r\n', ' ', '  ', '\t', '# ', '- ', '1. ', '> ', '---', '```', '```js\n', '/*', '"'],
  ...['*', '**', '_', '`', '[', '](u)', '|', '\n|a|b|\n|-|-|\n', '\\', '\x1b', 'word', '漢字', '👩‍👧'],
  'a long run of words '.repeat(15),
  '😀x'.repeat(350),
];

test('chunking never changes the result', () => {
  const texts = fc.array(fc.constantFrom(...PIECES), { maxLength: 40, size: 'max' }).map((pieces) => pieces.join(''));
  const sizes = fc.array(fc.integer({ min: 1, max: 9 }), { maxLength: 4 }).map((small) => [...small, 150]);
  fc.assert(
    fc.property(texts, sizes, (text, sizes) => {
      const whole = renderMarkdown(text, 40);
      expect(streamed(text, sizes).text).toBe(whole);
      expect(unstyled(whole)).not.toMatch(/[\x1b\r]/);
      expect(whole.isWellFormed()).toBe(true);
      for (const word of ['漢', 'x']) expect(whole.split(word).length).toBe(text.split(word).length);
    }),
    { seed: SEED, numRuns: rounds(40, 3000) },
  );
});

test.each([
  ['paragraph', '', 'item **bold words** and `some code` ', 20],
  ['list', '', '- item\n', 2],
  ['table', '| a | b |\n|-|-|\n', '| item | 1 |\n', 52],
  ['code block', '```js\n', 'item(1);\n', 1],
])('one huge %s is finished as it comes, with little left to redraw', (_, start, unit, mostRows) => {
  const { text, tallest } = streamed(start + unit.repeat(1500), [97]);
  expect(text.match(/item/g)).toHaveLength(1500);
  expect(text).not.toMatch(/\*\*|`/);
  expect(Math.max(...text.split('\n').map(widthOf))).toBeLessThanOrEqual(40);
  expect(tallest).toBeLessThanOrEqual(mostRows);
});

test('nesting without end is shown as text', () => {
  expect(shown(`${'> '.repeat(5000)}end`)).toMatch(/end$/);
  expect(shown(`${'*_['.repeat(3000)}end`, 10_000)).toMatch(/end$/);
});
