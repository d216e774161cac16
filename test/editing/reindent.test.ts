import { expect, test } from 'vitest';
import { replaceText } from '../../src/editing/replace.ts';
import { SECRET_MASK } from '../../src/host/secrets.ts';

test.each([
  ['no indentation', '    if a:\n        b\n', 'if a:\n    b', 'if a:\n    b\nc', '    if a:\n        b\n    c\n'],
  ['two spaces for four', 'a:\n    b\n', 'a:\n  b', 'a:\n  b:\n    c', 'a:\n    b:\n        c\n'],
  ['tabs for spaces', '  a\n', '\ta', '\ta\n\t\tb', '  a\n    b\n'],
  ['a blank line left out', 'a\n\nb\nc\n', 'a\nb\nc', 'a\nb\nC', 'a\n\nb\nC\n'],
  ['trailing spaces', 'a  \nb\n', 'a\nb\n', 'a\nB\n', 'a  \nB\n'],
  ['a deletion', 'a\n\tb\nc\n', '  b\n', '', 'a\nc\n'],
  ['straight quotes', 'it’s\nb\n', "it's\nb", "it's\nB", 'it’s\nB\n'],
  ['CR endings', 'a\rb\r', 'a\nb', 'a\nx\nb', 'a\rx\rb\r'],
])('an inexact quotation: %s', (_, raw, oldText, newText, expected) => {
  expect(replaceText(raw, { oldText, newText }).text).toBe(expected);
});

test('a loose match never starts inside a line, and a mask matches nothing', () => {
  expect(() => replaceText('max = 10\n', { oldText: 'x=1', newText: 'y' })).toThrow('not in the file');
  expect(() => replaceText('k=1\n', { oldText: `k=${SECRET_MASK}`, newText: '' })).toThrow('text beside it');
});
