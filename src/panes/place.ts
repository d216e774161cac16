import { isAbsolute } from 'node:path';

/** The pane that this process runs in. Pane ids mean something only within one `server`. */
export type Place = { kind: 'tmux' | 'zentty'; server: string; pane: string };

/** The token is not among them: a command that the agent runs does not have it. */
export const ZENTTY_VARIABLES = ['ZENTTY_CLI_BIN', 'ZENTTY_INSTANCE_SOCKET', 'ZENTTY_WORKLANE_ID', 'ZENTTY_PANE_ID'];

/** tmux comes first, since it runs inside Zentty and not the other way round. */
export function findPlace(): Place | undefined {
  const { TMUX, TMUX_PANE = '', ZENTTY_CLI_BIN = '', ZENTTY_INSTANCE_SOCKET = '', ZENTTY_PANE_ID = '' } = process.env;
  // The socket and the server's process id, less the session's number.
  if (TMUX && /^%\d+$/.test(TMUX_PANE)) return { kind: 'tmux', server: TMUX.replace(/,\d+$/, ''), pane: TMUX_PANE };
  if (!ZENTTY_VARIABLES.every((name) => process.env[name]) || !isAbsolute(ZENTTY_CLI_BIN)) return undefined;
  return { kind: 'zentty', server: ZENTTY_INSTANCE_SOCKET, pane: ZENTTY_PANE_ID };
}
