// A project whose PATH leads to stand-ins for the system's scheduler, and whose key is stored as `login` stores it.
import { chmodSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { API_KEY, createProject } from '../support/project.mjs';

const PRETEND = `--require ${JSON.stringify(fileURLToPath(new URL('pretend.cjs', import.meta.url)))}`;

const STAND_INS = {
  crontab: `if [ "$1" != -l ]; then cat > "$HOME/table"
elif [ -e "$HOME/trouble" ]; then cat "$HOME/trouble" >&2; exit 1
elif [ -e "$HOME/table" ]; then cat "$HOME/table"
else echo 'no crontab for ada' >&2; exit 1; fi`,
  launchctl:
    'case $1 in print) test -e "$HOME/table";; bootstrap) cp "$3" "$HOME/table";; bootout) rm "$HOME/table";; esac',
  'schtasks.exe':
    'case $1 in /Query) test -e "$HOME/table";; /Create) cp "$6" "$HOME/table";; /Delete) rm "$HOME/table";; esac',
};

export const pretendTime = (time) => ({ env: { NODE_OPTIONS: PRETEND, PRETEND_NOW: time } });
export const pretendPlatform = (name) => ({ env: { NODE_OPTIONS: PRETEND, PRETEND_PLATFORM: name } });

export async function scheduleProject({ personal = '.devstation', login = true, ...options } = {}) {
  const project = await createProject(options);
  const { home, env } = project;
  env.DEVSTATION_HOME = join(home, personal);
  env.PATH = [join(home, 'bin'), env.PATH].join(delimiter);
  for (const [name, script] of Object.entries(STAND_INS)) {
    project.write(join(home, 'bin', name), `#!/bin/sh\n${script}\n`);
    chmodSync(join(home, 'bin', name), 0o755);
  }
  const logins = [{ provider: env.DEVSTATION_PROVIDER, baseUrl: env.DEVSTATION_BASE_URL, key: API_KEY }];
  if (login) project.write(join(env.DEVSTATION_HOME, 'credentials.json'), JSON.stringify(logins));

  const schedule = (args, options) => project.cli(['schedule', ...args], options);
  const folder = (name = 'job') => join(env.DEVSTATION_HOME, 'schedules', name);
  return Object.assign(project, {
    schedule,
    folder,
    tablePath: join(home, 'table'),
    table: (encoding = 'utf8') => readFileSync(project.tablePath, encoding),
    stored: (name) => JSON.parse(readFileSync(join(folder(name), 'schedule.json'), 'utf8')),
    add: (flags = ['--at', '9am'], options = undefined) =>
      schedule(['add', 'Do it', '--name', 'job', ...flags], options),
    tick: async (time) => JSON.parse((await schedule(['tick'], pretendTime(time))).stdout || '{"due":[]}').due,
    /** Waits until a run that began at `time` or later has ended and let go. */
    async settled(time) {
      const hasEnded = () => {
        const path = join(folder(), 'last.json');
        const last = existsSync(path) && JSON.parse(readFileSync(path, 'utf8'));
        const isLocked = readdirSync(folder()).some((name) => name.startsWith('lock-'));
        return Boolean(last.outcome) && Date.parse(last.startedAt) >= Date.parse(time) && !isLocked;
      };
      await expect.poll(hasEnded).toBe(true);
    },
  });
}
