import { installedMb } from '../install.mjs';
import { commands } from './commands.mjs';
import { loop, start, version } from './headless.mjs';
import { echo, follow, idle, openSession, prompt, stream } from './interactive.mjs';
import { long } from './long.mjs';
import { checkpoint, MANY_FILES, resume, sessions } from './scale.mjs';
import { tokens } from './tokens.mjs';
import { followers, views } from './views.mjs';
import { worktree } from './worktree.mjs';

/**
 * `run` gives one run's numbers, and throws if the work was not done. One discarded run of `warmUp`, by default
 * `run` itself, comes first. `exact` ones count and do not time, so they run once. `own` ones are for devstation alone.
 */
export const scenarios = {
  version: { run: version, runs: 9 },
  start: { run: start, runs: 9 },
  'start-large': { run: start, runs: 5, files: MANY_FILES },
  prompt: { run: prompt, runs: 7, warmUp: openSession },
  loop: { run: loop, runs: 5, warmUp: start },
  tokens: { run: tokens, exact: true },
  stream: { run: (context) => stream(context, 1000), runs: 3, warmUp: openSession },
  burst: { run: stream, runs: 3, warmUp: openSession },
  idle: { run: idle, runs: 3, warmUp: openSession },
  size: { run: ({ name }) => ({ 'installed, MB': installedMb(name) }), exact: true },
  echo: { run: echo, runs: 3, warmUp: openSession, own: true },
  follow: { run: follow, runs: 3, own: true },
  followers: { run: followers, runs: 3, warmUp: start, own: true },
  views: { run: views, runs: 5, warmUp: start, own: true },
  sessions: { run: sessions, runs: 5, own: true },
  resume: { run: resume, runs: 5, own: true },
  worktree: { run: worktree, runs: 15, files: 100, own: true },
  'worktree-large': { run: worktree, runs: 5, files: MANY_FILES, own: true },
  checkpoint: { run: checkpoint, runs: 5, own: true },
  commands: { run: commands, runs: 3, warmUp: start, own: true },
  long: { run: long, runs: 1, warmUp: start, own: true },
};
