import { describe, expect, test, vi } from 'vitest';
import { createMarkdownStream } from '../../src/terminal/markdown/stream.ts';
import { unstyled } from '../../src/terminal/style.ts';
import { createTranscript } from '../../src/terminal/transcript.ts';
import { createView } from '../../src/terminal/view.ts';
import { widthOf } from '../../src/terminal/width.ts';

const usage = { input: 10, cached: 0, output: 5, costUsd: 0.02 };
const at = (second, event) => ({ ...event, ts: new Date(second * 1000).toISOString() });
const started = at(0, { type: 'turn.started', turn: 1, front: 'session' });
const ended = at(12, { type: 'turn.ended', outcome: 'done' });
const delta = (text) => ({ type: 'text.delta', text });
const message = (text, more) => at(1, { type: 'assistant.message', text, calls: [], stop: 'end', usage, ...more });
const calls = [{ id: 'c', name: 'read', arguments: '{}' }];
const result = (tool, subject, more) => at(5, { type: 'tool.finished', callId: 'c', tool, subject, text: '', ...more });
const running = (subject) => at(2, { type: 'tool.started', callId: 'c', tool: 'shell', subject });
const change = { path: 'a.js', change: 'modified', added: 1, removed: 1, diff: '@@ -1 +1 @@\n-old\n+new\n' };
const edit = result('edit', 'a.js', { changes: [change] });
const ran = (exitCode, text = '') =>
  result('shell', 'npm test', { text, summary: `exit ${exitCode}`, command: { command: 'npm test', exitCode } });

function fed(events, options) {
  const transcript = createTranscript({ columns: () => 60, markdown: createMarkdownStream, ...options });
  for (const event of events) transcript.push(event);
  return { text: unstyled(transcript.take()), live: (second) => transcript.live(second * 1000).map(unstyled) };
}

const TURN = [
  started,
  at(0, { type: 'user.message', text: 'Fix it' }),
  { type: 'reasoning.delta', text: '**Finding the bug**\n\nA long train of thought' },
  delta('Looking'),
  delta(' now.'),
  message('Looking now.', { calls, reasoning: '**Finding the bug**\n\nA long train of thought' }),
  result('read', 'a.js', { summary: '3 lines' }),
  result('read', 'b.js', { isError: true, text: 'b.js does not exist.' }),
  result('plan', '', { plan: [{ text: 'Fix', status: 'doing' }] }),
  edit,
  running('npm test'),
  ran(0, '\x1b[32m1 passed\x1b[0m\n'),
  delta('- fixed'),
  message('- fixed'),
  ended,
];

test('a turn reads the same whether it was streamed or stored', () => {
  expect(fed(TURN).text).toBe(`› Fix it

Finding the bug

Looking now.

● read a.js · 3 lines
✘ read b.js
  b.js does not exist.

● plan
  ◐ Fix

● edit a.js · +1 -1
  @@ -1 +1 @@
  -old
  +new

● shell npm test · exit 0 · 3s
  1 passed

• fixed

1 file changed +1 -1 · npm test passed · 12s · $0.04

`);
  expect(fed(TURN.filter((event) => event.ts)).text).toBe(fed(TURN).text);
  expect(fed(TURN).live(13)).toEqual([]);
});

test('plain lines have words in place of marks, and nothing live', () => {
  const { text } = fed(TURN, { plain: true });
  expect(text).toMatch(/^[ -~\n]*$/);
  for (const line of ['You: Fix it', 'Failed: read b.js', 'In progress: Fix', 'Running shell npm test']) {
    expect(text).toContain(line);
  }
  expect(fed([started, delta('a')], { plain: true }).live(1)).toEqual([]);
});

test.each([
  [[edit, ran(1)], 'npm test failed'],
  [[ran(0), edit], 'nothing run since the last edit'],
])('the receipt says what checked the last edit', (steps, verdict) => {
  expect(fed([started, ...steps, ended], { columns: () => 100 }).text).toContain(`+1 -1 · ${verdict} · 12s`);
});

test('a turn that changed nothing has no receipt', () => {
  expect(fed([started, message('Hi'), ended]).text).toBe('Hi\n\n');
});

test('without the answer, text that the turn went on from is still shown', () => {
  const failed = at(2, { type: 'check.finished', command: 'make', exitCode: 2, output: 'broken' });
  const events = [started, delta('Too soon'), message('Too soon'), failed, delta('Final'), message('Final'), ended];
  expect(fed(events, { answer: false }).text).toBe('Too soon\n\n✘ check make · exit 2\n  broken\n\n');
});

test('a retry voids the unfinished text and counts down', () => {
  const retry = at(1, { type: 'request.retry', attempt: 1, waitMs: 7000, reason: 'Overloaded' });
  const { text, live } = fed([started, delta('One\nTw'), retry]);
  expect(text).toBe('One\n\n▲ Overloaded. Retry 1 in 7s; the reply starts over.\n');
  expect([live(1.5).at(-1), live(6).at(-1)].join()).toMatch(/Retrying in 7s.*Retrying in 2s/);
  expect(fed([started, delta('Tw'), retry, message('Whole')]).text).toMatch(/^▲[^\n]*7s\.\n\nWhole\n$/);
});

