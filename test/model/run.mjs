// `npm run test:model`: a real model, on real servers, tries to fix a failing test. See docs/benchmarks.md.
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { isolate } from '../bench/isolate.mjs';
import { chosenCount, chosenNames, median, table } from '../bench/report.mjs';
import { attempt } from './attempt.mjs';
import { goalOf, jobs } from './jobs.mjs';
import { servers } from './servers.mjs';
import { CACHE, setUp } from './setup.mjs';

const option = { type: 'string' };
const { values: flags } = parseArgs({ options: { servers: option, jobs: option, tries: option, seconds: option } });
const serverNames = chosenNames(flags, 'servers', Object.keys(servers));
const jobNames = chosenNames(flags, 'jobs', Object.keys(jobs));
const tries = chosenCount(flags, 'tries') ?? 5;
const seconds = chosenCount(flags, 'seconds') ?? 300;

// Whatever needs the network is fetched first; the isolated run finds it in the cache.
const model = setUp();
for (const name of jobNames) jobs[name].source();
isolate();

const results = join(CACHE, 'runs', new Date().toISOString().replaceAll(':', '-'));

async function tryJob(serverName, server, jobName) {
  const job = jobs[jobName];
  const attempts = [];
  for (let n = 1; n <= tries; n++) {
    const name = `${serverName}-${jobName}-${n}`;
    const result = await attempt({ job, goal: goalOf(job), server, folder: join(results, name), seconds });
    console.error(
      `${name}: ${result.solved ? 'solved' : 'not solved'}, ${result.receipt.outcome} ${result.stderr}`.trim(),
    );
    attempts.push(result);
  }
  return attempts;
}

function summary(attempts) {
  const middle = (pick) => median(attempts.map(pick));
  const outcomes = attempts.map(({ receipt }) => receipt.outcome);
  return [
    `${attempts.filter(({ solved }) => solved).length}/${attempts.length}`,
    middle(({ receipt }) => receipt.steps),
    middle(({ receipt }) => receipt.usage.input),
    middle(({ receipt }) => receipt.usage.output),
    middle((result) => result.seconds),
    [...new Set(outcomes)].map((kind) => `${outcomes.filter((other) => other === kind).length} ${kind}`).join(', '),
  ];
}

const rows = [['server', 'job', 'solved', 'steps', 'tokens in', 'tokens out', 'seconds', 'outcomes']];
for (const serverName of serverNames) {
  const server = await servers[serverName](model, join(results, serverName));
  for (const jobName of jobNames)
    rows.push([serverName, jobName, ...summary(await tryJob(serverName, server, jobName))]);
  await server.stop();
}
console.log(`\n${model.name}, Q8_0; medians of ${tries} tries\n\n${table(rows)}\nProjects and journals: ${results}`);
