// `npm run eval`: small coding tasks for a real model. See docs/benchmarks.md.
import { existsSync, mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { isolate } from '../bench/isolate.mjs';
import { binOf } from '../bench/peers.mjs';
import { chosenCount, chosenNames, fail, table } from '../bench/report.mjs';
import { servers } from '../model/servers.mjs';
import { CACHE, setUp } from '../model/setup.mjs';
import { configured, metered } from './agents.mjs';
import { attempt } from './attempt.mjs';
import { startMeter } from './meter.mjs';
import { tasks } from './tasks.mjs';

const text = { type: 'string' };
const { values: flags } = parseArgs({
  options: { model: text, tasks: text, seconds: text, compare: text, gguf: text },
});
const taskNames = chosenNames(
  flags,
  'tasks',
  tasks.map(({ name }) => name),
);
const seconds = chosenCount(flags, 'seconds') ?? 120;
const compared = flags.compare && chosenNames(flags, 'compare', ['devstation', 'pi', 'opencode']);
if (compared ? flags.model : flags.gguf) fail('--gguf names the model with --compare, and --model without it.');
if (flags.gguf && !existsSync(flags.gguf)) fail(`--gguf: there is no file ${flags.gguf}`);

function newResultsFolder() {
  mkdirSync(join(CACHE, 'eval'), { recursive: true });
  return mkdtempSync(join(CACHE, 'eval', `${new Date().toISOString().slice(0, 10)}-`));
}

async function tryTasks(name, agent, folder) {
  const results = [];
  for (const task of tasks.filter((each) => taskNames.includes(each.name))) {
    const result = await attempt({ agent, task, seconds, folder: join(folder, name, task.name) });
    const verdict = result.solved ? 'solved' : 'not solved';
    console.error(`${name} ${task.name}: ${verdict} in ${result.seconds.toFixed(1)} s (${result.ending})`);
    results.push(result);
  }
  return results;
}

async function alone() {
  const folder = newResultsFolder();
  return { folder, results: { devstation: await tryTasks('devstation', configured(flags.model), folder) } };
}

async function sideBySide() {
  for (const name of compared) {
    if (!existsSync(binOf(name))) fail(`${name} is not installed. Run: npm run bench -- --install --peers ${name}`);
  }
  // Whatever needs the network comes before isolate().
  const model = { ...setUp(), ...(flags.gguf && { name: flags.gguf, gguf: resolve(flags.gguf), knowsTools: true }) };
  isolate();
  const folder = newResultsFolder();
  const results = {};
  for (const name of compared) {
    // A server for each, so that none waits for what another left running.
    const server = await servers['llama-server'](model, join(folder, name, 'server'));
    const agent = metered(name, await startMeter(server.url), join(folder, name, 'home'));
    results[name] = await tryTasks(name, agent, folder);
    await server.stop();
  }
  return { folder, results };
}

function rowOf(name, label, results) {
  const sum = (pick) => results.reduce((total, result) => total + pick(result), 0);
  const tokens = ['input', 'cached', 'output'].map((kind) => sum(({ usage }) => usage[kind]));
  const late = sum(({ ending }) => ending === 'out of time');
  return [
    name,
    label,
    `${sum(({ solved }) => solved)}/${results.length}`,
    ...tokens,
    sum((each) => each.seconds),
    late,
  ];
}

const { folder, results } = await (compared ? sideBySide() : alone());
writeFileSync(join(folder, 'results.json'), JSON.stringify(results, null, 2));
const rows = Object.entries(results).flatMap(([name, all]) => [
  rowOf(
    name,
    'open',
    all.filter(({ heldOut }) => !heldOut),
  ),
  rowOf(
    name,
    'held out',
    all.filter(({ heldOut }) => heldOut),
  ),
]);
const heading = ['agent', 'tasks', 'solved', 'tokens in', 'of which cached', 'tokens out', 'seconds', 'out of time'];
console.log(`\nTotals, with ${seconds} s a task\n\n${table([heading, ...rows])}\nProjects and transcripts: ${folder}`);