test('a running command shows its time and its last lines; a crash leaves its outcome unknown', () => {
  const output = Array.from({ length: 50 }, (_, n) => ({ type: 'tool.output', callId: 'c', text: `line ${n}\n` }));
  const lines = fed([started, running('make'), ...output]).live(6);
  expect([lines[0].slice(2), lines.at(-1), lines.length]).toEqual(['shell make · 4s', '  line 49', 6]);
  expect(fed([started, running('make'), started]).text).toBe('✘ shell make · outcome unknown\n');
});

test("the user's own command and a check are live while they run, and then end", () => {
  const begun = at(0, { type: 'tool.started', callId: 'user', tool: 'shell', subject: 'ls' });
  const { text, live } = fed([begun, at(1, { type: 'user.command', command: 'ls', exitCode: 2, output: 'a\nb\n' })]);
  expect([text, live(2)]).toEqual(['› !ls\na\nb\n✘ exit 2\n\n', []]);
  const checking = [started, { type: 'check.started', command: 'make' }];
  expect(fed(checking).live(3).at(-1)).toContain('check make · 3s');
  const passed = at(4, { type: 'check.finished', command: 'make', exitCode: 0, output: '' });
  expect(fed([...checking, passed, ended]).text).toBe('● check make · passed\n\n');
});

test('an approval shows every character, however long, and then its answer', () => {
  const subject = `echo ${'x'.repeat(5000)}\r\x1b[2K\n${'true\n'.repeat(40)}rm -r a\u200b`;
  const request = { type: 'approval.requested', callId: 'c', tool: 'shell', subject, reason: 'it deletes' };
  const answer = { type: 'approval.answered', callId: 'c', answer: 'no', feedback: 'keep it' };
  const { text } = fed([started, at(1, request), at(2, answer)]);
  expect(text).toContain(`${'x'.repeat(5000)}␍␛[2K\n${'  true\n'.repeat(40)}  rm -r a<U+200B>\n  Why: it deletes.`);
  expect(text).toMatch(/Declined: keep it\n$/);
});

test('no field of any event can act on the terminal, and entries fit ten columns', () => {
  const bad = 'a\x1b]0;x\x07\x1b[2J\rb\u202e';
  const events = [
    started,
    at(0, { type: 'user.message', text: bad }),
    at(0, { type: 'notice', text: bad }),
    message(bad, { reasoning: bad }),
    at(1, { type: 'request.retry', attempt: 1, waitMs: 1, reason: bad }),
    result(bad, bad, { summary: bad, isError: true, text: bad }),
    result('edit', bad, { changes: [1, 2].map(() => ({ ...change, path: bad, diff: bad })) }),
    result('plan', '', { plan: [{ text: bad, status: 'todo' }] }),
    result('shell', bad, { text: bad, command: { command: bad, exitCode: 1 } }),
    { type: 'reasoning.delta', text: bad },
    at(3, { type: 'turn.ended', outcome: 'error', error: { message: bad, code: 'x' } }),
    started,
    running(bad),
    { type: 'tool.output', callId: 'c', text: bad },
  ];
  const { text, live } = fed(events, { columns: () => 10 });
  const lines = [...text.split('\n'), ...live(4)];
  expect(lines.join('')).not.toMatch(/[\x1b\x07\r\u202e]/);
  expect(lines.filter((line) => widthOf(line) > 10)).toEqual([]);
});

describe('a view', () => {
  function open() {
    vi.stubEnv('TERM', 'xterm');
    const writes = [];
    const stream = { isTTY: true, columns: 60, rows: 20, write: (text) => writes.push(text), on() {}, off() {} };
    return { view: createView({ stream }), writes };
  }

  test('has printed an approval by the time it is suspended, even while Markdown loads', async () => {
    const { view, writes } = open();
    view.push(message('First words', { calls }));
    view.push(at(1, { type: 'approval.requested', callId: 'c', tool: 'shell', subject: 'curl x', reason: 'network' }));
    await view.suspend();
    expect(writes.join('')).toMatch(/First words.*curl x/s);
  });

  test('draws many deltas in one frame, and keeps no timer once the turn has ended', async ({ onTestFinished }) => {
    const { view, writes } = open();
    await view.warmUp();
    vi.useFakeTimers();
    onTestFinished(() => vi.useRealTimers());
    for (const event of [started, ...Array(500).fill(delta('word\n'))]) view.push(event);
    vi.advanceTimersByTime(1);
    expect(writes).toHaveLength(1);
    view.push(ended);
    vi.advanceTimersByTime(100);
    expect(vi.getTimerCount()).toBe(0);
  });
});
