// Status for Zentty's sidebar. One small shell runs Zentty's CLI for each report, in order, so a turn never waits for it
// and the last reports arrive even after we have exited or were killed.
import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { childEnvironment } from '../host/secrets.ts';
import type { Beacon, Glance } from '../terminal/attention.ts';
import { quoted } from './quote.ts';
import { AGENT_NAME } from './zentty-manifest.ts';

// A call that hangs ends the shell's whole group, with what is queued. The next report starts a new one.
const COURIER = `
call() {
  input=$1; shift
  printf %s "$input" | ZENTTY_PANE_TOKEN=$token "$ZENTTY_CLI_BIN" "$@" & job=$!
  (/bin/sleep 5 && kill -9 0) & timer=$!
  wait $job; kill $timer
}
report() { call "$1" ipc agent-event; }
trap '[ -z "$farewell" ] || report "$farewell"; kill -9 0' EXIT
`;

let courier: Socket | undefined;

function startCourier(token: string): Socket | undefined {
  const child = spawn('/bin/sh', [], {
    cwd: '/',
    env: childEnvironment(),
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const forget = (): void => {
    courier = undefined;
  };
  child.on('error', forget).on('exit', forget).unref();
  const input = child.stdin as Socket | undefined;
  input?.on('error', () => {}).unref();
  input?.write(`token=${quoted(token)}${COURIER}`);
  return input;
}

export function zenttyBeacon(token: string, id: string, workingDirectory: string): Beacon {
  let last: Glance | undefined;
  const eventText = (event: string, fields?: object): string =>
    quoted(JSON.stringify({ version: 1, event, agent: { name: AGENT_NAME }, session: { id }, ...fields }));

  function send(line: string): void {
    courier ??= startCourier(token);
    courier?.write(`farewell=${eventText('session.end')}; ${line}\n`);
  }
  const report = (event: string, fields?: object): void => send(`report ${eventText(event, fields)}`);

  function reportPhase({ phase, title, question, pullRequest }: Glance): void {
    const artifact = pullRequest && { kind: 'pull-request', label: `PR #${pullRequest.number}`, url: pullRequest.url };
    if (last?.question && !question) report('agent.input-resolved');
    report(`agent.${phase}`, question ? { state: { interaction: question } } : { state: { text: title }, artifact });
  }

  report('session.start', { agent: { name: AGENT_NAME, pid: process.pid }, context: { workingDirectory } });
  return {
    show(glance) {
      const differs = (field: keyof Glance): boolean => JSON.stringify(glance[field]) !== JSON.stringify(last?.[field]);
      if ((['phase', 'title', 'question', 'pullRequest'] as const).some(differs)) reportPhase(glance);
      if (glance.progress && differs('progress')) report('task.progress', { progress: glance.progress });
      last = glance;
    },
    notify: (title, body) => send(`call '' ${quoted('notify', '--title', title, '--body', body)}`),
    close: () => send('report "$farewell"; farewell='),
  };
}
