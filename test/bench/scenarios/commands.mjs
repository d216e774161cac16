// The commands, in the shell and in the session, at a usual size and at ten times that.
// Left out: those that wait for a service, a scheduler or another process, whose time is mostly not ours.
import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { runHeadless } from '../processes.mjs';
import { inTerminal } from '../terminal.mjs';
import { DONE, GOAL, runScript } from './headless.mjs';
import { withoutState } from './history.mjs';
import { typeUntilEchoed } from './interactive.mjs';
import { populate, sizeOf } from './populate.mjs';

const LINES_PER_CHANGED_FILE = 10;
const MENU_MS = 200;

/** A line, and what it must print to show that it met the data. `ID` stands for the long conversation. */
const onBothSides = ({ skills, notes }) => [
  ['sessions --all', '000004'],
  ['status ID', 'idle'],
  ['status --all', 'idle'],
  ['watch 000005', 'idle'],
  ['usage ID', 'okens'],
  ['checkpoints --id ID', GOAL],
  ['diff --id ID', '+999'],
  ['undo -y --id ID', 'Undid'],
  ['redo -y --id ID', 'Redid'],
  ['skill', `chore ${skills - 1}`],
  ['memory', `Fact ${notes - 1} `],
  ['stats', 'okens'],
  ['index value777', 'file777.ts'],
  ['rename Other --id ID', 'Renamed'],
  ['archive 000001', 'Archived'],
  ['tools', 'delegate'],
  ['mcp', 'No MCP'],
  ['env', 'No environments'],
  ['config', 'maxSteps'],
  ['trust', 'needs trust'],
  ['version', '0.'],
  ['help', 'Set-up'],
];

const nameOf = (line) => line.replace(/ (ID|--id ID|-y|Other|\d{6})/g, '');
const changeOf = ({ changed }) =>
  `ls src/*/* | head -${changed} | xargs sed -i s/const/let/; seq ${changed * LINES_PER_CHANGED_FILE} > table.txt`;

async function inShell(context, id, size) {
  const { agent } = context;
  const results = {};
  let worktree;
  async function time(line, proof, name = nameOf(line)) {
    const args = line.replace('ID', worktree ?? id).split(' ');
    const { wallMs, output } = await runHeadless([agent.bin, ...args, '--output', 'human'], agent);
    if (!output.includes(proof)) throw new Error(`${line} did not print "${proof}": ${output.slice(-400)}`);
    results[name] = wallMs;
  }
  await time('sessions --all', id, 'sessions, first');
  await time('index', 'Indexed', 'index, first');
  const resume = { argv: [agent.bin, 'resume', id, GOAL, '-y'] };
  results.resume = (await runScript(context, [], resume)).wallMs;
  results['resume, changing files'] = (await runScript(context, [changeOf(size)], resume)).wallMs;
  for (const [line, proof] of onBothSides(size)) await time(line, proof);
  await time('watch ID', 'idle', 'watch, long');
  await time('export ID', 'seq 9 109');
  await time('fork ID', id);
  await time('delete 000002 -y', 'Deleted');
  await time('completion bash', 'complete');

  const git = (...args) => execFileSync('git', args, agent).toString().trim();
  git('config', 'user.name', 'Test');
  git('config', 'user.email', 'test@example.com');
  const start = git('rev-parse', 'HEAD');
  git('stash', '-qu');
  const run = await runScript(context, [changeOf(size)], { argv: [...agent.headless(GOAL), '--worktree'] });
  results['run --worktree'] = run.wallMs;
  worktree = JSON.parse(run.output).id;
  git('commit', '-q', '--allow-empty', '-m', 'Move on');
  await time('rebase ID -y', 'Rebased');
  await time('merge ID -y -m Land', 'Merged', 'merge');
  git('reset', '-q', '--hard', start);
  git('stash', 'pop', '-q');
  return results;
}

const inSession = ({ agent, server }, id, size) =>
  inTerminal([agent.bin, 'resume', id], agent, async (terminal) => {
    const results = { 'first frame': (await typeUntilEchoed(terminal, 20)).at - terminal.startedAt };
    async function offers(typed, offered) {
      await terminal.press('C-u');
      const typedAt = performance.now();
      await terminal.type(typed);
      return (await terminal.until(offered, () => terminal.shows(offered), { timeoutMs: 10_000 })) - typedAt;
    }
    results['slash menu'] = await offers(`/task-${size.skills - 1}`, `chore ${size.skills - 1}`);
    results['@ completion'] = await offers(`@file${size.files - 1}`, `file${size.files - 1}.ts`);

    server.load([{ text: DONE }]);
    for (const [line, proof] of [
      ...onBothSides(size).filter(([line]) => !line.startsWith('sessions')),
      ['export', 'Saved'],
      ['delete 000003 -y', 'Deleted'],
      ['plan on', 'plan mode'],
      ['approve on', 'auto mode'],
      ['effort high', 'Effort is'],
      ['model other', 'Using other'],
      ['compact', 'tokens before'],
      ['fork', 'Forked'],
      ['new', 'New conversation'],
      ['resume ID', DONE],
    ]) {
      await terminal.press('C-u');
      await terminal.type(`/${line.replace('ID', id).replace('000001', '000004')} `);
      await sleep(MENU_MS);
      const sentAt = performance.now();
      const [shownAt] = await Promise.all([terminal.writes(proof), terminal.press('Enter')]);
      results[`/${nameOf(line)}`] = shownAt - sentAt;
    }
    return results;
  });

function atSize({ server, agentIn }, factor) {
  const size = sizeOf(factor);
  const context = { agent: agentIn(size.files), server };
  return withoutState(context.agent, async () => {
    const id = await populate(context, size);
    return { ...(await inShell(context, id, size)), ...(await inSession(context, id, size)) };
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
