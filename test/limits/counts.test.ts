// The smaller limits on counts and lengths, each from both sides.
import { mkdirSync, rmdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { SECRET_MASK } from '../../src/host/secrets.ts';
import { scriptedAgent } from '../acp/support.mjs';
import { succeeds } from '../checkpoints/support.mjs';
import { projectWithKeychain } from '../environments/support.mjs';
import { DONE, noticesOf, saidIn, skill, systemOf } from '../knowledge/support.mjs';
import { createLocalProject } from '../local/support.mjs';
import { answer } from '../mcp/fake-server.mjs';
import { scheduleProject } from '../schedule/support.mjs';
import { read, resultsOf, search } from '../support/calls.mjs';
import { sendJson, startSite } from '../web/support.mjs';
import { capped, cappedProject, FULL, filesOf, MB, many, nested } from './capped.mjs';

const slow = test.runIf(FULL);
const textsOf = async (project, calls, ...flags) => (await resultsOf(project, calls, ...flags)).map(({ text }) => text);
const holding = (...parts) => parts.map((part) => expect.stringContaining(part));

describe('models', () => {
  slow.each([
    ['claude-opus-4-6', undefined, 64_000],
    ['claude-opus-4-6', 40_000, 10_000],
    ['test-model', undefined, 32_000],
  ])('%s in a window of %s may write %i tokens', async (model, contextWindow, most) => {
    const settings = { contextWindow };
    const project = await cappedProject({}, { provider: 'anthropic', settings, env: { DEVSTATION_MODEL: model } });
    await project.run([DONE]);
    expect(project.server.main[0].body.max_tokens).toBe(most);
  });

  slow.each([
    [100_000, 78_000, 82_000],
    [undefined, 202_000, 207_000],
  ])('in a window of %s, history is whole at %i tokens and shrinks at %i', async (contextWindow, ...sizes) => {
    const hasShrunk = async (input) => {
      const project = await cappedProject({ a: 'a' }, { settings: { contextWindow } });
      const long = { ...read('a'), text: 'word '.repeat(input / 2), chunk: 50_000 };
      await project.run([long, { ...read('a'), usage: { input, output: 1 } }, DONE, DONE]);
      return project.events().some(({ type }) => type.startsWith('history.'));
    };
    expect(await Promise.all(sizes.map(hasShrunk))).toEqual([false, true]);
  });

  slow.each([
    [99, 1],
    [100, 0],
  ])('after %i markers, a call written as text runs %i times', async (markers, runs) => {
    const project = await cappedProject({ a: 'a' });
    const call = '<tool_call>{"name":"read","arguments":{"path":"a"}}</tool_call>';
    await project.run([{ text: `${'Not `<tool_call>` yet.\n'.repeat(markers)}${call}` }, DONE]);
    expect(project.results()).toHaveLength(runs);
  });

  slow.each([
    [256, 1],
    [257, 0],
  ])('arguments of %i levels are sent back to the model %i times', async (levels, times) => {
    const project = await cappedProject({ a: 'alpha' });
    const [text] = await textsOf(project, [{ tool: 'read', args: `{"path":"a","x":${nested(levels - 1)}}` }]);
    expect(text).toContain('alpha');
    expect(project.server.main[1].raw.split(nested(levels - 1))).toHaveLength(times + 1);
  });

  slow.each([
    [undefined, 32_768],
    [50_000, 50_000],
  ])('with contextWindow %s, an embedded model that could take more gets %i tokens', async (contextWindow, window) => {
    const project = await createLocalProject({ steps: [{ trainContextSize: 100_000, text: 'Done.' }] });
    project.write('../home/.devstation/config.json', JSON.stringify({ contextWindow }));
    await project.cli(['run', 'Go'], { env: capped() });
    expect(project.requests()[0].window).toBe(window);
  });

  slow("another agent's transcript is cut to 200,000 characters", async () => {
    const project = await cappedProject();
    const agent = scriptedAgent(project, [[{ say: 'word '.repeat(60_000) }], [{ say: 'Done.' }]]);
    await project.cli(['run', 'Go', '--agent', agent.command]);
    await project.cli(['resume', 'Go on']);
    expect(Math.round(/<transcript>.*<\/transcript>/s.exec(agent.prompts()[1])[0].length / 1000)).toBe(200);
  });
});

describe('tools', () => {
  slow('a path of 4,096 characters, a search of 8,000, and 5,000 hits', async () => {
    const project = await cappedProject({ a: 'alpha', ...filesOf(51, (n) => [`hits/${n}`, 'hit\n'.repeat(100)]) });
    const rows = [
      [read(`${'./'.repeat(2047)}/a`), 'alpha'],
      [read(`${'./'.repeat(2048)}a`), '4,096 characters'],
      [search({ pattern: 'x'.repeat(8000) }), 'No matches'],
      [search({ pattern: 'x'.repeat(8000), glob: '*' }), '8,000 characters'],
      [search({ pattern: 'hit' }), 'Showing 200 of 5000+ matches'],
    ];
    const calls = rows.map(([call]) => call);
    expect(await textsOf(project, calls)).toEqual(holding(...rows.map(([, part]) => part)));
  });

  slow('the index takes the first 32 words of a question', async () => {
    const project = await cappedProject({ 'a.txt': 'needle' });
    const hitsAfter = async (count) =>
      (await succeeds(project, 'index', `${'absent '.repeat(count)}needle`)).json.length;
    expect([await hitsAfter(31), await hitsAfter(32)]).toEqual([1, 0]);
  });

  slow.each([
    ['open brackets', 256, (count) => `echo '${'('.repeat(count)}'`],
    ['words from one', 256, (count) => `echo {${many(count, (n) => `w${n}`)}}`],
    ['parts in a path', 64, (count) => `mkdir -p ${many(count, () => 'a').join('/')}`],
  ])('a command is refused for its %s only past %i', async (_, most, make) => {
    const texts = await textsOf(await cappedProject(), [{ shell: make(most) }, { shell: make(most + 1) }], '-y');
    expect(texts.map((text) => text.startsWith('Refused: '))).toEqual([false, true]);
  });

  slow('the receipt that watch gives has the latest 100 commands', async () => {
    const project = await cappedProject();
    await project.run([{ calls: many(101, (n) => ({ shell: `echo ${n}` })) }, DONE], '-y');
    const { commands } = (await project.cli(['watch'])).json.receipt;
    expect(commands.map(({ command }) => command)).toEqual(many(100, (n) => `echo ${n + 1}`));
  });

  slow('a file of MCP servers over 8 MB is named', async () => {
    const { stdout, stderr } = await (await cappedProject({ '.mcp.json': 8 * MB + 1 })).cli(['mcp']);
    expect(stdout + stderr).toMatch(/\.mcp\.json.*8 MB/);
  });

  slow.each([
    [500, /"description": ?"x{2000}"/],
    [501, /500 pages/],
  ])('an MCP server with %i pages of long descriptions gives %s', async (pages, expected) => {
    const site = await startSite(({ body }, response) => {
      const message = JSON.parse(body || '{}');
      const reply = answer('small', message);
      if (!reply) return response.writeHead(body ? 202 : 405).end();
      const page = Number(message.params?.cursor ?? 1);
      const tools = [{ name: `t${page}`, description: 'x'.repeat(2001), inputSchema: { type: 'object' } }];
      if (message.method === 'tools/list') reply.result = { tools, nextCursor: page < pages ? `${page + 1}` : null };
      sendJson(response, reply);
    });
    const mcpServers = { remote: { url: site.url } };
    const project = await cappedProject({ '../home/.devstation/mcp.json': JSON.stringify({ mcpServers }) });
    expect((await project.cli(['mcp', 'remote'])).stdout).toMatch(expected);
  });
});

describe('secrets and names', () => {
  slow('a key is masked from 12 characters, and a credential file is read up to 1 MB', async () => {
    const dotenv = (value, bytes) => `KEY=${value}\n#`.padEnd(bytes);
    const files = { 'a/.env': dotenv('in-the-small-1', MB), 'b/.env': dotenv('in-the-large-1', MB + 1) };
    const project = await cappedProject(files, {
      env: { OPENAI_API_KEY: 'q7Zp3Lm9Xw2k', GROQ_API_KEY: 'r8Yo4Kn0Vu1' },
    });
    project.write('shown', 'q7Zp3Lm9Xw2k r8Yo4Kn0Vu1 in-the-small-1 in-the-large-1');
    const texts = await textsOf(project, [{ shell: 'cat shown' }]);
    expect(texts).toEqual([`${SECRET_MASK} r8Yo4Kn0Vu1 ${SECRET_MASK} in-the-large-1`]);
  });

  slow("an environment's name has 40 characters, and its secrets are masked from 6", async () => {
    const project = await projectWithKeychain({ env: capped() });
    const name = 'x'.repeat(40);
    expect((await project.cli(['env', 'create', `${name}x`])).error.error).toContain('up to 40');
    await succeeds(project, 'env', 'create', name, '--set', 'A_TOKEN=q7Zp3L', '--set', 'B_TOKEN=r8Yo4');
    const [text] = await textsOf(project, [{ shell: 'echo $A_TOKEN $B_TOKEN B_TOKEN=$B_TOKEN' }], '--env', name, '-y');
    expect(text).toBe(`${SECRET_MASK} r8Yo4 ${SECRET_MASK}`);
  });

  slow("a schedule's name has 64 characters", async () => {
    const project = await scheduleProject({ env: capped() });
    const add = (length) => project.schedule(['add', 'Go', '--name', 'x'.repeat(length), '--at', '9am']);
    expect([(await add(64)).code, (await add(65)).error.error]).toEqual([0, ...holding('up to 64')]);
  });
});

describe('instructions, skills and memory', () => {
  slow('of a small window, instructions get 30%, later ones 10% and notes 6%', async () => {
    const files = {
      'AGENTS.md': `FITS${'x'.repeat(26_000)}`,
      'CLAUDE.md': `OVER${'x'.repeat(1100)}`,
      'sub/AGENTS.md': `LATER${'x'.repeat(8000)}`,
      'sub/CLAUDE.md': `OVER${'x'.repeat(1100)}`,
      '.devstation/memory.md': many(1000, (n) => `- Note ${10_000_000 + n}\n`).join(''),
    };
    // A token is taken as three characters.
    const project = await cappedProject(files, { settings: { contextWindow: 30_000 } });
    await project.run([read('sub'), DONE]);
    expect(`${systemOf(project)}${saidIn(project)}`.match(/FITS|OVER|LATER/g)).toEqual(['FITS', 'LATER']);
    expect(noticesOf(project)).toMatch(/ 27000 char.* 9000 char/s);
    expect(Math.round(/^- Note.*10000999/ms.exec(systemOf(project))[0].length / 100)).toBe(54);
  });

  slow('skills are found 3 deep and in 2,000 folders, with 1,536 characters of description', async () => {
    const place = (path) => [`.claude/skills/${path}/SKILL.md`, skill(`description: ${'x'.repeat(1537)}`)];
    const project = await cappedProject(Object.fromEntries(['a/b/three', 'a/b/c/four'].map(place)));
    const listing = async () => (await succeeds(project, 'skill')).stdout;
    expect((await listing()).match(/"(three|four)"|x{1000,}/g)).toEqual(['"three"', 'x'.repeat(1536)]);
    for (const n of many(2000, String)) mkdirSync(project.path(`.claude/skills/a/${n}`));
    expect(await listing()).toContain('at most 2000 folders');
  });

  slow('rules are sought in 100 folders, their place among them', async () => {
    const project = await cappedProject(filesOf(100, (n) => [`.claude/rules/${100 + n}/a.md`, `RULE${n}.`]));
    await project.run([DONE]);
    expect(systemOf(project).match(/RULE\d+/g)).toHaveLength(99);
  });

  slow('a skill of 5,000 folders is installed, and one of more is skipped', async () => {
    const project = await cappedProject({ 'from/wide/SKILL.md': 'Wide.', 'from/small/SKILL.md': 'Small.' });
    for (const n of many(5000, String)) mkdirSync(project.path(`from/wide/${n}`));
    const { stdout, stderr } = await succeeds(project, 'skill', 'add', 'from', '--output', 'human');
    expect(stdout + stderr).toMatch(/Skipped wide.*5000 folders/);
    rmdirSync(project.path('from/wide/0'));
    expect((await succeeds(project, 'skill', 'add', 'from', 'wide')).json).toMatchObject([{ name: 'wide' }]);
  });
});
