// `npm run bench`: runs the scenarios against each agent, interleaved, and prints medians. See docs/benchmarks.md.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { cpus, loadavg } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { startModelServer } from '../support/model-server.mjs';
import { installDevstation, installPeer, versionOf } from './install.mjs';
import { isolate, isolated } from './isolate.mjs';
import { binOf, PEER_NODE, peers, prepare } from './peers.mjs';
import { endAll } from './processes.mjs';
import { chosenCount, chosenNames, fail, median, table } from './report.mjs';
import { createRepository } from './repository.mjs';
import { scenarios } from './scenarios/all.mjs';
import { floor } from './scenarios/headless.mjs';

const [text, on] = [{ type: 'string' }, { type: 'boolean' }];
const { values: flags } = parseArgs({ options: { only: text, peers: text, runs: text, json: on, install: on } });
const labels = chosenNames(flags, 'only', ['floor', ...Object.keys(scenarios)]);
const wanted = chosenNames(flags, 'peers', Object.keys(peers));
const chosenRuns = chosenCount(flags, 'runs');
const print = flags.json ? console.error : console.log;

// Whatever needs the network comes before isolate().
if (!isolated) {
  if (flags.install) for (const name of wanted) if (peers[name].pkg) installPeer(name);
  if (labels.includes('size') && wanted.includes('devstation')) installDevstation();
}
const names = wanted.filter((name) => existsSync(binOf(name)));
const missing = wanted.filter((name) => !names.includes(name));
const hint = `Not installed: ${missing.join(', ')}. \`npm run bench -- --install\` installs the peers.`;
if (missing.length > 0 && flags.peers) fail(hint);
isolate();
if (missing.length > 0) console.error(hint);

// codex refuses a home inside the system's temporary folder.
const scratch = mkdtempSync(join(process.env.BENCH_SCRATCH ?? '/var/tmp', 'bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
const server = await startModelServer([], { strict: false, sideRequests: true });

const agents = new Map();
/** An agent keeps its home between runs, so its own caches are warm. */
function agentFor(name, files = 20) {
  const cwd = join(scratch, `repo-${files}`);
  const home = join(scratch, `${name}-${files}`);
  if (!existsSync(cwd)) createRepository(cwd, files);
  if (!agents.has(home)) agents.set(home, prepare(name, { home, cwd, url: server.url }));
  return agents.get(home);
}

/** Column headings, each with a function that takes the part of the scenario to run. */
function contestantsOf(label) {
  if (label === 'floor') {
    const heading = (node) => `node ${execFileSync(node, ['--version'], { encoding: 'utf8' }).trim()}`;
    return [...new Set([process.execPath, PEER_NODE])].map((node) => [heading(node), (run) => run(node, scratch)]);
  }
  const { files, own } = scenarios[label];
  const contextOf = (name) => ({ name, server, agent: agentFor(name, files), agentIn: (n) => agentFor(name, n) });
  return names.filter((name) => !own || name === 'devstation').map((name) => [name, (run) => run(contextOf(name))]);
}

function mediansOf(samples) {
  const middle = ([key, first]) => [key, typeof first === 'number' ? median(samples.map((s) => s[key])) : first];
  return Object.fromEntries(Object.entries(samples[0] ?? {}).map(middle));
}

/** Runs A B C A B C. A contestant that fails is reported and not run again in this scenario. */
async function measure(label, contestants) {
  const { run, warmUp = run, exact, runs: usualRuns } = scenarios[label] ?? { run: floor, runs: 9 };
  const runs = exact ? 1 : (chosenRuns ?? usualRuns);
  const results = Object.fromEntries(contestants.map(([name]) => [name, { samples: [] }]));
  for (let round = exact ? 1 : 0; round <= runs; round++) {
    console.error(`${label}: ${round ? `run ${round}/${runs}` : 'warm-up'}, load ${loadavg()[0].toFixed(1)}`);
    for (const [name, enter] of contestants) {
      if (results[name].error) continue;
      try {
        if (round === 0) await enter(warmUp);
        else results[name].samples.push(await enter(run));
      } catch (error) {
        results[name].error = error.message;
        console.error(`${label}: ${name} failed: ${error.message}`);
        await endAll();
      }
    }
  }
  for (const result of Object.values(results)) result.median = mediansOf(result.samples);
  return results;
}

function rowsOf(label, results) {
  const columns = Object.values(results);
  const metrics = new Set(columns.flatMap((column) => Object.keys(column.median)));
  return [
    [label, ...Object.keys(results)],
    ...[...metrics].map((metric) => [metric, ...columns.map((column) => column.median[metric])]),
    ['runs', ...columns.map((column) => `${column.samples.length}${column.error ? ', then failed' : ''}`)],
  ];
}

const machine = `${cpus().length} cores (${cpus()[0].model}), Node ${process.versions.node}`;
const report = { machine, versions: Object.fromEntries(names.map((name) => [name, versionOf(name)])), results: {} };
print(`${names.map((name) => `${name} ${report.versions[name]}`).join(', ')}; ${machine}\n`);

for (const label of labels) {
  const contestants = contestantsOf(label);
  if (contestants.length === 0) continue;
  report.results[label] = await measure(label, contestants);
  print(table(rowsOf(label, report.results[label])));
}

if (flags.json) console.log(JSON.stringify(report, null, 2));
await server.close();
const everyResult = Object.values(report.results).flatMap(Object.values);
process.exitCode = everyResult.some((result) => result.error) ? 1 : 0;
