import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { API_KEY } from '../support/project.mjs';
import { openTerminal } from '../support/terminal.mjs';
import { DONE, eventsOf, PIXEL, PROVIDERS, projectOn, read, resultTexts } from './support.mjs';

const NOW = { 'retry-after': '0' };

describe.each(PROVIDERS)('%s', (provider) => {
  test('runs parallel calls and reads images over one connection, whatever the model or file holds', async () => {
    const project = await projectOn(provider);
    const run = await project.run([
      { text: 'Half an emoji: \ud83d', calls: [read('a.txt', { id: 'same_id' }), read('dot.png'), read('b.txt')] },
      { text: ' \n', calls: [read('a.txt', { id: 'same_id' }), read('b.txt', { id: 'functions.read:0' })] },
      { calls: [{ tool: 'read', args: '{"path": a.txt}' }, { tool: 'no such.tool' }] },
      { text: 'Fertig ✓ 完了', chunk: 1 },
    ]);
    expect(run.json).toMatchObject({ outcome: 'done', answer: 'Fertig ✓ 完了', steps: 4, usage: { costUsd: null } });
    expect(resultTexts(project)[2]).toContain('beta');
    const { requests, other } = project.server;
    expect(requests[1].raw).toContain(PIXEL);
    expect(new Set(requests.map(({ port }) => port)).size).toBe(1);
    expect(other).toEqual([]);
  });

  test('never runs a call that the output limit cut off', async () => {
    const project = await projectOn(provider);
    const cut = { tool: 'write', args: { path: 'cut.txt', content: 'hal' } };
    const run = await project.run([{ reasoning: 'Hm.', calls: [read('a.txt'), cut], stop: 'length' }, DONE], '-y');
    expect(run.code).toBe(0);
    expect(existsSync(project.path('cut.txt'))).toBe(false);
    expect(resultTexts(project)).toEqual([expect.stringContaining('alpha'), expect.stringMatching(/output limit/)]);
  });

  test.each([{ dropAfter: 1 }, { endAfter: 1 }, { errorAfter: 1 }])('retries a stream with %o', async (fault) => {
    const project = await projectOn(provider);
    const run = await project.run([{ text: 'Lost words', chunk: 4, ...read('a.txt'), ...fault }, DONE]);
    expect(run.json).toMatchObject({ answer: 'Done.', steps: 1 });
    expect(eventsOf(project, 'request.retry')).toMatchObject([{ attempt: 1 }]);
  });

  test('retries a stream of nothing but keep-alives', async () => {
    const project = await projectOn(provider, { settings: { idleTimeout: 1 } });
    const run = await project.run([{ text: 'Never', hangAfter: 0, keepAliveMs: 50 }, DONE, DONE]);
    expect(run.json.answer).toBe('Done.');
    expect(eventsOf(project, 'request.retry')[0].reason).toContain('silent for 1 s');
  });

  test('replays reasoning to its own model only, also after a resume', async () => {
    const project = await projectOn(provider);
    const thinking = [read('a.txt', { reasoning: 'Private thought' }), { text: 'One.', reasoning: 'More' }];
    await project.run(thinking);
    expect(project.server.requests[1].raw).toContain('Private thought');
    for (const [flags, isReplayed] of [
      [[], true],
      [['--model', 'other-model'], false],
    ]) {
      project.server.load([DONE]);
      expect((await project.cli(['resume', project.ids()[0], 'Go on', ...flags])).code).toBe(0);
      expect(project.server.requests[0].raw.includes('Private thought')).toBe(isReplayed);
    }
  });

  test('goes on without an image that the model refuses', async () => {
    const project = await projectOn(provider, { server: { images: false } });
    const run = await project.run([read('dot.png', { reasoning: 'Look' }), read('a.txt'), DONE]);
    expect(run.json.answer).toBe('Done.');
    expect(project.server.requests.map(({ raw }) => raw.includes(PIXEL))).toEqual([false, true, false, false]);
  });

  test('prices cache reads and writes, and the tier of a long request', async () => {
    const project = await projectOn(provider, { model: provider === 'openai' ? 'gpt-6-luna' : 'claude-haiku-5-5' });
    const usage = { input: 10_000, cached: 6000, written: 3000, output: 1000 };
    const short = await project.run([{ ...DONE, usage }]);
    expect(short.json.usage).toMatchObject({ input: 10_000, cached: 6000, output: 1000 });
    expect(short.json.usage.costUsd).toBeCloseTo((1000 * 0.1 + 6000 * 0.01 + 3000 * 0.125 + 1000 * 0.5) / 1e6, 5);
    const long = await project.run([{ ...DONE, usage: { input: 1_000_000, output: 0 } }]);
    expect(long.json.usage.costUsd).toBeCloseTo(provider === 'openai' ? 0.2 : 0.5, 5);
  });

  test.each([
    [{ status: 401, body: { error: { message: `Bad key ${API_KEY}` } } }, 2, /refused the key in DEVSTATION_API_KEY/],
    [{ status: 429, headers: { 'retry-after': '86400' } }, 11, /24 hours/],
    [{ status: 429, body: { error: { code: 'insufficient_quota' } } }, 11, /out of quota/],
    [
      { status: 404, body: { error: { message: 'The model `x` does not exist' } } },
      1,
      /no model .*test-model.*--model/,
    ],
    [{ status: 200, body: { hello: 'world' } }, 1, /Check DEVSTATION_BASE_URL/],
    [{ status: 404, body: '<title>Not Found</title>' }, 1, /Check DEVSTATION_BASE_URL/],
  ])('stops at once on %j', async (step, code, message) => {
    const project = await projectOn(provider);
    const run = await project.run([step]);
    expect(run.code).toBe(code);
    expect(run.stdout + run.stderr).toMatch(message);
    expect(run.stdout + run.stderr).not.toContain(API_KEY);
    expect(project.server.requests).toHaveLength(1);
  });

  test('announces the wait that Retry-After asks for, and Ctrl-C ends it', async () => {
    const project = await projectOn(provider);
    project.server.load([
      { status: 529, headers: NOW },
      { status: 429, headers: { 'retry-after': '7' } },
    ]);
    const { child, done } = project.start(['run', 'Go']);
    await expect.poll(() => eventsOf(project, 'request.retry').map(({ waitMs }) => waitMs)).toEqual([0, 7000]);
    child.kill('SIGINT');
    expect((await done).code).toBe(130);
    expect(project.server.requests).toHaveLength(2);
  });

  test('names the window when the fixed prompt does not fit', async () => {
    const project = await projectOn(provider, { server: { contextWindow: 321 } });
    const run = await project.run([DONE]);
    expect(run.code).toBe(1);
    expect(run.stdout + run.stderr).toContain('321');
  });
});

