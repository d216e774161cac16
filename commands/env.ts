import { readPipedInput } from '../src/cli/piped-input.ts';
import type { Command, CommandContext, CommandResult } from '../src/command/command.ts';
import { confirmAction } from '../src/command/confirm.ts';
import { findCommand } from '../src/command/find.ts';
import { parseLine } from '../src/command/parse.ts';
import { readChange, weakSecretNotes } from '../src/environments/change.ts';
import { isInitDue } from '../src/environments/init.ts';
import { systemKeychain } from '../src/environments/keychain.ts';
import {
  checkName,
  deleteEnvironment,
  environmentNames,
  environmentPath,
  readEnvironment,
  type Stored,
  saveEnvironment,
} from '../src/environments/store.ts';
import { secretNames } from '../src/environments/vault.ts';
import { UserError } from '../src/host/errors.ts';
import { plural } from '../src/terminal/format.ts';
import { inert, inertLine } from '../src/terminal/inert.ts';
import { style } from '../src/terminal/style.ts';
import { table } from '../src/terminal/table.ts';

const USAGE =
  'Use `env list`, or `env create|update|show|delete <name>`. Values go after --set, as in --set NAME=value.';
const MASK = '********';
const PROTECTION = {
  keychain: "Secrets are encrypted, with a key in the system's keychain.",
  file: 'No keychain answered, so secrets are not encrypted. They are in a file that only you can read.',
};

function describe(name: string, { variables, vault, init }: Stored, notes: string[] = []): CommandResult {
  const secrets = Object.fromEntries(secretNames(vault).map((key) => [key, MASK]));
  const protection = secretNames(vault).length > 0 ? vault.protection : null;
  const initDue = isInitDue(name, init);
  const home = environmentPath(name, 'home');
  const remarks = protection === 'file' ? [PROTECTION.file, ...notes] : notes;
  const rows = [
    ...Object.entries(variables).map(([key, value]) => [inertLine(key), inertLine(value)]),
    ...Object.keys(secrets).map((key) => [inertLine(key), style.dim(`${MASK} secret`)]),
  ];
  const paragraphs = [
    `Environment ${style.bold(name)}`,
    table(rows, { indent: 2, wrap: true }),
    init &&
      `Init script ${style.dim(initDue ? '(runs at the next use)' : '(has run)')}\n${inert(init).replace(/^/gm, '  ')}`,
    [
      style.dim(`Home folder: ${inertLine(home)}`),
      ...(protection === 'keychain' ? [style.dim(PROTECTION.keychain)] : []),
      ...remarks.map((remark) => style.yellow(remark)),
    ].join('\n'),
  ];
  const data = { name, variables, secrets, protection, init: init || null, initDue, home, notes: remarks };
  return { data, text: () => paragraphs.filter(Boolean).join('\n\n') };
}

async function list(): Promise<CommandResult> {
  const summarise = async (name: string) => {
    const { variables, vault, init } = await readEnvironment(name);
    return { name, variables: Object.keys(variables), secrets: secretNames(vault), hasInit: init !== '' };
  };
  const data = await Promise.all(environmentNames().map(summarise));
  const rows = data.map(({ name, variables, secrets, hasInit }) => [
    name,
    plural(variables.length, 'variable'),
    plural(secrets.length, 'secret'),
    hasInit ? 'init script' : '',
  ]);
  return { data, text: () => table(rows) || 'No environments yet. Make one with `env create <name>`.' };
}

async function save(context: CommandContext, name: string, isNew: boolean): Promise<CommandResult> {
  const { flags, workspace, signal, session } = context;
  if (flags.from === '-' && process.stdin.isTTY)
    throw new UserError('usage', '--from - reads a pipe. Pipe NAME=value lines to it.');
  const input = session ? { text: '' } : await readPipedInput(flags.from === '-', signal);
  if ('late' in input) input.late.catch(() => {});
  const { change, notes } = await readChange({
    flags,
    cwd: workspace.cwd,
    piped: 'text' in input ? input.text : '',
  });
  const stored = await saveEnvironment(name, change, isNew, systemKeychain(workspace));
  if ('late' in input) notes.push('Nothing came on stdin in time. To wait for it, pass --from -.');
  return describe(name, stored, [...notes, ...weakSecretNotes(change, secretNames(stored.vault))]);
}

async function remove(context: CommandContext, name: string): Promise<CommandResult> {
  if (!environmentNames().includes(name)) await readEnvironment(name);
  const deleted = await confirmAction(context, '', `Delete environment ${name}, with its secrets and its home folder?`);
  if (deleted) await deleteEnvironment(name, systemKeychain(context.workspace));
  return { data: { name, deleted }, text: () => (deleted ? `Deleted environment ${name}.` : 'Nothing was deleted.') };
}

/** The session hands over all that follows the action as one text, flags included. */
function inSession(context: CommandContext): CommandContext {
  const { flags, commands } = context;
  const parsed = parseLine(
    { ...(findCommand(commands, 'env') as Command), args: '[action] [name]' },
    context.args.join(' '),
  );
  return { ...context, args: parsed.args, flags: { ...flags, ...parsed.flags } };
}

export async function run(given: CommandContext): Promise<CommandResult> {
  const context = given.session ? inSession(given) : given;
  const [action = 'list', typed, ...extra] = context.args;
  if (action === 'list' && !typed) return list();
  // An extra word may be a secret, so it is not repeated.
  if (!typed || extra.length > 0) throw new UserError('usage', USAGE);
  const name = checkName(typed);
  if (action === 'create' || action === 'update') return save(context, name, action === 'create');
  if (action === 'show') return describe(name, await readEnvironment(name));
  if (action === 'delete') return remove(context, name);
  throw new UserError('usage', USAGE);
}
