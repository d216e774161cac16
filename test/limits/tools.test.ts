// The limits of models, files, MCP and the web.
import { fileURLToPath } from 'node:url';
import { crc32 } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { call, fake } from '../mcp/support.mjs';
import { DONE, eventsOf, PIXEL, PROVIDERS } from '../providers/support.mjs';
import { edit, patch, read, resultsOf, search, write } from '../support/calls.mjs';
import { sse } from '../support/model-server/wire.mjs';
import { startSite } from '../web/support.mjs';
import { CRASH, cappedProject, FULL, MB, many, nested } from './capped.mjs';

const slow = test.runIf(FULL);
const EVENTS = 'text/event-stream';

const pour = (type, piece) => async (_request, response) => {
  response.writeHead(200, { 'content-type': type });
  while (!response.destroyed) await new Promise((written) => response.write(piece, written));
};

/** Each row is a call and a part of its result. */
async function expectResults(project, rows) {
  const results = await resultsOf(
    project,
    rows.map(([each]) => each),
    '-y',
  );
  expect(results.map(({ text }) => text)).toEqual(rows.map(([, part]) => expect.stringContaining(part)));
  return results;
}

/** For input just under a limit that is itself larger than the usual small heap allows. */
function withHeap(project, megabytes) {
  project.env.NODE_OPTIONS += ` --max-old-space-size=${megabytes}`;
  return project;
}

describe('models', () => {
  const deltas = (delta, count) => sse([{ choices: [{ delta }] }]).repeat(count);
  const words = 'word '.repeat(2000);

  async function expectEnded(_, type, piece, limit) {
    const site = await startSite(pour(type, piece));
    const project = await cappedProject({}, { env: { DEVSTATION_BASE_URL: site.url } });
    const { code, stdout, stderr } = await project.cli(['run', 'Go']);
    expect([code, site.requests.length]).toEqual([1, 1]);
    expect(stdout).toContain(limit);
    expect(stderr).not.toMatch(CRASH);
  }

  test.each([
    ['text', EVENTS, deltas({ content: words }, 5), '4 million'],
    ['arguments', EVENTS, deltas({ tool_calls: [{ function: { arguments: words } }] }, 5), '4 million'],
    ['event', EVENTS, words, '16 MB'],
    ['line of JSON', 'application/x-ndjson', words, '16 MB'],
  ])('an endless %s ends the turn', expectEnded);

  slow.each([
    ['reasoning in single tokens', EVENTS, deltas({ reasoning: 'word' }, 1000), '4 million'],
    ['written call', EVENTS, deltas({ content: `<tool_call>${words}` }, 5), '4 million'],
    ['stream that says nothing', EVENTS, deltas({ padding: words }, 5), '256 MB'],
    ['stream of lines', 'application/x-ndjson', `{"padding":"${words}"}\n`, '256 MB'],
  ])('an endless %s ends the turn', { timeout: 300_000 }, expectEnded);

  slow.each(PROVIDERS)('%s: a reply just under the limit arrives whole', async (provider) => {
    const project = await cappedProject({}, { provider });
    const text = 'A line of the reply\n'.repeat(199_000).trim();
    expect((await project.run([{ text, chunk: 100 }])).json.answer === text).toBe(true);
  });

  test('arguments nested without end do not fail the requests after them', async () => {
    const project = await cappedProject({}, { provider: 'anthropic' });
    const run = await project.run([{ tool: 'read', args: `{"path":${nested(100_000)}}` }, DONE]);
    expect(run.json.answer).toBe('Done.');
  });

  slow('a wait of five minutes is kept, and a longer one is not', async () => {
    const project = await cappedProject({}, { speed: 100 });
    const waits = ['300', '301'].map((seconds) => ({ status: 429, headers: { 'retry-after': seconds } }));
    expect((await project.run(waits)).json.outcome).toBe('blocked');
    const [first, second] = project.server.requests;
    expect((second.at - first.at) * 100).toBeGreaterThan(299_000);
  });

  slow('the waits double up to the eighth attempt, and resume goes on', async () => {
    const project = await cappedProject({}, { speed: 100 });
    expect((await project.run([...many(8, () => ({ status: 503 })), DONE])).json.error).toContain('after 8 attempts');
    const doublings = eventsOf(project, 'request.retry').map(({ waitMs }) => Math.ceil(Math.log2(waitMs / 500)) + 0);
    expect(doublings).toEqual([0, 1, 2, 3, 4, 5, 6]);
    expect((await project.cli(['resume'])).json.answer).toBe('Done.');
  });

  slow.each([
    ['hosted', 300],
    ['local', 3600],
  ])('a %s model that is silent for %i s is asked again', { timeout: 120_000 }, async (kind, seconds) => {
    const project = await cappedProject({}, { speed: 100 });
    // The scripted server is the proxy too, so the name is never looked up.
    const hosted = { HTTP_PROXY: project.server.url, DEVSTATION_BASE_URL: 'http://models.test/v1' };
    if (kind === 'hosted') Object.assign(project.env, hosted);
    expect((await project.run([{ text: 'Never', hangAfter: 0, keepAliveMs: 50 }, DONE])).json.answer).toBe('Done.');
    expect(eventsOf(project, 'request.retry')[0].reason).toContain(`silent for ${seconds} s`);
  });
});

