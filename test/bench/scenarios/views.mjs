// What it costs to look at conversations from outside: the views themselves, and a run that is being followed.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { runHeadless } from '../processes.mjs';
import { median } from '../report.mjs';
import { DONE, GOAL } from './headless.mjs';
import { multiply, repeatTurn, sampleConversation, save, withoutState } from './history.mjs';

const FOLLOWERS = 20;
const STEPS = 40;
const REPLY_MS = 50;

const WORKSPACES = {
  'one conversation': () => {},
  '2,000 conversations': (agent, sample) => multiply(agent, sample, 2000),
  '100,000 events': (agent, { id, lines }) => save(agent, id, repeatTurn(lines, 100_000)),
};

export async function views(context) {
  const { agent } = context;
  const time = async (...argv) => (await runHeadless(argv, agent)).wallMs;
  const results = { 'node -e 0, ms': await time('node', '-e', '0') };
  for (const [name, fill] of Object.entries(WORKSPACES)) {
    await withoutState(agent, async () => {
      fill(agent, await sampleConversation(context));
      results[`${name}: filling the caches, ms`] = await time(agent.bin, 'sessions');
      for (const view of ['status', 'watch', 'sessions']) results[`${name}: ${view}, ms`] = await time(agent.bin, view);
    });
  }
  return results;
}

/** The time that devstation takes between a reply and its next request. */
async function stepTime({ agent, server }, count) {
  const step = (n) => ({ tool: 'plan', args: { items: [{ text: `Step ${n}`, status: 'doing' }] }, delayMs: REPLY_MS });
  async function whenFollowed() {
    const following = Array.from({ length: count }, () => spawn(agent.bin, ['status', '-f'], agent));
    await Promise.all(following.map(({ stdout }) => once(stdout, 'data')));
    return step(0);
  }
  server.load([whenFollowed, ...Array.from({ length: STEPS }, (_, n) => step(n + 1)), { text: DONE }]);
  await runHeadless(agent.headless(GOAL), agent);
  const requests = server.main;
  return median(requests.slice(1).map(({ at }, n) => at - requests[n].doneAt));
}

export const followers = async (context) => ({
  'step with no follower, ms': await stepTime(context, 0),
  [`step with ${FOLLOWERS} followers, ms`]: await stepTime(context, FOLLOWERS),
});
