// Joins a conversation to the terminal and the pane that it is shown in.
import { basename } from 'node:path';
import type { Agent, AgentOptions } from '../agent/agent.ts';
import { type Attention, type Beacon, createAttention } from '../terminal/attention.ts';
import { dialectOf, terminalBeacon } from '../terminal/attention-sequences.ts';
import { canRedraw } from '../terminal/style.ts';
import { findPlace } from './place.ts';

type Options = Pick<AgentOptions, 'workspace' | 'settings' | 'front'> & {
  /** The terminal. None when it must get no escape sequences. */
  stream?: NodeJS.WriteStream;
};

let current: Attention | undefined;

process.on('exit', () => current?.close());

async function beaconsFor(id: string, { workspace, settings, front, stream }: Options): Promise<Beacon[]> {
  const place = findPlace();
  const token = place?.kind === 'zentty' ? process.env.ZENTTY_PANE_TOKEN : undefined;
  const beacons = place ? [(await import('./presence.ts')).presenceBeacon({ ...place, id, front, token })] : [];
  if (!settings.attention) return beacons;
  if (token) beacons.push((await import('./zentty-beacon.ts')).zenttyBeacon(token, id, workspace.cwd));
  if (!stream || !canRedraw(stream)) return beacons;
  const write = (text: string): void => void stream.write(text);
  const dialect = dialectOf(process.env);
  // Zentty has its own progress and notifications.
  if (token) return [...beacons, { ...terminalBeacon(write, { ...dialect, progress: false }), notify: undefined }];
  if (place?.kind === 'tmux') beacons.push((await import('./tmux-beacon.ts')).tmuxBeacon(place, workspace, write));
  return [...beacons, terminalBeacon(write, dialect)];
}

/** Lasts until the next conversation takes its place, or the process exits. */
export async function attend({ conversation, subscribe }: Agent, options: Options): Promise<Attention> {
  current?.close();
  current = createAttention(conversation, {
    folder: basename(options.workspace.root),
    notifyAfterMs: options.settings.notifyAfter * 1000,
    beacons: await beaconsFor(conversation.id, options),
  });
  subscribe(current.push);
  return current;
}
