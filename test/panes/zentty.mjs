// A stand-in for Zentty's CLI that records each call. Zentty itself is a macOS application.
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export const TOKEN = 'pane-token-0123456789abcdef';

const PANES = [
  { id: 'pn_1', worklaneID: 'wl_1', index: 1, title: 'here' },
  { id: 'pn_2', worklaneID: 'wl_1', index: 2, title: 'shell', workingDirectory: '/srv' },
  { id: 'pn_3', worklaneID: 'wl_1', index: 3, title: 'other', agentTool: 'Codex', agentStatus: 'running' },
  { id: 'pn_4', worklaneID: 'wl_1', index: 4, title: 'other', agentTool: 'Codex', agentStatus: 'needs-input' },
];

/** `then` is shell text that runs after a call was recorded. A new pane's script is kept, and run up to its report. */
export function standInForZentty(project, then = '') {
  const program = join(project.home, 'Zentty App/zentty');
  const log = `${program}.log`;
  project.write(
    program,
    `#!/bin/sh
printf '%s\\037' "$ZENTTY_PANE_TOKEN" "$(cat)" "$@" END >>"$0.log"
${then}
case "$1 $2" in
  'list panes') echo '${JSON.stringify(PANES)}' ;;
  'pane read') printf 'one\\ntwo %s\\n\\n' "$ZENTTY_PANE_TOKEN" ;;
  split* | overlay* | grid*)
    for script; do :; done
    cp "$script" "$0.script"
    for id in pn_8 pn_9; do sed '/^echo /q' "$0.script" | ZENTTY_PANE_ID=$id sh; [ "$1" = grid ] || break; done ;;
esac
`,
  );
  chmodSync(program, 0o755);
  Object.assign(project.env, {
    ZENTTY_CLI_BIN: program,
    ZENTTY_INSTANCE_SOCKET: join(project.home, 'unused.sock'),
    ZENTTY_WORKLANE_ID: 'wl_1',
    ZENTTY_PANE_ID: 'pn_1',
    ZENTTY_PANE_TOKEN: TOKEN,
  });
  const calls = () =>
    (existsSync(log) ? readFileSync(log, 'utf8').split('\x1fEND\x1f').slice(0, -1) : []).map((record) => {
      const [token, input, ...args] = record.split('\x1f');
      return { token, input, args };
    });
  return {
    calls,
    events: () => calls().flatMap(({ args, input }) => (args.join(' ') === 'ipc agent-event' ? JSON.parse(input) : [])),
    script: () => readFileSync(`${program}.script`, 'utf8'),
  };
}
