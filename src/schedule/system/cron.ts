import { readdirSync, readFileSync } from 'node:fs';
import { attempt } from '../../host/attempt.ts';
import { UserError } from '../../host/errors.ts';
import { type SchedulerFactory, schedulerProgram } from './scheduler.ts';

/** As Vixie cron and its descendants say it, and as BusyBox does. */
const NO_TABLE = /^(crontab: )?(no crontab for |can't open '[^'/]*': No such file)/im;
const INSTALL = 'Install cron (`apt install cron`, `dnf install cronie`) and try again';

/** cron reads `%` and `\` before the shell does, and crons differ in what they strip. These forms suit them all. */
const QUOTED: Record<string, string> = { "'": "'\\''", '%': "'\\%'", '\\': "\\''" };
const quote = (word: string): string =>
  /^[\w/.-]+$/.test(word) ? word : `'${word.replace(/['%\\]/g, (mark) => QUOTED[mark] ?? mark)}'`;

const isDaemon = (pid: string): boolean =>
  /^f?crond?$/m.test(attempt(() => readFileSync(`/proc/${pid}/comm`, 'latin1')) ?? '');

export const cron: SchedulerFactory = (label, workspace) => {
  const crontab = schedulerProgram('crontab', workspace, INSTALL);
  const mark = ` # ${label}`;

  /** As Latin-1, which gives back the same bytes whatever the table's encoding. */
  function read(): string {
    const { ok, output, complaint } = crontab.ask(['-l']);
    if (ok) return output.toString('latin1');
    if (NO_TABLE.test(complaint) && output.length === 0) return '';
    throw new UserError(
      'scheduler',
      `Your crontab cannot be read (${complaint}), so it was left as it is. Try again when \`crontab -l\` works.`,
    );
  }

  function replaceEntry(entry: string): void {
    const table = read();
    const lines = table.split(/(?<=\n)/);
    // A line that the user has commented out is theirs.
    const isOurs = (line: string): boolean => line.trimEnd().endsWith(mark) && !/^\s*#/.test(line);
    if (lines.filter(isOurs).join('') === entry) return;
    const others = lines.filter((line) => !isOurs(line)).join('');
    crontab.tell(['-'], Buffer.from(others + (others && !others.endsWith('\n') ? '\n' : '') + entry, 'latin1'));
  }

  return {
    name: 'cron',
    register(command) {
      const entry = `* * * * * ${command.map(quote).join(' ')} >/dev/null 2>&1${mark}\n`;
      replaceEntry(Buffer.from(entry).toString('latin1'));
    },
    unregister: () => replaceEntry(''),
    // Only a doubt: a system may hide other users' processes, or run crontabs without a daemon.
    doubt: () =>
      process.platform === 'linux' && !readdirSync('/proc').some(isDaemon)
        ? 'No cron daemon seems to be running, and nothing starts without one. Try `sudo service cron start`.'
        : undefined,
  };
};
