import { UserError } from '../host/errors.ts';
import type { CommandContext } from './command.ts';

const MOST_TRIES = 16;

/** The model of each try; undefined is the usual one. A list is dealt out in turn. */
export async function planTries({ flags, settings }: CommandContext): Promise<(string | undefined)[]> {
  const count = /^\d+$/.test(String(flags.tries)) ? Number(flags.tries) : 0;
  const names = String(flags.model ?? '').split(',');
  const models = names.map((name) => name.trim()).filter(Boolean);
  const problem = [
    (count < 1 || count > MOST_TRIES) &&
      `--tries must be a whole number from 1 to ${MOST_TRIES}, not "${flags.tries}".`,
    !(await settings()).check && '--tries needs --check <command>, which tells a good try from a bad one.',
    flags.plan && '--tries compares changes, and --plan makes none. Choose one of them.',
    flags['no-worktree'] && 'Each try needs a worktree. Leave out --no-worktree.',
    models.length > count && `${models.length} models need --tries ${models.length} or more.`,
  ].find(Boolean);
  if (problem) throw new UserError('usage', problem);
  return Array.from({ length: count }, (_, index) => models[index % models.length]);
}
