import { applyPatch } from 'diff';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { applyHunks } from '../../src/editing/apply-hunks.ts';
import { decodeFile, encodeFile } from '../../src/editing/encoding.ts';
import { hunksOf } from '../../src/editing/hunks.ts';
import { replaceWhole, toLf } from '../../src/editing/line-endings.ts';
import { parsePatch } from '../../src/editing/parse-patch.ts';
import { replaceText } from '../../src/editing/replace.ts';
import { clip } from '../../src/host/clip.ts';
import { UserError } from '../../src/host/errors.ts';
import { withinSeconds } from '../support/deadline.mjs';
import { PATIENT, rounds, SEED } from '../support/seeded.mjs';

vi.setConfig({ testTimeout: PATIENT.timeout });

const SEEDED = { seed: SEED, numRuns: rounds(500, 20_000) };
const madeOf = (...parts) => fc.string({ unit: fc.constantFrom(...parts), maxLength: 40, size: 'max' });
const text = madeOf('a', 'b', ' ', '\t', '\n', '\r\n', 'é', '😀', '$&');
const check = (...args) => fc.assert(fc.property(...args), SEEDED);

function adviceOnly(attempt) {
  try {
    expect(attempt().text).toBeTypeOf('string');
  } catch (error) {
    expect(error).toBeInstanceOf(UserError);
  }
}

test('an edit or a hunk changes its own place and nothing else', () => {
  check(text, text, (head, tail) => {
    const raw = (middle) => `${head}\n${middle}\r\n${tail}`;
    const expected = raw('$&\r\nNEW');
    expect(replaceText(raw('OLD'), { oldText: 'OLD', newText: '$&\nNEW' }).text).toBe(expected);
    expect(replaceText(raw('OLD'), { oldText: 'O LD', newText: '$&\nNEW' }).text).toBe(expected);
    expect(applyHunks(raw('OLD'), [{ anchors: [], before: ['OLD'], after: ['$&', 'NEW'] }]).text).toBe(expected);
  });
});

test('writing back what the model saw changes no line ending', () => {
  check(text, (raw) => void expect(replaceWhole(raw, toLf(raw))).toBe(raw));
});

test('whatever encoding is guessed, the other bytes stay', async () => {
  const byte = fc.oneof(fc.integer({ min: 32, max: 255 }), fc.constantFrom(10, 0xc3, 0xa9));
  const property = fc.asyncProperty(fc.array(byte, { maxLength: 60, size: 'max' }), async (noise) => {
    const bytes = (word) => Buffer.concat([Buffer.from(`x ${word}\n`), Buffer.from(noise)]);
    const file = await decodeFile(bytes('OLDWORD'));
    expect(encodeFile(file, replaceText(file.text, { oldText: 'OLDWORD', newText: 'new' }).text)).toEqual(bytes('new'));
  });
  await fc.assert(property, SEEDED);
});

test('any patch or edit either applies or is refused with advice', () => {
  const lines = madeOf(
    '*** Update File: f\n',
    '*** End of File\n',
    '@@\n',
    '@@ a\n',
    ' a\n',
    '-a\n',
    '- b\n',
    '+c\n',
    '\n',
  );
  check(text, text, lines, (raw, other, body) => {
    adviceOnly(() => applyHunks(raw, parsePatch(`*** Update File: f\n${body}*** End Patch`)[0].hunks));
    adviceOnly(() => replaceText(raw, { oldText: other.slice(0, 4), newText: other, all: raw.length % 2 === 0 }));
  });
});

test('any text is read as a patch or refused with advice', () => {
  const marks = [
    'Begin Patch',
    'End Patch',
    'Add File: ',
    'Delete File: ',
    'Update File: ',
    'Move to: ',
    'End of File',
  ];
  const pieces = madeOf(...marks.map((mark) => `\n*** ${mark}`), ...'\n\r+- f\0😀', '@@', '```', "<<'EOF'");
  check(pieces, fc.constantFrom('', '\n*** End Patch'), (body, end) => {
    try {
      expect(parsePatch(body + end)).toBeInstanceOf(Array);
    } catch (error) {
      expect(error).toBeInstanceOf(UserError);
    }
  });
});

test('a patch made from two texts turns one into the other', () => {
  const sign = fc.constantFrom(' ', '-', '+');
  const endings = fc.constantFrom('\n', '\r\n');
  check(fc.array(fc.tuple(sign, madeOf('a', ' ', '@', '*', '+', '😀'))), endings, endings, (rows, inFile, inPatch) => {
    const lines = [' first', '+new', ...rows.map(([mark, line], row) => `${mark}${line} ${row}`)];
    const side = (other) => lines.flatMap((line) => (line[0] === other ? [] : line.slice(1) + inFile)).join('');
    const [{ hunks }] = parsePatch(['*** Update File: f', '@@', ...lines, '*** End Patch'].join(inPatch));
    expect(applyHunks(side('+'), hunks).text).toBe(side('-'));
  });
});

test.each([' ', '\n', '*', '@@\n', '@@ a\n', '@@ a\n+b\n', '@@\n-a\n+b\n', '-a\n', '- a\n', '+a\n'])(
  'a patch of nothing but %j ends, in a file of equal lines',
  (piece) => {
    const size = rounds(5000, 1_000_000);
    const patch = `*** Update File: f\n${piece.repeat(size / piece.length)}\n-z\n*** End Patch`;
    withinSeconds(60, () => adviceOnly(() => applyHunks(`${'a\n'.repeat(size)}z\n`, parsePatch(patch)[0].hunks)));
  },
);

test('a hunk that fits twice needs an anchor, and a patch needs its end', () => {
  const raw = 'def a():\n  go()\ndef b():\n  go()\n';
  const hunks = (header) => parsePatch(`*** Update File: f\n${header}\n-  go()\n+  stop()\n*** End Patch`)[0].hunks;
  expect(() => applyHunks(raw, hunks('@@'))).toThrow('lines 2 and 4');
  expect(applyHunks(raw, hunks('@@ def b():')).text).toBe('def a():\n  go()\ndef b():\n  stop()\n');
  expect(() => parsePatch('*** Begin Patch\n*** Add File: f\n+half')).toThrow('does not end');
});

test('hunks turn the old text into the new', () => {
  const lines = madeOf('a\n', 'b\n', '\n', 'c');
  check(lines, lines, lines, lines, (head, old, next, tail) => {
    const [before, after] = [head + old + tail, head + next + tail];
    if (before !== after) expect(applyPatch(before, `--- f\n+++ f\n${hunksOf(before, after).diff}\n`)).toBe(after);
  });
});

test('clipped text fits its limit and splits no character', () => {
  check(text, fc.nat(120), (part, limit) => {
    const clipped = clip(part.repeat(4), limit);
    expect(clipped.length).toBeLessThanOrEqual(limit);
    expect(clipped).not.toContain('\ufffd');
  });
});
