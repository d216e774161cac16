// tmux takes the title and the bell itself. A notification has to pass through it, in the outer terminal's dialect.
import type { Workspace } from '../host/paths.ts';
import type { Beacon } from '../terminal/attention.ts';
import { type Dialect, notificationOf, notificationSequence } from '../terminal/attention-sequences.ts';
import type { Place } from './place.ts';

/** A short turn never asks tmux anything. */
const ASK_AFTER_MS = 1000;

export function tmuxBeacon(place: Place, workspace: Workspace, write: (text: string) => void): Beacon {
  let kind: Dialect['notification'] = 'bell';
  let asking: NodeJS.Timeout | undefined;
  let answered: Promise<void> | undefined;

  async function askForTerminal(): Promise<void> {
    const { createTmux } = await import('./tmux.ts');
    kind = notificationOf(await createTmux(place, workspace).outerTerminal());
  }

  function stop(): void {
    clearTimeout(asking);
    asking = undefined;
  }

  return {
    show({ phase }) {
      // Once a turn, since another terminal may have attached.
      if (phase === 'idle') stop();
      else asking ??= setTimeout(() => (answered = askForTerminal().catch(() => {})), ASK_AFTER_MS).unref();
    },
    async notify(title, body) {
      // A turn can end while tmux is still answering.
      await answered;
      if (kind === 'bell') return;
      write(`\x1bPtmux;${notificationSequence(kind, title, body).replaceAll('\x1b', '\x1b\x1b')}\x1b\\`);
    },
    close: stop,
  };
}
