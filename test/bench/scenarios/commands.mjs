// Every command whose work depends on size, at a usual size and at ten times that.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { runHeadless } from '../processes.mjs';
import { inTerminal } from '../terminal.mjs';
import { GOAL, runScript } from './headless.mjs';
import { multiply, repeatTurn, sampleConversation, save, withoutState } from './history.mjs';
import { typeUntilEchoed } from './interactive.mjs';

const USUAL = { files: 1000, conversations: 200, events: 1000, skills: 100, notes: 20, turns: 3000, changed: 100 };
const LINES_PER_CHANGED_FILE = 10;
const MCP_SERVER = fileURLToPath(new URL('../../mcp/fake-server.mjs', import.meta.url));
const HOUR_MS = 3_600_000;

const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const personal = (agent, ...parts) => join(agent.env.HOME, '.devstation', ...parts);

function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

function addKnowledge(agent, { skills, notes, turns }) {
  for (let n = 0; n < skills; n++) {
    const text = `---\nname: task-${n}\ndescription: Carries out chore ${n}\n---\n\n${'Do the next step.\n'.repeat(100)}`;
    write(personal(agent, 'skills', `task-${n}`, 'SKILL.md'), text);
  }
  write(join(agent.cwd, '.devstation/memory.md'), times(notes, (n) => `- Fact ${n} of the project\n`).join(''));
  const stats = personal(agent, 'stats.jsonl');
  const last = JSON.parse(readFileSync(stats, 'utf8').split('\n').at(-1));
  const line = (n) => JSON.stringify({ ...last, at: last.at - (n % 8000) * HOUR_MS, id: `c${Math.floor(n / 10)}` });
  write(stats, times(turns, line).join('\n'));
}

/** Each command must print `proof`, which shows that it met the data. */
async function shellCommands(context, id, size) {
  const { agent } = context;
  const results = {};
  async function time(name, args, proof) {
    const { wallMs, output } = await runHeadless([agent.bin, ...args, '--output', 'human'], agent);
    if (!output.includes(proof)) throw new Error(`${name} did not print "${proof}": ${output.slice(0, 400)}`);
    results[name] = wallMs;
  }
  await time('sessions, first', ['sessions', '--all'], id);
  await time('sessions', ['sessions', '--all'], id);
  await time('status', ['status', id], id);
  await time('status --all', ['status', '--all'], id);
  await time('usage', ['usage', id], 'okens');
  await time('export', ['export', id], 'seq 9 109');
  await time('fork', ['fork', id], id);

  const resume = { argv: [agent.bin, 'resume', id, GOAL, '-y'] };
  results.resume = (await runScript(context, [], resume)).wallMs;
  const change = `ls src/*/* | head -${size.changed} | xargs sed -i s/const/let/`;
  const add = `seq ${size.changed * LINES_PER_CHANGED_FILE} > table.txt`;
  results['resume, changing files'] = (await runScript(context, [`${change}; ${add}`], resume)).wallMs;
  await time('checkpoints', ['checkpoints', '--id', id], GOAL);
  await time('diff', ['diff', '--id', id], 'export let');
  await time('undo', ['undo', '-y', '--id', id], 'file0.ts');
  await time('redo', ['redo', '-y', '--id', id], 'file0.ts');

  await time('skill', ['skill'], `task-${size.skills - 1}`);
  await time('memory', ['memory'], `Fact ${size.notes - 1} `);
  await time('stats', ['stats'], 'okens');
  await time('index, first', ['index'], 'Indexed');
  await time('index WORDS', ['index', 'value777'], 'file777.ts');
  return results;
}

const session = (agent, { skills, files }) =>
  inTerminal([agent.bin], agent, async (terminal) => {
    const { at } = await typeUntilEchoed(terminal, 20);
    async function offers(typed, offered) {
      await terminal.press('C-u');
      const typedAt = performance.now();
      await terminal.type(typed);
      return (await terminal.until(offered, () => terminal.shows(offered), { timeoutMs: 10_000 })) - typedAt;
    }
    return {
      'first frame': at - terminal.startedAt,
      'slash menu': await offers(`/task-${skills - 1}`, `chore ${skills - 1}`),
      '@ completion': await offers(`@file${files - 1}`, `file${files - 1}.ts`),
    };
  });

async function sessionWithServers(agent, size) {
  const servers = times(5, (n) => [`server${n}`, { command: 'node', args: [MCP_SERVER, 'many'] }]);
  write(personal(agent, 'mcp.json'), JSON.stringify({ mcpServers: Object.fromEntries(servers) }));
  const results = await session(agent, size).finally(() => rmSync(personal(agent, 'mcp.json')));
  return Object.fromEntries(Object.entries(results).map(([name, ms]) => [`${name} with 5 MCP servers`, ms]));
}

function atSize({ server, agentIn }, factor) {
  const size = Object.fromEntries(Object.entries(USUAL).map(([name, count]) => [name, count * factor]));
  const agent = agentIn(size.files);
  const context = { agent, server };
  return withoutState(agent, async () => {
    execFileSync('git', ['reset', '-q', '--hard'], agent);
    rmSync(join(agent.cwd, 'table.txt'), { force: true });
    const sample = await sampleConversation(context);
    multiply(agent, sample, size.conversations);
    save(agent, sample.id, repeatTurn(sample.lines, size.events));
    addKnowledge(agent, size);
    return {
      ...(await shellCommands(context, sample.id, size)),
      ...(await session(agent, size)),
      ...(await sessionWithServers(agent, size)),
    };
  });
}

export async function commands(context) {
  const [usual, tenfold] = [await atSize(context, 1), await atSize(context, 10)];
  const rowsOf = (name) => [
    [`${name}, ms`, usual[name]],
    [`${name}, ten times the size, ms`, tenfold[name]],
  ];
  return Object.fromEntries(Object.keys(usual).flatMap(rowsOf));
}
