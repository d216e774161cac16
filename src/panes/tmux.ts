// tmux ends a command at an argument that ends in `;` and expands `#{…}` in many. So no text of the user's is ever an
// argument: typed text goes through stdin, and commands and folders through a script.
import { UserError } from '../host/errors.ts';
import type { Workspace } from '../host/paths.ts';
import { findProgram } from '../host/shell/programs.ts';
import { type CallOptions, call } from './call.ts';
import type { Multiplexer, Pane } from './multiplexer.ts';
import type { Place } from './place.ts';

const PANE_FORMAT = '#{pane_id}\t#{pane_current_command}\t#{pane_title}\t#{pane_current_path}';
const PRINT_ID = ['-P', '-F', '#{pane_id}'];

type Tmux = Multiplexer & {
  /** What the attached terminal calls itself. */
  outerTerminal(): Promise<string>;
};

function parsePanes(listing: string): Pane[] {
  return [...listing.matchAll(/^%(\d+)\t(.*?)\t(.*?)\t(.*)$/gm)].map(
    ([, number, program = '', title = '', folder = '']) => ({ id: `%${number}`, number, title, folder, program }),
  );
}

export function createTmux(place: Place, workspace: Workspace): Tmux {
  const program = findProgram('tmux', workspace);
  if (!program) throw new UserError('no-multiplexer', 'This is a tmux pane, but tmux is not on PATH. Add it there.');
  const tmux = (args: string[], options?: CallOptions): Promise<string> =>
    call('tmux', program, ['-u', ...args], options);
  const ask = async (args: string[]): Promise<string> => (await tmux(args)).trim();
  const about = (format: string): Promise<string> => ask(['display-message', '-p', '-t', place.pane, format]);

  /** Cuts a pane into `count` equal ones. */
  async function divide(pane: string, count: number, direction: string, command: string[]): Promise<string[]> {
    if (count === 1) return [pane];
    const size = `${Math.round(100 - 100 / count)}%`;
    const rest = await ask(['split-window', '-d', direction, '-l', size, '-t', pane, ...PRINT_ID, ...command]);
    return [pane, ...(await divide(rest, count - 1, direction, command))];
  }

  async function grid(rows: number, columns: number, command: string[]): Promise<void> {
    const window = await about('#{window_id}');
    const first = await ask(['new-window', '-a', '-t', window, '-n', 'devstation', ...PRINT_ID, ...command]);
    try {
      for (const row of await divide(first, rows, '-v', command)) await divide(row, columns, '-h', command);
    } catch (error) {
      await tmux(['kill-window', '-t', first]);
      throw error;
    }
  }

  return {
    place,
    outerTerminal: () => about('#{client_termtype} #{client_termname}'),
    list: async () => parsePanes(await tmux(['list-panes', '-s', '-t', place.pane, '-F', PANE_FORMAT])),
    open(layout, script) {
      const command = ['/bin/sh', script];
      if (layout.kind === 'grid') return grid(layout.rows, layout.columns, command);
      if (layout.kind === 'overlay') {
        const size = ['-w', '90%', '-h', '90%'];
        return tmux(['display-popup', '-E', ...size, '-t', place.pane, ...command], { waitsForUser: true });
      }
      // The focus stays, so that keys being typed here do not land in the new pane.
      return tmux(['split-window', '-d', layout.kind === 'down' ? '-v' : '-h', '-t', place.pane, ...command]);
    },
    read: (pane, scrollback = 0) => tmux(['capture-pane', '-p', '-J', '-S', String(-scrollback), '-t', pane]),
    type(pane, text) {
      const buffer = ['-b', `devstation-${process.pid}`];
      const paste = ['paste-buffer', '-d', ...buffer, '-t', pane];
      // Enter is pasted too: with synchronize-panes on, send-keys would press it in every pane.
      const enter = ['set-buffer', ...buffer, '\r', ';', ...paste];
      return tmux(['load-buffer', ...buffer, '-', ';', ...paste, '-p', ';', ...enter], { input: text });
    },
  };
}
