import { UserError } from '../host/errors.ts';
import type { Workspace } from '../host/paths.ts';
import { registerSecret } from '../host/secrets.ts';
import type { Multiplexer } from './multiplexer.ts';
import { findPlace, ZENTTY_VARIABLES } from './place.ts';
import { presences } from './presence.ts';
import { createTmux } from './tmux.ts';

function whatIsMissing(): UserError {
  const unset = [...ZENTTY_VARIABLES, 'ZENTTY_PANE_TOKEN'].filter((name) => !process.env[name]);
  const message =
    unset.length > 0 && unset.length <= ZENTTY_VARIABLES.length
      ? `Zentty cannot be reached without ${unset.join(', ')}. Open a new Zentty pane and start devstation there.`
      : 'Panes need tmux or Zentty, and this terminal is in neither (TMUX and ZENTTY_PANE_ID are not set). ' +
        'Start devstation inside one, as in: tmux new-session devstation';
  return new UserError('no-multiplexer', message);
}

/** The multiplexer around this process. Throws when there is none. */
export async function connect(workspace: Workspace): Promise<Multiplexer> {
  const place = findPlace();
  if (!place) throw whatIsMissing();
  if (place.kind === 'tmux') return createTmux(place, workspace);
  const token =
    process.env.ZENTTY_PANE_TOKEN ||
    presences().find(({ server, pane }) => server === place.server && pane === place.pane)?.token;
  if (!token) throw whatIsMissing();
  registerSecret(token);
  return (await import('./zentty.ts')).createZentty(place, token);
}