describe('files', () => {
  function pngOfWidth(width) {
    const png = Buffer.from(PIXEL, 'base64');
    png.writeUInt32BE(width, 16);
    png.writeUInt32BE(crc32(png.subarray(12, 29)), 29);
    return png;
  }
  const hunks = (count) => many(count, (n) => `@@\n-${2 * n}\n+x`);
  const source = (bytes) => `function f() {\n  return '${'x'.repeat(980)}';\n}\n`.repeat(bytes / 1010);

  test('on each side of the limits of pixels, places, lines, hunks, outlines, syntax checks and diffs', async () => {
    const project = await cappedProject({
      'wide.png': pngOfWidth(8000),
      'wider.png': pngOfWidth(8001),
      numbers: many(2000, (n) => `${n}\n`).join(''),
      places: 'a'.repeat(100_000),
      blank: `top${'\n'.repeat(5_000_000)}`,
      'checked.js': `top();\n${source(0.9 * MB)}`,
      'unchecked.js': `top();\n${source(1.1 * MB)}`,
      'outlined.js': source(7.9 * MB),
      'paged.js': source(8.2 * MB),
    });
    const long = many(20_000, (n) => `line number ${n}\n`).join('');
    const [outlined, paged, checked, unchecked, written] = await expectResults(project, [
      [read('outlined.js'), 'Read on'],
      [read('paged.js'), 'Read on'],
      [edit('checked.js', 'top();', 'top(;'), 'Edited'],
      [edit('unchecked.js', 'top();', 'top(;'), 'Edited'],
      [write('long', long), '+20000'],
      [read('wide.png'), 'is an image, 8000×1'],
      [read('wider.png'), 'over the limit of 8000 pixels'],
      [edit('places', 'a', 'bb', { replace_all: true }), 'Replaced 100000 places'],
      [edit('places', 'b', 'c', { replace_all: true }), 'over 100,000 places'],
      [patch('*** Update File: blank', '-top', '+TOP'), '5 million lines'],
      [patch('*** Update File: long', ...hunks(1001)), 'at most 1,000 hunks'],
      [patch('*** Update File: numbers', ...hunks(1000)), '+1000 -1000'],
      [patch('*** Update File: numbers', ...many(9, () => '@@ x'), '+y'), 'more than 8 "@@" lines'],
    ]);
    expect([outlined, paged].map(({ text }) => text.includes('[Outline'))).toEqual([true, false]);
    expect([checked, unchecked].map(({ text }) => /syntax/i.test(text))).toEqual([true, false]);
    expect(written.changes[0].diff).toMatch(/^.{200000,200100}left out$/s);
    expect(project.read('long') === long).toBe(true);
  });

  slow('a file just under 64 MB is changed in each way', { timeout: 300_000 }, async () => {
    const body = `${'x'.repeat(63)}\n`.repeat(MB - 1);
    const project = withHeap(await cappedProject({ big: `one\ntwo\nthree\n${body}` }), 640);
    await expectResults(project, [
      [edit('big', 'one', '1'), 'Edited'],
      [edit('big', '  two', '  2'), 're-indented'],
      [patch('*** Update File: big', '-three', '+3'), 'Edited'],
    ]);
    expect(project.read('big') === `1\n2\n3\n${body}`).toBe(true);
  });

  slow('a search is stopped after 30 s', async () => {
    const project = await cappedProject({ hard: `${'ab '.repeat(300)}\n`.repeat(20_000) }, { speed: 100 });
    await expectResults(project, [[search({ pattern: '(\\w+) .*\\1\\d' }), 'stopped after 30 s']]);
  });
});

