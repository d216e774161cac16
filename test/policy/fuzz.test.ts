import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { PATIENT, rounds, SEED } from '../support/seeded.mjs';
import { judgeCommand, MODES, readTable } from './support.mjs';

vi.setConfig({ testTimeout: PATIENT.timeout });

const RUNS = { seed: SEED, numRuns: rounds(200, 10_000) };
const STRICTNESS = ['allow', 'ask', 'refuse'];
const commands = readTable()
  .filter(({ expected }) => !expected.startsWith('refused refused'))
  .map(({ command }) => command);
const command = fc.constantFrom(...commands);
const context = fc.record({
  mode: fc.constantFrom(...MODES),
  sandboxed: fc.boolean(),
  allow: fc.subarray(['npm install', 'git', 'ls', 'rm', 'node', 'Read', 'edit(src)']),
  deny: fc.subarray(['git push', 'touch', 'read(README.md)'], { maxLength: 1 }),
});
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

function expectNoLaxer(whole, part, changes) {
  const [after, before] = [judgeCommand(whole, changes), judgeCommand(part, changes)];
  expect(STRICTNESS.indexOf(after.decision)).toBeGreaterThanOrEqual(STRICTNESS.indexOf(before.decision));
  if (before.risk === 'critical' && after.decision === 'ask') expect(after.risk).toBe('critical');
}

test('adding a part never makes a verdict laxer', () => {
  const joint = fc.constantFrom('\n', ' && ', ' || ', ' | ', ' & ');
  fc.assert(
    fc.property(command, joint, command, context, (first, joint, second, changes) => {
      const whole = `(${first}\n)${joint}(${second}\n)`;
      expectNoLaxer(whole, first, changes);
      // What a pipe carries can make the second part better known.
      if (joint !== ' | ') expectNoLaxer(whole, second, changes);
      expectNoLaxer(`${first}\n${second}`, first, changes);
    }),
    RUNS,
  );
});

test('wrapping a command never makes its verdict laxer', () => {
  const wrapper = fc.constantFrom(
    (text) => `bash -c ${quoted(text)}`,
    (text) => `eval ${quoted(text)}`,
    (text) => `env A=1 timeout 5 nohup sh -c ${quoted(text)}`,
    (text) => `ls | xargs bash -c ${quoted(text)}`,
    (text) => `echo "$(${text}\n)"`,
    (text) => `if true; then ${text}\nfi`,
    (text) => `for round in 1; do ${text}\ndone`,
    (text) => `outer() { ${text}\n}; outer`,
  );
  fc.assert(
    fc.property(command, fc.array(wrapper, { minLength: 1, maxLength: 3 }), context, (part, wrappers, changes) => {
      expectNoLaxer(
        wrappers.reduce((text, wrap) => wrap(text), part),
        part,
        changes,
      );
    }),
    RUNS,
  );
});

test('a grant lets through the very command that it was made for', () => {
  fc.assert(
    fc.property(command, command, fc.boolean(), fc.boolean(), (first, second, sandboxed, outside) => {
      const whole = `${first}\n${second}`;
      const { grant } = judgeCommand(whole, { sandboxed, outside });
      if (grant) expect(judgeCommand(whole, { sandboxed, outside, allow: grant.rules }).decision).toBe('allow');
    }),
    RUNS,
  );
});

test('any text gets a verdict with a readable reason', () => {
  const words = [...new Set(commands.flatMap((text) => text.split(' ')))];
  const piece = fc.oneof(
    fc.constantFrom(...words),
    fc.constantFrom(...'\'"`$(){}[]<>|&;\\\n*?~=#', '$(', '${', '<<', 'constructor', '__proto__'),
    fc.string({ unit: 'binary', maxLength: 3 }),
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 10 }), fc.constantFrom(' ', ''), context, (pieces, gap, changes) => {
      expect(judgeCommand(pieces.join(gap), changes).reason).toMatch(/^[^\uE000\uE001]+$/);
    }),
    { ...RUNS, numRuns: rounds(1500, 100_000) },
  );
});

const doubling = Array.from({ length: 40 }, (_, index) => index);
test.each([
  ['substitutions', `echo ${'$(echo '.repeat(3000)}x${')'.repeat(3000)}`],
  ['subshells', `${'( '.repeat(20_000)}ls${' )'.repeat(20_000)}`],
  ['wrappers', `${'env '.repeat(5000)}ls`],
  ['evals', `${'eval '.repeat(5000)}ls`],
  ['braces', `echo ${'{a,b}'.repeat(40)}`],
  ['nested braces', `echo ${'{a,'.repeat(5000)}b${'}'.repeat(5000)}`],
  ['functions', `${doubling.map((n) => `f${n + 1}() { f${n}; f${n}; }`).join('\n')}\nf40`],
  ['variables', `v0=x\n${doubling.map((n) => `v${n + 1}=$v${n}$v${n}`).join('\n')}`],
  ['paths', `cat ${'./'.repeat(100)}../secret`],
  ['parts', 'ls;'.repeat(30_000)],
])('refuses %s past the limit, even in auto mode', (_, text) => {
  expect(judgeCommand(text, { mode: 'auto' }).decision).toBe('refuse');
});

test('a long here-document and a long list of files are within the limit', () => {
  expect(judgeCommand(`cat > x <<'END'\n${'a line of text\n'.repeat(6000)}END`).decision).toBe('allow');
  expect(judgeCommand(`rm ${doubling.join(' ').concat(' ').repeat(50)}`).decision).toBe('allow');
});
