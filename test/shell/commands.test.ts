import { readdirSync, statSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { registerSecret, SECRET_MASK } from '../../src/host/secrets.ts';
import { createCapture } from '../../src/host/shell/capture.ts';
import { withoutNulFiles } from '../../src/host/shell/programs.ts';
import { scratchShell, uniqueSleep } from './support.mjs';

const KEY = 'sk-test-key-0123456789-abcdef';
const LOGS = 'project/.devstation/sessions/abc123/output';
registerSecret(KEY);

describe.each([
  ['in the sandbox', true],
  ['with no sandbox', false],
])('%s', (_, sandbox) => {
  test('gives the exit code and both streams in order', async () => {
    const { run, shell } = scratchShell({ sandbox });
    expect((await shell.sandbox()).active).toBe(sandbox);
    expect(await run('echo a; echo b >&2; echo c > /dev/stderr; echo d > /dev/stdout; exit 3')).toMatchObject({
      exitCode: 3,
      output: 'a\nb\nc\nd\n',
      notes: [],
    });
    expect(await run('if then')).toMatchObject({ exitCode: 2, output: expect.stringContaining('syntax error') });
    expect(await run('no-such-program')).toMatchObject({ exitCode: 127 });
    expect(await run('kill -9 $$')).toMatchObject({ exitCode: 137 });
    expect(await run('cat <<END\nopen heredoc')).toMatchObject({ exitCode: 0 });
  });

  test('starts each command afresh in the working folder', async () => {
    const files = { 'project/sub/a': '', 'home/.bashrc': 'A=bashrc' };
    const { run, path } = scratchShell({ sandbox, files, root: 'project/sub' });
    await run('cd ..; export A=1; f() { :; }; set -e; umask 777; trap "echo trap" EXIT');
    const { output } = await run('pwd; echo "[$A]" $#; type f 2>/dev/null; jobs; wait; touch b; test -r b && echo ok');
    expect(output).toBe(`${path('project/sub')}\n[] 0\nok\n`);
  });

  test('passes any text through as a command, input or variable', async () => {
    const { run } = scratchShell({ sandbox });
    const text = fc.string({ unit: fc.constantFrom(...`'"\\\n\t $\`!é😀a1%x;)`) });
    const property = fc.asyncProperty(text, async (value) => {
      const command = `printf %s '${value.replaceAll("'", `'\\''`)}' "$V"; cat /dev/stdin`;
      expect((await run(command, { input: value, env: { V: value } })).output).toBe(value.repeat(3));
    });
    await fc.assert(property, { seed: 1, numRuns: 30 });
  });

  test('ends at once what would wait for a person', async () => {
    const { run } = scratchShell({ sandbox });
    expect(await run('cat; read line; echo $?')).toMatchObject({ output: '1\n' });
    expect((await run('echo > /dev/tty')).exitCode).toBe(1);
    expect((await run('git -p log --oneline')).output).toContain('Start');
    expect((await run('$EDITOR file')).exitCode).toBe(1);
    expect((await run('git commit --allow-empty', { needs: ['git'] })).output).toContain('empty commit message');
  });

  test('returns at once from a command that leaves a process, which ends with the shell', async () => {
    const { run, shell } = scratchShell({ sandbox });
    const { sleep, count } = uniqueSleep();
    const result = await run(`${sleep} & (setsid ${sleep} >/dev/null 2>&1 &); echo ok`);
    expect(result).toMatchObject({ exitCode: 0, output: 'ok\n', notes: [expect.stringContaining('kill %1')] });
    await expect.poll(count).toBe(2);
    await shell.close();
    await expect.poll(count).toBe(0);
  });

  // Many servers take a second TERM as the order to skip their clean shutdown.
  test('an interrupt sends each process one TERM, in the group or out of it', async () => {
    const { run } = scratchShell({ sandbox });
    const worker = `perl -e '$| = 1; $SIG{TERM} = sub { print "term\\n" }; print "up\\n"; sleep 1 while 1'`;
    const controller = new AbortController();
    const result = run(`for n in {1..20}; do ${worker} & done >>log; setsid ${worker} >>log`, {
      signal: controller.signal,
    });
    const logged = async (word) => (await run(`grep -c ${word} log`)).output;
    await expect.poll(() => logged('up')).toBe('21\n');
    controller.abort();
    await result;
    expect(await logged('term')).toBe('21\n');
  });

  test('an interrupt ends every descendant and keeps the output', async () => {
    const { run } = scratchShell({ sandbox });
    const { sleep, count } = uniqueSleep();
    const bystander = uniqueSleep();
    await run(`${bystander.sleep} &`);
    const controller = new AbortController();
    const script = `echo begun; ${sleep} & setsid ${sleep} & (trap '' TERM; ${sleep} &>/dev/null &); ${sleep}`;
    const result = run(script, { signal: controller.signal });
    await expect.poll(count).toBe(4);
    controller.abort();
    expect(await result).toMatchObject({ exitCode: null, stopped: 'interrupted', output: 'begun\n' });
    await expect.poll(count).toBe(0);
    expect(bystander.count()).toBe(1);
  });

  test('a timeout ends a script and its children though they ignore TERM, and keeps the output', async () => {
    const { run } = scratchShell({ sandbox });
    const { sleep, count } = uniqueSleep();
    const script = `trap '' TERM; echo begun; ${sleep} & setsid ${sleep} & ${sleep}`;
    expect(await run(script, { timeoutSeconds: 0.5 })).toMatchObject({ stopped: 'timeout', output: 'begun\n' });
    await expect.poll(count).toBe(0);
    expect((await run('echo next')).output).toBe('next\n');
  });

  test('runs commands side by side without mixing their output', async () => {
    const { run } = scratchShell({ sandbox });
    const numbers = [1, 2, 3, 4, 5, 6];
    const meet = 'until [ $(ls | wc -l) = 6 ]; do sleep 0.01; done';
    const results = await Promise.all(numbers.map((n) => run(`touch ${n}; ${meet}; echo ${n}; exit ${n}`)));
    expect(results).toMatchObject(numbers.map((n) => ({ exitCode: n, output: `${n}\n` })));
  });

  test('a background job keeps a masked log and can be stopped', async () => {
    const { run, shell, read, write } = scratchShell({ sandbox });
    const { sleep, count } = uniqueSleep();
    const command = `until [ -f go ]; do sleep 0.02; done; echo later ${KEY}; ${sleep}`;
    const { exitCode, notes } = await run(command, { background: true });
    expect(exitCode).toBeNull();
    expect(notes[0]).toContain('Log: .devstation/sessions/abc123/output/1.log');
    write('project/go', '');
    await expect.poll(count).toBe(1);
    await expect.poll(() => read(`${LOGS}/1.log`)).toBe(`later ${SECRET_MASK}\n`);
    await shell.stop(1);
    expect(count()).toBe(0);
    await expect.poll(() => read(`${LOGS}/1.log`)).toContain('Ended');
    await expect(shell.stop(7)).rejects.toThrow('no background job 7');
  });
});

test('keeps the head and tail of long output, saves the rest, and caps the disk', async () => {
  const { run, read, path } = scratchShell();
  const { output, notes } = await run('seq 100000');
  expect(output).toMatch(/^1\n2\n.*characters left out.*\n100000\n$/s);
  expect(output.length).toBeLessThanOrEqual(4000);
  expect(notes).toEqual(['The whole output is in .devstation/sessions/abc123/output/1.log']);
  expect(read(`${LOGS}/1.log`)).toBe(Array.from({ length: 100000 }, (_, n) => `${n + 1}\n`).join(''));

  for (let round = 0; round < 10; round++) await run('head -c 9000000 /dev/zero | tr "\\0" x');
  const sizes = readdirSync(path(LOGS)).map((name) => statSync(path(`${LOGS}/${name}`)).size);
  expect(sizes.reduce((a, b) => a + b)).toBeLessThan(65 * 2 ** 20);
  expect(readdirSync(path(LOGS))).toContain('11.log');
});

test('drops colour codes and overwritten progress', async () => {
  const { run } = scratchShell();
  expect((await run(String.raw`printf '\e[31mred\e[0m\r\n10%%\r100%%\n\xff'`)).output).toBe('red\n100%\n\ufffd');
});

test('masks a key and keeps characters whole wherever the chunks are cut', () => {
  const bytes = Buffer.from(`é😀 ${KEY}${KEY} sk-te`);
  const property = fc.property(fc.array(fc.nat(bytes.length)), (cuts) => {
    let live = '';
    const capture = createCapture(undefined, 1000, (text) => (live += text));
    const starts = [0, ...cuts.sort((a, b) => a - b)];
    for (const [index, start] of starts.entries()) capture.add(bytes.subarray(start, cuts[index]));
    capture.end();
    expect([live, capture.text()]).toEqual(Array(2).fill(`é😀 ${SECRET_MASK}${SECRET_MASK} sk-te`));
  });
  fc.assert(property, { seed: 1 });
});

test.each([
  ['dir 2>nul', 'dir 2>/dev/null'],
  ['a > NUL 2>&1 && b >nul; c', 'a > /dev/null 2>&1 && b >/dev/null; c'],
  ['echo "2>nul" > null.txt', 'echo "2>nul" > null.txt'],
])('for Git Bash, %s makes no file named nul', (command, expected) => {
  expect(withoutNulFiles(command)).toBe(expected);
});
