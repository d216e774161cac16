import fc from 'fast-check';
import stringWidth from 'string-width';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { renderChecklist } from '../../src/terminal/checklist.ts';
import { renderDiff } from '../../src/terminal/diff.ts';
import { formatAgo, formatCost, formatDuration, formatTokens, plural } from '../../src/terminal/format.ts';
import { inert, inertLine, inertOutput, revealed } from '../../src/terminal/inert.ts';
import { unstyled, wantsColor } from '../../src/terminal/style.ts';
import { table } from '../../src/terminal/table.ts';
import { graphemes, truncate, widthOf, wrap } from '../../src/terminal/width.ts';

vi.hoisted(() => Object.assign(process.env, { FORCE_COLOR: '1', NO_COLOR: '' }));
afterEach(() => vi.unstubAllEnvs());

const SEED = { seed: 3, numRuns: 200 };
const UNITS = ['a', 'word', ' ', ' ', 'ж', '─', '✔', '漢', '한', 'e\u0301', '👩‍👩‍👧', '👍🏽', '❤️', '🇳🇱', '1️⃣'];
const mixedText = fc.array(fc.constantFrom(...UNITS), { maxLength: 200, size: 'max' }).map((units) => units.join(''));

test.each([
  [{}, true, true],
  [{ CI: 'true' }, false, false],
  [{ TERM: 'dumb' }, true, false],
  [{ NO_COLOR: '1' }, true, false],
  [{ FORCE_COLOR: '1' }, false, true],
  [{ FORCE_COLOR: '0' }, true, false],
])('with %j and a terminal %s, colour is %s', (env, isTTY, expected) => {
  for (const [name, value] of Object.entries({ FORCE_COLOR: '', TERM: 'xterm', ...env })) vi.stubEnv(name, value);
  expect(wantsColor({ isTTY })).toBe(expected);
});

describe('inert text', () => {
  test('shows what would have acted, and keeps lines and tabs', () => {
    expect(inert('a\x1b[2J\x07\r\n\tb\rc\u202e\x9b')).toBe('a␛[2J␇\n\tb␍c<U+202E><U+009B>');
    expect(inertLine(' a\n\tb ')).toBe('a b');
  });

  test('keeps joined emoji, except where the user must see every character', () => {
    expect(inert('👩‍👧')).toBe('👩‍👧');
    expect(revealed('r\u200bm\xa0x\u{e0041}\r\n')).toBe('r<U+200B>m<U+00A0>x<U+E0041>␍\n');
  });

  test('command output loses its colours and the earlier states of a progress bar', () => {
    expect(inertOutput('\x1b[32mok\x1b[0m\r\n10%\r90%\r\x1b]0;title\x07')).toBe('ok\n␛]0;title␇');
  });
});

describe('widths', () => {
  test('agree with string-width, and graphemes with the segmenter', () => {
    const segmenter = new Intl.Segmenter('en');
    fc.assert(
      fc.property(mixedText, (text) => {
        expect(widthOf(text)).toBe(stringWidth(text));
        expect(graphemes(text)).toEqual(Array.from(segmenter.segment(text), (part) => part.segment));
      }),
      { ...SEED, numRuns: 60 },
    );
  });

  test('wrapped rows fit and lose nothing but spaces; a cut line fits', () => {
    fc.assert(
      fc.property(mixedText, fc.integer({ min: 2, max: 40 }), (text, columns) => {
        const rows = wrap(`\x1b[1m${text}\x1b[22m`, columns);
        expect(Math.max(...rows.map(widthOf))).toBeLessThanOrEqual(columns);
        expect(unstyled(rows.join('')).replaceAll(' ', '')).toBe(text.replaceAll(' ', ''));
        expect(widthOf(truncate(text, columns))).toBeLessThanOrEqual(columns);
      }),
      { ...SEED, numRuns: 60 },
    );
  });

  test('a colour never runs on past a row', () => {
    expect(wrap('\x1b[31mone two\x1b[39m', 4)).toEqual(['\x1b[31mone\x1b[39m', '\x1b[31mtwo\x1b[39m']);
    expect(truncate('\x1b[2m漢字漢字\x1b[22m', 6)).toBe('\x1b[2m漢字…\x1b[22m');
  });
});

test('numbers and times', () => {
  expect([null, 0, 0.00001, 0.0054, 1.5].map(formatCost).join()).toBe('cost unknown,$0.00,<$0.0001,$0.0054,$1.50');
  expect([950, 5210, 128_000, 999_900].map(formatTokens).join()).toBe('950,5.2k,128k,1M');
  expect([400, 12_000, 59_900, 185_000, 7_800_000].map(formatDuration).join()).toBe('0.4s,12s,1m 00s,3m 05s,2h 10m');
  const ago = [5, 300, 10_800, 172_800, 4e6].map((seconds) => formatAgo(0, seconds * 1000));
  expect(ago.join()).toBe('just now,5m ago,3h ago,2d ago,1970-01-01');
  expect([plural(1, 'file'), plural(2, 'try', 'tries')]).toEqual(['1 file', '2 tries']);
});

test('a table narrows its widest column first', () => {
  const rows = [
    ['a1', '漢字 and a long title', '5'],
    ['b22', 'short', '100'],
  ];
  expect(unstyled(table(rows, { head: ['id', 'title', 'n'], right: [2], columns: 20 })).split('\n')).toEqual([
    'id   title         n',
    'a1   漢字 and …    5',
    'b22  short       100',
  ]);
});

test('a diff tells removed dashes from a header, and folds when long', () => {
  const lines = renderDiff('--- a/q.sql\n+++ b/q.sql\n@@ -1 +1 @@\n--- old\n+new\n--- a/next\n').split('\n');
  expect(lines.map((line) => /\d+/.exec(line)[0])).toEqual(['1', '1', '2', '31', '32', '1']);
  expect(unstyled(renderDiff(`@@ -0,0 +1,9 @@\n${'+x\n'.repeat(9)}`, { maxLines: 3 }))).toMatch(/\+x\n… 7 more lines$/);
});

test('a checklist wraps under its text', () => {
  const items = ['done', 'doing', 'todo'].map((status) => ({ status, text: `${status} step` }));
  expect(unstyled(renderChecklist(items, 11))).toBe('✔ done step\n◐ doing\n  step\n□ todo step');
});
