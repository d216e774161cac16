// An agent gives the command for a goal, and afterwards its answer and the tokens that it used.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { binOf, prepare } from '../bench/peers.mjs';
import { fail } from '../bench/report.mjs';

function receiptOf({ stdout, stderr, ending }) {
  const receipt = stdout && JSON.parse(stdout);
  // A model that cannot be reached must not be scored as one that solves nothing.
  const neverAnswered = receipt ? receipt.steps === 0 && receipt.error : true;
  if (neverAnswered && ending !== 'out of time') fail(`devstation cannot run: ${stderr.trim()}`);
  return receipt || { answer: '', usage: { input: 0, cached: 0, output: 0 } };
}

/** devstation with the model of the user's own settings, or the one named. */
export const configured = (model) => ({
  command: (goal) => ({
    argv: [process.execPath, binOf('devstation'), 'run', goal, '-y', ...(model ? ['--model', model] : [])],
    env: process.env,
  }),
  finish: receiptOf,
});

/** An agent as the benchmarks set it up, talking to the meter. */
export const metered = (name, meter, home) => ({
  command(goal, cwd) {
    const { headless, env } = prepare(name, { home, cwd, url: meter.url });
    return { argv: headless(goal), env };
  },
  finish(run, folder) {
    const { requests, usage } = meter.take();
    writeFileSync(join(folder, 'requests.json'), JSON.stringify(requests, null, 2));
    return { answer: name === 'devstation' ? receiptOf(run).answer : run.stdout, usage };
  },
});