describe('MCP', () => {
  const withServers = (mcpServers, options) =>
    cappedProject({ '../home/.devstation/mcp.json': JSON.stringify({ mcpServers }) }, options);

  test('tools, schemas, images and the nesting of arguments', async () => {
    const project = await withServers({ excess: fake('excess'), plenty: fake('plenty'), heavy: fake('heavy') });
    const block = { type: 'image', mimeType: 'image/png', data: PIXEL };
    const [images] = await expectResults(project, [
      [call('heavy__send', { times: 6, block }), 'first 5 of 6 images'],
      [call('heavy__bloated'), 'There is no tool'],
      [call('heavy__send', `{"a":${nested(201)}}`), 'more than 200 levels'],
      [call('plenty__tool_4999', `{"a":${nested(199)}}`), 'tool_4999 got'],
      [call('excess__tool_0'), 'over 5000 tools'],
    ]);
    expect(images.images).toHaveLength(5);
  });

  test.each([EVENTS, 'application/json'])('an endless message in %s fails its server', async (type) => {
    const site = await startSite(pour(type, 'x'.repeat(65_536)));
    const project = await withServers({ remote: { url: site.url } });
    expect((await project.cli(['mcp', 'remote'])).json.error).toContain('over 32 MB');
  });

  slow('a local message is taken under 32 MB, and fails its server over that', async () => {
    await expectResults(withHeap(await withServers({ heavy: fake('heavy') }), 256), [
      [call('heavy__send', { times: 31 }), 'Ask the tool for less'],
      [{ tool: 'mcp', args: { tool: 'send', arguments: { times: 33 } } }, 'over 32 MB'],
    ]);
  });

  slow('a start ends after 60 s and a call after 300 s', async () => {
    await expectResults(await withServers({ stuck: fake('silent'), heavy: fake('heavy') }, { speed: 20 }), [
      [call('stuck__look'), 'did not answer within 60 s'],
      [call('heavy__hang'), 'did not answer within 300 s'],
    ]);
  });
});

describe('the web', () => {
  const NAMES = fileURLToPath(new URL('../web/names.cjs', import.meta.url));
  const page = (path) => ({ tool: 'web', args: { url: `http://site.test/${path}` } });
  const html = (body) => (_request, response) => response.writeHead(200, { 'content-type': 'text/html' }).end(body);

  /** Its whole internet is a loopback proxy with a handler for each first part of a path. */
  async function withPages(handlers, options) {
    const proxy = await startSite((request, response) => handlers[request.url.split('/')[3]](request, response));
    const env = { HTTP_PROXY: proxy.url, NO_PROXY: '127.0.0.1' };
    const project = await cappedProject({}, { env, settings: { searchUrl: proxy.url }, ...options });
    project.env.NODE_OPTIONS += ` --require ${JSON.stringify(NAMES)}`;
    return project;
  }

  test('sizes, redirects, nesting and elements', async () => {
    const project = await withPages({
      text: (_request, response) => response.end('a line\n'.repeat(740_000)),
      endless: pour('text/plain', 'x'.repeat(65_536)),
      hops({ url }, response) {
        const left = Number(url.split('/')[4]);
        response.writeHead(left ? 302 : 200, { location: `/hops/${left - 1}` }).end('Arrived');
      },
      deep: html(`${'<div>'.repeat(200)}Bottom`),
      deeper: html('<div>'.repeat(201)),
      crowded: html('<p>a'.repeat(MB)),
    });
    await expectResults(project, [
      [page('text'), 'of 5180000 characters'],
      [page('endless'), 'limit of 5 MB'],
      [page('hops/10'), 'Arrived'],
      [page('hops/11'), 'more than 10 times'],
      [page('deep'), 'Bottom'],
      [page('deeper'), 'more than 200 elements'],
      [page('crowded'), 'over 100,000 elements'],
      [page('x'.repeat(8000)), '8,000 characters'],
      [{ tool: 'web', args: { query: 'x'.repeat(1001) } }, '1,000 characters'],
    ]);
  });

  slow('a page that never ends is given 30 s', async () => {
    const project = await withPages({ stalled: (_request, response) => response.write('So far') }, { speed: 20 });
    await expectResults(project, [[page('stalled'), 'took over 30 seconds']]);
  });

  slow('a page just under the limits is converted, and a costly one is given 10 s', { timeout: 120_000 }, async () => {
    const project = await withPages({
      long: html(`<p>${'Some words of prose. '.repeat(10)}<a href="/x">A link</a></p>`.repeat(20_000)),
      costly: html(`<ol>${'<li>An item'.repeat(99_000)}</ol>`),
    });
    await expectResults(withHeap(project, 512), [
      [page('long'), '[A link](http://site.test/x)'],
      [page('costly'), 'within 10 seconds'],
    ]);
  });
});
