// Which conversation is in which pane, and what it is doing. Kept in the personal folder, which the sandbox hides.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../host/attempt.ts';
import { writeJsonFile } from '../host/json-file.ts';
import { lockHolder, tryLock } from '../host/lock.ts';
import { personalFolder } from '../host/paths.ts';
import type { Beacon, Phase } from '../terminal/attention.ts';
import type { Place } from './place.ts';

/** `token` is Zentty's, for the `pane` commands that this conversation's agent runs. */
type Facts = Place & { id: string; front: 'run' | 'session'; token?: string };

/** The process `pid` holds the lock of `folder` for as long as it lives. */
export type Presence = Facts & { phase: Phase; pid: number; folder: string };

const STATE = 'state.json';

export const panesFolder = (...parts: string[]): string => join(personalFolder(), 'panes', ...parts);

function readPresence(folder: string): Presence[] {
  try {
    const pid = lockHolder(folder);
    if (pid) return [{ ...JSON.parse(readFileSync(join(folder, STATE), 'utf8')), pid, folder }];
    if (existsSync(join(folder, STATE))) rmSync(folder, { recursive: true });
  } catch {
    // It is just starting or leaving.
  }
  return [];
}

/** The living ones. What a killed process left behind is removed. */
export function presences(): Presence[] {
  const folder = panesFolder('live');
  return existsSync(folder) ? readdirSync(folder).flatMap((name) => readPresence(join(folder, name))) : [];
}

/** A personal folder that cannot be written does not stop the conversation. */
export function presenceBeacon(facts: Facts): Beacon {
  const folder = panesFolder('live', `${process.pid}-${facts.id}`);
  let saved: Phase | undefined;
  attempt(() => {
    presences();
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    tryLock(folder);
  });
  return {
    show({ phase }) {
      if (phase !== saved) attempt(() => writeJsonFile(join(folder, STATE), { ...facts, phase }));
      saved = phase;
    },
    close: () => attempt(() => rmSync(folder, { recursive: true, force: true })),
  };
}