test('in the session a retry counts down, and reasoning stays behind at /model', async () => {
  const script = [
    { status: 429, headers: { 'retry-after': '2' } },
    { text: 'First.', reasoning: 'Private thought' },
    DONE,
  ];
  const routes = { '/v1/models': { data: [{ id: 'test-model' }, { id: 'other-model' }] } };
  const project = await projectOn('anthropic', { script, server: { routes } });
  const terminal = openTerminal(project, ['Do the task']);
  await terminal.shows('First.');
  expect(terminal.raw).toMatch(/Retrying in \d/);
  const [refused, retried] = project.server.requests;
  expect(retried.at - refused.at).toBeGreaterThan(1990);
  await expect.poll(() => eventsOf(project, 'turn.ended')).toHaveLength(1);
  terminal.send('/model other-model');
  await terminal.shows(/other-model.*\n(.*\n)*.*other-model/);
  terminal.send('Again');
  await terminal.shows('Done.');
  const { body, raw } = project.server.requests.at(-1);
  expect([body.model, raw.includes('First.'), raw.includes('Private thought')]).toEqual(['other-model', true, false]);
});

test('gives up after eight attempts', async () => {
  const project = await projectOn('openai');
  const run = await project.run(Array(9).fill({ status: 500, headers: NOW }));
  expect(run.code).toBe(1);
  expect(project.server.requests).toHaveLength(8);
});

test('a budget refuses to start on a model with no price', async () => {
  const project = await projectOn('openai-compatible');
  expect((await project.run([DONE], '--budget', '1')).code).toBe(1);
  expect(project.server.requests).toEqual([]);
});

test('Claude gets cache marks, adaptive thinking and the nearest effort that it has', async () => {
  const project = await projectOn('anthropic', { model: 'claude-sonnet-5-6', settings: { effort: 'none' } });
  await project.run([DONE]);
  const [{ body }] = project.server.requests;
  expect(body).toMatchObject({ thinking: { type: 'adaptive' }, output_config: { effort: 'low' } });
  expect([body.system[0], body.messages[0].content.at(-1)]).toMatchObject([
    { cache_control: {} },
    { cache_control: {} },
  ]);
});

test('goes on without reasoning that the service no longer accepts', async () => {
  const project = await projectOn('anthropic');
  const stale = { status: 400, body: { error: { message: 'Invalid `signature` in `thinking` block' } } };
  const run = await project.run([read('a.txt', { reasoning: 'Private thought' }), stale, DONE]);
  expect(run.code).toBe(0);
  expect(project.server.requests[2].raw).not.toContain('Private thought');
});
