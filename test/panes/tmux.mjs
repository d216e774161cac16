// A real tmux server on a private socket, with a terminal attached.
import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { BIN } from '../support/project.mjs';
import { openTerminal } from '../support/terminal.mjs';

/** So that the agent's commands can call it by name. */
export function putOnPath(project) {
  const program = join(project.home, 'bin/devstation');
  project.write(program, `#!/bin/sh\nexec '${process.execPath}' '${BIN}' "$@"\n`);
  chmodSync(program, 0o755);
  project.env.PATH = [join(project.home, 'bin'), project.env.PATH].join(delimiter);
}

/** The server has none of the model's settings, like one that was started before they were exported. Pane %0 is a shell. */
export function startTmux(project) {
  const { PATH, HOME, LANG } = project.env;
  const socket = join(HOME, 'tmux');
  const options = { cwd: project.root, env: { PATH, HOME, LANG, SHELL: '/bin/sh' }, encoding: 'utf8' };
  const run = (...args) => execFileSync('tmux', ['-u', '-f', '/dev/null', '-S', socket, ...args], options).trimEnd();
  const pid = Number(run('new-session', '-d', '-x', '200', '-y', '60', '-P', '-F', '#{pid}', '/bin/sh'));
  onTestFinished(async () => {
    process.kill(pid, 'SIGCONT');
    const shells = run('list-panes', '-a', '-F', '#{pane_pid}').split('\n').map(Number);
    // At once, so that no session writes into folders that are being removed.
    for (const shell of shells) process.kill(-shell, 'SIGKILL');
    process.kill(pid, 'SIGKILL');
  });
  const envOf = (pane) => ({ TMUX: `${socket},${pid},0`, TMUX_PANE: pane });
  const screen = (pane) => run('capture-pane', '-p', '-J', '-S', '-', '-t', pane);
  const tmux = {
    run,
    pid,
    screen,
    env: envOf('%0'),
    shows: (pane, expected) => expect.poll(() => screen(pane)).toMatch(expected),
    title: (pane) => run('display-message', '-p', '-t', pane, '#{pane_title}'),
    type: (pane, line) => run('send-keys', '-t', pane, '-l', line, ';', 'send-keys', '-t', pane, 'Enter'),
    /** The program, as if it were typed in pane %0. */
    cli: (args, env) => project.cli(args, { env: { ...tmux.env, ...env } }),
    attach: (env) =>
      openTerminal(project, ['-u', '-S', socket, 'attach'], { program: 'tmux', columns: 200, rows: 60, env }),
    /** Starts the session in a new pane, and returns the pane. */
    session(...args) {
      const variables = Object.entries(project.env).map(([name, value]) => `${name}=${value}`);
      const command = ['env', ...variables, process.execPath, BIN, ...args];
      return run('split-window', '-h', '-P', '-F', '#{pane_id}', '-c', project.root, ...command);
    },
  };
  return tmux;
}
