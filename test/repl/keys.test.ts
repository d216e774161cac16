import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { createKeyDecoder } from '../../src/terminal/keys.ts';
import { PATIENT, rounds, SEED } from '../support/seeded.mjs';

vi.setConfig({ testTimeout: PATIENT.timeout });

/** Runs of text are joined, since how they are cut is the one thing that may follow the reads. */
function decode(...chunks) {
  const keys = [];
  const decoder = createKeyDecoder((key) => {
    if (key.name === 'text' && keys.at(-1)?.name === 'text') keys.at(-1).text += key.text;
    else keys.push(key);
  });
  for (const chunk of chunks) decoder.write(chunk);
  if (decoder.patienceMs()) decoder.flush();
  return keys;
}

test.each([
  ['\r', 'enter'],
  ['\n', 'ctrl+j'],
  ['\x1b\r', 'alt+enter'],
  ['\x1b', 'escape'],
  ['\x1b[Z', 'shift+tab'],
  ['\x1bOA', 'up'],
  ['\x1b[1;5D', 'ctrl+left'],
  ['\x1b\x1b[D', 'alt+left'],
  ['\x1b\x7f', 'alt+backspace'],
  ['\x08', 'backspace'],
  ['\x1b[3~', 'delete'],
  ['\x1f', 'ctrl+_'],
  ['\x1b[13;2u', 'ctrl+j'],
  ['\x1b[27;2;13~', 'ctrl+j'],
  ['\x1b[27u', 'escape'],
  ['\x1b[9;2u', 'shift+tab'],
  ['\x1b[99;5u', 'ctrl+c'],
  ['\x1b[27;5;99~', 'ctrl+c'],
  ['\x1b[99;133u', 'ctrl+c'],
  ['\x1b[1089::99;5u', 'ctrl+c'],
  ['\x1b[45:95;6u', 'ctrl+_'],
  ['\x1b[98;3u', 'alt+b'],
  ['\x1b[1;129A', 'up'],
  ['\x1b[57414u', 'enter'],
])('%j is %s', (bytes, name) => {
  expect(decode(bytes).map((key) => key.name)).toEqual([name]);
});

test("a terminal's reports and keys with no meaning never become text", () => {
  const typed = decode('a\x1b[?62;22c\x1b[12;40R\x1b[I\x1b[57441;2u\x1b[99;9ub').filter(({ name }) => name === 'text');
  expect(typed.map(({ text }) => text).join('')).toBe('ab');
});

test('a shifted letter that the terminal spells out is still typed', () => {
  expect(decode('\x1b[27;2;65~')).toEqual([{ name: 'text', text: 'A' }]);
});

test('a paste is one key, whatever it holds', () => {
  expect(decode('\x1b[200~a\r\n\r\n\tb\r\x03\x1b[A\x1b[\x1b[201~\r')).toEqual([
    { name: 'paste', text: 'a\n\n\tb\n\x03\x1b[A\x1b[' },
    { name: 'enter', text: '\r' },
  ]);
});

test('a paste whose end never comes is kept', () => {
  expect(decode('\x1b[200~half of\rit')).toEqual([{ name: 'paste', text: 'half of\nit' }]);
});

test('how the input is split over reads never changes the keys', () => {
  const piece = fc.oneof(
    fc.constantFrom('\x1b[200~', '\x1b[201~', '\x1b[13;2u', '\x1b[27;2;13~', '\x1b[1;5C', '\x1bOP', '\x1b[[A', '\r\n'),
    fc.constantFrom(...'\x1b[O;1~\t\x7f\x03'),
    fc.string({ unit: 'grapheme', maxLength: 3 }),
  );
  const property = fc.property(fc.array(piece, { maxLength: 30 }), fc.infiniteStream(fc.boolean()), (pieces, cuts) => {
    const chunks = [''];
    for (const character of pieces.join('')) {
      chunks[chunks.length - 1] += character;
      if (cuts.next().value) chunks.push('');
    }
    expect(decode(...chunks)).toEqual(decode(pieces.join('')));
  });
  fc.assert(property, { seed: SEED, numRuns: rounds(1000, 100_000) });
});
