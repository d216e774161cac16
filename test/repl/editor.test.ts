import fc from 'fast-check';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { EMPTY_EDITOR, edit } from '../../src/terminal/editor/editor.ts';
import { unfold } from '../../src/terminal/editor/folds.ts';
import { layOut } from '../../src/terminal/editor/layout.ts';

const FAMILY = '👨‍👩‍👧';
const text = (text) => ({ name: 'text', text });
const paste = (text) => ({ name: 'paste', text });
const named = (name) => ({ name, text: '' });
const apply = (editor, keys, columns = 20) => keys.reduce((state, key) => edit(state, key, columns), editor);

/** `|` marks the caret. A key in quotes is typed. */
function after(before, keys, history = []) {
  const start = { ...EMPTY_EDITOR, history, text: before.replace('|', ''), caret: before.indexOf('|') };
  const end = apply(
    start,
    keys.split(' ').map((key) => (key.startsWith('"') ? text(JSON.parse(key)) : named(key))),
  );
  return `${end.text.slice(0, end.caret)}|${end.text.slice(end.caret)}`;
}

test.each([
  ['one two|', 'alt+b', 'one |two'],
  ['|one two', 'alt+f alt+f', 'one two|'],
  ['a\nb|c\nd', 'ctrl+a "x" ctrl+e', 'a\nxbc|\nd'],
  ['see src/a.ts|', 'ctrl+w', 'see |'],
  ['see src/a.ts|', 'alt+backspace', 'see src/a.|'],
  ['one two three|', 'ctrl+w ctrl+w ctrl+a ctrl+y', 'two three|one '],
  ['a|b\nc', 'ctrl+k ctrl+k', 'a|c'],
  ['a\nb|c', 'ctrl+u ctrl+u', 'a|c'],
  ['|one two', 'alt+d', '| two'],
  ['teh|', 'ctrl+t', 'the|'],
  ['a|', 'ctrl+j "b" alt+enter', 'a\nb\n|'],
  ['keep|', '"a" "b" ctrl+u ctrl+_', 'keepab|'],
  ['keep|', '"a" "b" ctrl+_', 'keep|'],
  [`a${FAMILY}e\u0301|`, 'backspace', `a${FAMILY}|`],
  [`a|${FAMILY}b`, 'delete', 'a|b'],
  ['日本語\nabcd|ef', 'up', '日本|語\nabcdef'],
  ['this sentence wraps around|', 'up', 'this s|entence wraps around'],
])('%j then %s gives %j', (before, keys, expected) => {
  expect(after(before, keys)).toBe(expected);
});

test.each([
  ['up', 'git status|'],
  ['up up up up', 'fix the tests|'],
  ['up up down down', 'draft|'],
  ['up "!" up down', 'git status!|'],
  ['ctrl+r "TES" enter', 'run the tests|'],
  ['ctrl+r "tes" ctrl+r ctrl+a', '|fix the tests'],
  ['ctrl+r "tes" escape', 'draft|'],
  ['ctrl+r "tesx" backspace enter', 'run the tests|'],
])('history: %s gives %j', (keys, expected) => {
  expect(after('draft|', keys, ['fix the tests', 'run the tests', 'git status'])).toBe(expected);
});

test('a large paste shows as a label, and is deleted and yanked whole', () => {
  const log = 'line $&\n'.repeat(500);
  const pasted = apply(EMPTY_EDITOR, [text('see '), paste(log)]);
  expect(layOut(pasted, 40).lines).toEqual([expect.stringMatching(/^see .*\[pasted 500 lines\]/)]);
  expect(apply(pasted, [named('backspace')]).text).toBe('see ');
  const moved = apply(pasted, ['ctrl+w', 'ctrl+a', 'ctrl+y'].map(named));
  expect(unfold(moved.folds, moved.text)).toBe(`${log}see `);
});

const someText = fc
  .array(fc.constantFrom('a', 'word', ' ', '\t', '日本', FAMILY, '\u0301', '🇫🇷', '\u200d', '\x1b[2J', '\u{108000}'))
  .map((parts) => parts.join(''));
const NAMES =
  'left right up down home end alt+b alt+f backspace delete ctrl+w alt+backspace alt+d ctrl+u ctrl+k ctrl+y ctrl+t ctrl+j ctrl+_ ctrl+r escape';
const someKey = fc.oneof(someText.map(text), someText.map(paste), {
  weight: 4,
  arbitrary: fc.constantFrom(...NAMES.split(' ')).map(named),
});

test('after any keys the caret is between characters, and every row fits and is inert', () => {
  const segmenter = new Intl.Segmenter();
  const keys = fc.array(someKey, { maxLength: 40, size: 'max' });
  const property = fc.property(keys, fc.integer({ min: 3, max: 40 }), (keys, columns) => {
    const editor = apply({ ...EMPTY_EDITOR, history: ['a word', `日本\n${FAMILY}`] }, keys, columns);
    const places = [...segmenter.segment(editor.text)].map(({ index }) => index);
    expect([...places, editor.text.length]).toContain(editor.caret);
    expect(editor.text.isWellFormed()).toBe(true);
    const { lines, caret } = layOut(editor, columns);
    expect(Math.max(...lines.map((line) => stringWidth(line)))).toBeLessThanOrEqual(columns);
    expect(lines.join('')).not.toContain('\x1b[2J');
    expect(lines[caret.row]).toBeDefined();
    expect(caret.column).toBeLessThan(columns);
  });
  fc.assert(property, { seed: 3, numRuns: 300 });
});

test('what is typed and pasted is what is sent', () => {
  const insertion = fc.oneof(
    someText.map(text),
    fc.tuple(someText, fc.nat(30)).map(([line, count]) => paste(`${line}\n`.repeat(count))),
  );
  const property = fc.property(fc.array(insertion), (keys) => {
    const editor = apply(EMPTY_EDITOR, keys);
    expect(unfold(editor.folds, editor.text)).toBe(keys.map((key) => key.text).join(''));
  });
  fc.assert(property, { seed: 3, numRuns: 200 });
});
