import { describe, expect, test } from 'vitest';
import { createProject } from '../support/project.mjs';
import { openTerminal } from '../support/terminal.mjs';

const REQUEST = 'Rename every “loader” to $& and keep the API <exactly> as it is';
const ITEMS = [
  { text: 'Find the callers', status: 'done' },
  { text: 'Rename them all', status: 'doing' },
];

/** Plays `steps` in order, and answers requests for a summary in between. */
function withSummaries(steps) {
  const left = [...steps];
  const next = ({ body }) => (body.tools?.length ? left.shift() : { text: 'Work went on.' });
  return Array(steps.length * 2 + 10).fill(next);
}

const bulky = (count) =>
  Array.from({ length: count }, (_, n) => ({ shell: `seq ${n * 1000} ${n * 1000 + 600}`, reasoning: 'More.' }));
const wordy = (count) =>
  Array.from({ length: count }, (_, n) => ({
    shell: `echo ${n}`,
    text: 'I look closely. '.repeat(100),
    reasoning: 'More.',
  }));
const countOf = (project, type) => project.events().filter((event) => event.type === type).length;

async function projectWithWindow(contextWindow, { known = true, ...options } = {}) {
  const project = await createProject({ ...options, settings: known ? { contextWindow } : {} });
  project.server.configure({ contextWindow });
  return project;
}

test('old tool output is hidden first, in few large batches', async () => {
  const project = await projectWithWindow(16_000);
  const { json } = await project.run(withSummaries([...bulky(30), { text: 'Done.' }]));
  expect(json.outcome).toBe('done');
  expect(countOf(project, 'history.compacted')).toBe(0);
  expect(countOf(project, 'output.hidden')).toBeGreaterThan(0);
  expect(countOf(project, 'output.hidden')).toBeLessThan(6);
  expect(project.server.requests.at(-1).raw).toContain('29600');
});

describe.each(['openai-compatible', 'openai', 'anthropic'])('over %s', (provider) => {
  test('a summary in the second task carries its request, checklist, mode and files word for word', async () => {
    const project = await projectWithWindow(8000, { provider });
    await project.run([{ text: 'The first task is done.' }]);
    const start = [
      { tool: 'plan', args: { items: ITEMS } },
      { tool: 'write', args: { path: 'src/new.js', content: 'x\n' } },
    ];
    project.server.load(withSummaries([...start, ...wordy(30), { text: 'Done.' }]));
    const { json } = await project.cli(['resume', REQUEST, '-y']);

    expect(json.outcome).toBe('done');
    expect(countOf(project, 'history.compacted')).toBeGreaterThan(1);
    const last = project.server.requests.at(-1).raw;
    for (const kept of [REQUEST, '[doing] Rename them all', 'src/new.js', 'auto mode', 'Work went on.'])
      expect(last).toContain(kept);
    expect(last).not.toContain('The first task is done');
    expect((await project.cli(['export'])).stdout).toContain('Work went on.');
  });
});

test('a history that is already over an unknown window shrinks without looping', async () => {
  const project = await createProject();
  await project.run([...wordy(40), { text: 'Done.' }]);
  project.server.configure({ contextWindow: 5000 });
  project.server.load(withSummaries([{ text: 'Still here.' }]));
  expect((await project.cli(['resume', 'go on'])).json).toMatchObject({ outcome: 'done', answer: 'Still here.' });
  expect(project.server.requests.length).toBeLessThan(8);
});

test('with no known window and a server that never refuses, history still shrinks, but a long request is sent', async () => {
  const project = await createProject({ git: false });
  const long = (n) => ({
    shell: `echo ${n}`,
    text: 'word '.repeat(40_000),
    chunk: 50_000,
    usage: { input: n * 70_000 },
  });
  const { json } = await project.run(withSummaries([1, 2, 3].map(long).concat({ text: 'Done.' })));
  expect([json.outcome, countOf(project, 'history.compacted')]).toEqual(['done', 1]);

  project.server.load([{ text: 'Read it.' }]);
  expect((await project.cli(['run'], { input: 'word '.repeat(400_000) })).json.answer).toBe('Read it.');
});

test.each([
  ['the fixed prompt', 600, 'Hi', /system text and tools take about \d+ tokens.*window of 600/],
  ['the request', 4000, 'word '.repeat(6000), /request takes about \d+ tokens.*window of 4000/],
])('when %s cannot fit, it is named and nothing is sent', async (_, window, goal, message) => {
  const project = await projectWithWindow(window);
  const { code, json } = await project.cli(['run', goal]);
  expect([code, json.error]).toEqual([1, expect.stringMatching(message)]);
  expect(project.server.requests).toEqual([]);
});

test('500 steps in a 16,000-token window end with the request and checklist intact', async () => {
  const project = await projectWithWindow(16_000);
  const steps = Array.from({ length: 498 }, (_, n) => ({
    shell: `seq ${n} ${n + 150}`,
    text: `Step ${n} of the rename. `,
  }));
  project.server.load(withSummaries([{ tool: 'plan', args: { items: ITEMS } }, ...steps, { text: 'Done.' }]));
  const { json } = await project.cli(['run', REQUEST, '--max-steps', '500']);
  expect([json.outcome, json.steps]).toEqual(['done', 500]);
  expect(countOf(project, 'history.compacted')).toBeGreaterThan(0);
  expect(project.server.requests.at(-1).raw).toContain(REQUEST);
  expect(project.server.requests.at(-1).raw).toContain('[doing] Rename them all');
});

test('/compact takes a focus and shows what was kept', async () => {
  const project = await createProject({
    script: [{ text: 'An answer.' }, { text: 'Only the parser matters.' }, { text: 'Next.' }],
  });
  const terminal = openTerminal(project);
  await terminal.shows('test-model');
  terminal.send('A question');
  await expect.poll(() => project.server.requests.length && countOf(project, 'turn.ended')).toBe(1);
  terminal.send("/compact the parser's bugs");
  await terminal.shows('Only the parser matters.');
  expect(project.server.requests[1].raw).toContain("the parser's bugs");
  terminal.send('Go on');
  await terminal.shows('Next.');
  expect(project.server.requests[2].raw).not.toContain('An answer.');
});
